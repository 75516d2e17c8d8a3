#include "cli/flags.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <sstream>

#include "device/description.h"
#include "support/error.h"
#include "support/kernel_filter.h"

namespace margay::cli {
namespace {

constexpr u64 kNoLimit = std::numeric_limits<u64>::max();
constexpr u64 kMaxThreads = 1024;

struct NamedCheck {
  std::string_view name;
  bool Checks::* field;  // Null for one that is planned.
};

constexpr NamedCheck kChecks[] = {
    {"memory", &Checks::memory}, {"sync", &Checks::sync}, {"api", &Checks::api}, {"race", nullptr},
    {"uninit", nullptr},         {"leak", &Checks::leak}, {"nan", nullptr},
};

std::string check_names() {
  std::string names;
  for (const auto& [name, field] : kChecks) {
    if (field) names.append(name).append(", ");
  }
  return names + "all or none";
}

void set_all(Checks& checks, bool on) {
  for (const auto& [name, field] : kChecks) {
    if (field) checks.*field = on;
  }
}

void set_checks(Invocation& invocation, std::string_view list) {
  Checks& checks = invocation.options.checks;
  set_all(checks, false);
  std::istringstream names(std::string(list) + ',');
  for (std::string name; std::getline(names, name, ',');) {
    if (bool* check = find_check(checks, name)) {
      *check = true;
    } else if (name == "all" || name == "none") {
      set_all(checks, name == "all");
    } else if (std::ranges::count(kChecks, name, &NamedCheck::name) != 0) {
      throw Error("this version has no {} check yet; choose from {}", name, check_names());
    } else {
      throw Error("'{}' is not a check; choose from {}", name, check_names());
    }
  }
}

void set_isa(Invocation& invocation, std::string_view name) {
  if (name != "auto" && name != "ptx" && name != "sass") throw Error("choose auto, ptx or sass");
  invocation.options.isa = name == "ptx" ? Isa::Ptx : name == "sass" ? Isa::Sass : Isa::Auto;
}

void set_arch(Invocation& invocation, std::string_view name) {
  if (!name.starts_with("sm_")) throw Error("name an architecture, such as sm_90");
  name.remove_prefix(3);
  if (name.ends_with('a') || name.ends_with('f')) name.remove_suffix(1);
  invocation.options.arch = device::describe(parse_number(name, 10, 999)).arch;
}

void set_kernel(Invocation& invocation, std::string_view pattern) {
  invocation.options.kernel = pattern;
  const KernelFilter validated(invocation.options.kernel);
}

void set_engine(Invocation&, std::string_view name) {
  if (name == "jit") throw Error("this version has no JIT yet; choose auto or interpreter");
  if (name != "auto" && name != "interpreter") throw Error("choose auto or interpreter");
}

void set_threads(Invocation& invocation, std::string_view number) {
  invocation.options.threads = parse_number(number, 1, kMaxThreads);
}

void set_seed(Invocation& invocation, std::string_view number) {
  invocation.options.seed = parse_number(number, 0, kNoLimit);
}

void set_report(Invocation& invocation, std::string_view path) {
  if (path.empty()) throw Error("name a file");
  invocation.report = path;
}

void set_launches(Invocation& invocation, std::string_view range) {
  invocation.options.launches = parse_range(range, 1, kNoLimit);
}

void refuse_gpu(Invocation&, std::string_view) {
  throw Error("this version cannot use a real GPU yet; leave it out to run on the emulator");
}

}  // namespace

const Flag kLaunchFlag{"--launch", "N[-M]",
                       "which launches, counted from 1 among those that --kernel matches",
                       set_launches};
const Flag kGpuFlag{"--gpu", "", "", refuse_gpu};

std::vector<Flag> emulator_flags(std::initializer_list<Flag> own) {
  std::vector<Flag> flags = {
      {"--isa", "auto|ptx|sass", "which of the program's device code runs", set_isa},
      {"--arch", "sm_NN", "the device presented (default: sm_90, if the program runs on it)",
       set_arch},
      {"--check", "LIST", "what to check (default: memory,sync,api), or all, or none", set_checks},
      {"--kernel", "REGEX", "limit stops and checks to the kernels whose names match", set_kernel},
      {"--engine", "auto|interpreter", "what executes kernels", set_engine},
      {"--threads", "N", "worker threads (default: the cores available)", set_threads},
      {"--seed", "N", "pick one order of blocks and warps, and repeat it exactly", set_seed},
      {"--report", "FILE", "write findings as JSON, or SARIF for .sarif; %p is the process id",
       set_report},
  };
  flags.insert(flags.end(), own);
  return flags;
}

bool* find_check(Checks& checks, std::string_view name) {
  const auto* found = std::ranges::find(kChecks, name, &NamedCheck::name);
  return found != std::end(kChecks) && found->field ? &(checks.*found->field) : nullptr;
}

u64 parse_number(std::string_view text, u64 least, u64 most) {
  u64 number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < least || number > most) {
    throw Error("'{}' is not a whole number from {} to {}", text, least, most);
  }
  return number;
}

NumberRange parse_range(std::string_view text, u64 least, u64 most) {
  const size_t dash = text.find('-');
  const u64 first = parse_number(text.substr(0, dash), least, most);
  const bool single = dash == std::string_view::npos;
  return {first, single ? first : parse_number(text.substr(dash + 1), first, most)};
}

}  // namespace margay::cli
