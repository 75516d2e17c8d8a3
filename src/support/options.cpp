#include "support/options.h"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>
#include <type_traits>

namespace margay {
namespace {

void for_each_field(auto& options, const auto& visit) {
  visit("MARGAY_RUN_COMMAND", options.command);
  visit("MARGAY_RUN_ISA", options.isa);
  visit("MARGAY_RUN_ARCH", options.arch);
  visit("MARGAY_RUN_CHECK_MEMORY", options.checks.memory);
  visit("MARGAY_RUN_CHECK_SYNC", options.checks.sync);
  visit("MARGAY_RUN_CHECK_API", options.checks.api);
  visit("MARGAY_RUN_CHECK_LEAK", options.checks.leak);
  visit("MARGAY_RUN_KERNEL", options.kernel);
  visit("MARGAY_RUN_THREADS", options.threads);
  visit("MARGAY_RUN_SEED", options.seed);
  visit("MARGAY_RUN_FIRST_LAUNCH", options.launches.first);
  visit("MARGAY_RUN_LAST_LAUNCH", options.launches.last);
  visit("MARGAY_RUN_TRACE_INSTRUCTIONS", options.trace.instructions);
  visit("MARGAY_RUN_TRACE_BLOCK", options.trace.block);
  visit("MARGAY_RUN_TRACE_FIRST_WARP", options.trace.warps.first);
  visit("MARGAY_RUN_TRACE_LAST_WARP", options.trace.warps.last);
  visit("MARGAY_RUN_TRACE_JSON", options.trace.json);
  visit("MARGAY_RUN_TRACE_OUTPUT", options.trace.output);
  visit("MARGAY_RUN_ATTACH_ON_FAULT", options.attach_on_fault);
  visit("MARGAY_RUN_ALWAYS_ATTACH", options.always_attach);
}

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

std::string encode(const std::string& field) { return field; }
std::string encode(Dim3 field) { return fmt::format("{} {} {}", field.x, field.y, field.z); }
std::string encode(Scalar auto field) { return std::to_string(static_cast<u64>(field)); }
template <class T>
std::string encode(const std::optional<T>& field) {
  return field ? encode(*field) : "";
}

void decode(const char* text, std::string& field) { field = text; }
void decode(const char* text, Dim3& field) {
  std::istringstream(text) >> field.x >> field.y >> field.z;
}
template <Scalar T>
void decode(const char* text, T& field) {
  field = static_cast<T>(std::strtoull(text, nullptr, 10));
}
template <class T>
void decode(const char* text, std::optional<T>& field) {
  if (*text != '\0') decode(text, field.emplace());
}

}  // namespace

std::vector<std::string> to_environment(const Options& options) {
  std::vector<std::string> entries;
  for_each_field(options, [&](const char* name, const auto& field) {
    entries.push_back(fmt::format("{}={}", name, encode(field)));
  });
  return entries;
}

Options options_from_environment() {
  Options options;
  for_each_field(options, [](const char* name, auto& field) {
    if (const char* text = std::getenv(name)) decode(text, field);
  });
  return options;
}

}  // namespace margay
