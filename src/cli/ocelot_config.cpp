#include "cli/ocelot_config.h"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "cli/flags.h"
#include "cli/ocelot_syntax.h"
#include "support/error.h"
#include "support/kernel_filter.h"
#include "support/log.h"
#include "support/mapped_file.h"

namespace margay::cli {
namespace {

constexpr const char* kFile = "configure.ocelot";
constexpr u64 kMaxFileSize = 1 << 20;

// Ocelot's switches, and the checks that they stand for.
const std::map<std::string_view, std::string_view> kCheckers = {
    {"memoryChecker.enabled", "memory"},
    {"memoryChecker.checkInitialization", "uninit"},
    {"raceDetector.enabled", "race"},
};

bool as_boolean(const Setting& setting) {
  const char* value = setting.value.c_str();
  if (strcasecmp(value, "true") == 0 || setting.value == "1") return true;
  if (strcasecmp(value, "false") == 0 || setting.value == "0") return false;
  throw Error("{}: {} must be true or false, not '{}'", setting.line, setting.key, setting.value);
}

class Configuration {
 public:
  explicit Configuration(Command command) : options_{.command = command} {}

  void apply(const Setting& setting) {
    std::string_view key = setting.key;
    if (key.starts_with("trace.")) key.remove_prefix(key.find('.') + 1);
    if (key == "debugger.enabled") {
      enabled_ = as_boolean(setting);
    } else if (key == "debugger.alwaysAttach") {
      always_attach_ = as_boolean(setting);
    } else if (key == "debugger.kernelFilter") {
      filter_ = setting;
    } else if (kCheckers.contains(key)) {
      set_check(kCheckers.at(key), setting);
    } else {
      // Within the sections that margay reads, a misspelt key is worth naming in full.
      const bool in_full = key.starts_with("debugger.") || key.starts_with("memoryChecker.") ||
                           key.starts_with("raceDetector.");
      ignore(std::string(in_full ? key : key.substr(0, key.find('.'))));
    }
  }

  // Files often keep an old filter under a debugger that is off. It must not narrow the checks.
  Options finish() {
    if (enabled_) options_.command = Command::Debug;
    if (options_.command == Command::Debug) options_.always_attach = always_attach_;
    if (options_.command == Command::Debug && !always_attach_) {
      set_filter();
    } else if (!filter_.value.empty()) {
      ignore(fmt::format("kernelFilter ({})", options_.command == Command::Debug
                                                  ? "alwaysAttach stops at every kernel"
                                                  : "the debugger is off"));
    }
    say_what_is_ignored();
    return options_;
  }

 private:
  void set_check(std::string_view name, const Setting& setting) {
    const bool on = as_boolean(setting);
    if (bool* check = find_check(options_.checks, name)) {
      *check = on;
    } else if (on) {
      ignore(fmt::format("{} (this version has no {} check yet)", setting.key, name));
    }
  }

  void set_filter() try {
    const KernelFilter validated(filter_.value);
    options_.kernel = filter_.value;
  } catch (const Error& error) {
    throw Error("{}: {}", filter_.line, error.what());
  }

  void ignore(std::string what) {
    if (ignored_.empty() || ignored_.back() != what) ignored_.push_back(std::move(what));
  }

  void say_what_is_ignored() const {
    std::string list;
    for (const std::string& each : ignored_) list += (list.empty() ? "" : ", ") + each;
    if (!list.empty()) say("{}: ignoring what does not apply: {}", kFile, list);
  }

  Options options_;
  bool enabled_ = false;
  bool always_attach_ = false;
  Setting filter_;
  std::vector<std::string> ignored_;
};

}  // namespace

Options configured_options(Command command) {
  Configuration configuration(command);
  if (access(kFile, F_OK) != 0) return configuration.finish();
  const MappedFile file = MappedFile::open(kFile);
  const std::string_view text(reinterpret_cast<const char*>(file.bytes().data()),
                              file.bytes().size());
  if (text.size() > kMaxFileSize) throw Error("{} is over the limit of 1 MiB", kFile);
  try {
    for (const Setting& setting : parse_ocelot_settings(text)) configuration.apply(setting);
    return configuration.finish();
  } catch (const Error& error) {
    throw Error("{}:{}", kFile, error.what());
  }
}

}  // namespace margay::cli
