#include "report/finding.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <mutex>
#include <unordered_map>

#include "report/document.h"
#include "support/journal.h"
#include "support/log.h"

namespace margay::report {
namespace {

void append_frames(std::string& text, const std::vector<Frame>& frames) {
  u64 depth = 0;
  for (const Frame& frame : frames) {
    text +=
        fmt::format("    #{} {}", depth, frame.function.empty() ? "??" : printable(frame.function));
    if (!frame.file.empty()) {
      text += fmt::format(" at {}:{}", printable(frame.file), frame.line);
    } else if (!frame.place.empty()) {
      text += fmt::format(" ({})", printable(frame.place));
    }
    if (frame.repeats > 1) text += fmt::format(", {} times", frame.repeats);
    text += '\n';
    depth += frame.repeats;
  }
}

// Findings with one key are repeats. Messages name threads and addresses, so they count only where
// there is no place to go by.
std::string key_of(const Finding& finding) {
  std::string key = fmt::format("{} {} {} {}\n", getpid(), name_of(finding.kind),
                                name_of(finding.severity), finding.kernel);
  append_frames(key, finding.frames);
  return finding.frames.empty() ? key + finding.message : key;
}

}  // namespace

std::string_view name_of(Kind kind) {
  static constexpr std::array kNames{
      "out-of-bounds",   "use-after-free", "invalid-free", "misaligned",
      "invalid-address", "uninitialized",  "race",         "barrier",
      "deadlock",        "assert",         "trap",         "api-error",
      "stack-overflow",  "leak",           "nan",          "mismatch"};
  return kNames[static_cast<size_t>(kind)];
}

std::string_view name_of(Severity severity) {
  return severity == Severity::Error ? "error" : "warning";
}

std::string printable(std::string_view text) {
  std::string safe;
  bool in_c1_control = false;  // U+0080 to U+009F, which terminals obey as they do escapes.
  for (size_t i = 0; i < text.size(); ++i) {
    const u8 byte = text[i];
    const bool starts_c1 =
        byte == 0xc2 && i + 1 < text.size() && static_cast<u8>(text[i + 1]) < 0xa0;
    if (byte < ' ' || byte == 0x7f || starts_c1 || in_c1_control) {
      safe += fmt::format("\\x{:02x}", byte);
    } else {
      safe += text[i];
    }
    in_c1_control = starts_c1;
  }
  return safe;
}

std::string to_text(Dim3 position) {
  return fmt::format("({},{},{})", position.x, position.y, position.z);
}

std::string to_text(const Finding& finding) {
  std::string text = fmt::format("{}: {}: {}\n", name_of(finding.severity), name_of(finding.kind),
                                 printable(finding.message));
  append_frames(text, finding.frames);
  for (const Note& note : finding.notes) {
    text += fmt::format("  {}{}\n", printable(note.text), note.frames.empty() ? "" : ":");
    append_frames(text, note.frames);
  }
  if (finding.seed) text += fmt::format("  --seed={} repeats this run\n", *finding.seed);
  return text;
}

std::atomic<u64>& publish(const Finding& finding) {
  // Never destroyed, since exit handlers have findings too.
  static auto& mutex = *new std::mutex;
  static auto& counts = *new std::unordered_map<std::string, std::atomic<u64>*>;

  const std::scoped_lock lock(mutex);
  std::atomic<u64>*& count = counts[key_of(finding)];
  if (count) {
    ++*count;
  } else {
    count = &journal::add_finding(to_record(finding), finding.severity == Severity::Error);
    write_all(STDERR_FILENO, "margay: " + to_text(finding));
  }
  return *count;
}

}  // namespace margay::report
