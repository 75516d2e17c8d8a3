#include "gdb/proxy/start_script.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "gdb/remote/text.h"

namespace margay::gdb {
namespace {

std::string quoted(std::string_view word) {
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return text + "'";
}

// The length of the redirection operator that the word starts with, if any.
size_t operator_length(std::string_view word) {
  const size_t descriptor = !word.empty() && std::isdigit(static_cast<u8>(word[0])) ? 1 : 0;
  for (const std::string_view symbol : {">>", ">&", "<&", "<>", ">", "<"}) {
    if (word.substr(descriptor).starts_with(symbol)) return descriptor + symbol.size();
  }
  return 0;
}

// The loader's lists keep what the user has put in them with `set environment`.
std::string export_line(std::string_view entry) {
  Cursor cursor(entry);
  const std::string_view name = cursor.field('=');
  const bool is_list = name.starts_with("LD_") || name == "ASAN_OPTIONS";
  const std::string kept = is_list ? fmt::format("\"${{{0}:+${0}:}}\"", name) : "";
  return fmt::format("export {}={}{}\n", name, kept, quoted(cursor.rest()));
}

}  // namespace

// gdbserver writes "exec WRAPPER PROGRAM ARGS" and counts on the wrapper to exec exactly once.
// The streams come first, so that redirections among ARGS win. The environment comes last, so
// that no shell runs on the emulator.
std::string start_wrapper() {
  return fmt::format(R"(0<&{0} 1>&{1} 2>&{2} {0}<&- {1}>&- {2}>&-; eval "$MARGAY_GDB_STREAMS"; )"
                     R"(exec {3} -c 'eval "$MARGAY_GDB_EXPORTS"; exec "$@"' margay)",
                     kFirstSpareFd, kFirstSpareFd + 1, kFirstSpareFd + 2, kShell);
}

std::string StartScript::take_arguments(std::string_view packet) {
  Cursor words(packet);
  std::string kept(words.field(';'));
  kept += fmt::format(";{}", words.field(';'));  // The program.
  arguments.clear();
  redirections.clear();
  while (!words.at_end()) {
    const std::string word = from_hex(words.field(';'));
    const size_t length = operator_length(word);
    if (length == 0 || std::ranges::count(literal_words, word) != 0) {
      arguments += ' ' + quoted(word);
    } else {
      const std::string file =
          length < word.size() ? word.substr(length) : from_hex(words.field(';'));
      redirections += fmt::format(" {}{}", word.substr(0, length), quoted(file));
    }
  }
  if (packet.ends_with(';') && packet != kept) arguments += " ''";  // The last argument is empty.
  return kept;
}

std::vector<std::string> StartScript::packets() const {
  const std::string streams =
      terminal.empty() ? "" : fmt::format(" 0<>{} 1>&0 2>&0", quoted(terminal));
  std::string exports = "unset MARGAY_GDB_STREAMS MARGAY_GDB_EXPORTS\n";
  exports += fmt::format("set -- \"$@\"{}\n", arguments);
  for (const std::string& entry : environment) exports += export_line(entry);
  return {"QEnvironmentHexEncoded:" + to_hex("MARGAY_GDB_STREAMS=exec" + streams + redirections),
          "QEnvironmentHexEncoded:" + to_hex("MARGAY_GDB_EXPORTS=" + exports)};
}

std::string pack(std::span<const std::string> words) {
  std::string text;
  for (const std::string& word : words) text += to_hex(word) + ',';
  return text;
}

std::vector<std::string> unpack(std::string_view text) {
  std::vector<std::string> words;
  for (Cursor cursor(text); !cursor.at_end();) words.push_back(from_hex(cursor.field(',')));
  return words;
}

}  // namespace margay::gdb
