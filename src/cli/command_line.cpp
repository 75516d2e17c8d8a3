#include "cli/command_line.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "support/error.h"

namespace margay::cli {
namespace {

using Words = std::span<const std::string>;

// Splits at white space outside quotes. Nothing else is special, so a regular expression is safe.
std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = '\0';
  for (const char character : text) {
    const bool was_in_word = in_word;
    in_word = open_quote != '\0' || !std::isspace(static_cast<unsigned char>(character));
    if (!in_word) continue;
    if (!was_in_word) words.emplace_back();
    if (character == open_quote) {
      open_quote = '\0';
    } else if (open_quote == '\0' && (character == '"' || character == '\'')) {
      open_quote = character;
    } else {
      words.back() += character;
    }
  }
  if (open_quote != '\0') throw Error("a quotation mark is not closed");
  return words;
}

const Flag* find_flag(const Subcommand& command, std::string_view word) {
  const auto found = std::ranges::find(command.flags, word.substr(0, word.find('=')), &Flag::name);
  return found == command.flags.end() ? nullptr : &*found;
}

const Flag* find_flag(std::span<const Subcommand> all, std::string_view word) {
  for (const Subcommand& command : all) {
    if (const Flag* flag = find_flag(command, word)) return flag;
  }
  return nullptr;
}

std::string_view take(Words& words) {
  const std::string_view word = words.front();
  words = words.subspan(1);
  return word;
}

// Consumes `--flag`, `--flag=value` or `--flag value`.
void apply(const Flag& flag, Words& words, Invocation& invocation) {
  const std::string_view word = take(words);
  const bool takes_value = !flag.value_name.empty();
  std::string_view value;
  if (word.size() > flag.name.size()) {
    if (!takes_value) throw Error("{} takes no value", flag.name);
    value = word.substr(flag.name.size() + 1);
  } else if (takes_value) {
    if (words.empty()) throw Error("{0} needs a value, as in {0}={1}", flag.name, flag.value_name);
    value = take(words);
  }
  try {
    flag.apply(invocation, value);
  } catch (const Error& error) {
    throw Error("{}{}{}: {}", flag.name, takes_value ? "=" : "", value, error.what());
  }
}

void apply_environment(const Subcommand& command, std::span<const Subcommand> all,
                       Invocation& invocation) try {
  const char* text = std::getenv("MARGAY_OPTIONS");
  if (!text || command.flags.empty()) return;
  const std::vector<std::string> storage = split_words(text);
  for (Words words = storage; !words.empty();) {
    Invocation unused;
    if (const Flag* own = find_flag(command, words.front())) {
      apply(*own, words, invocation);
    } else if (const Flag* other = find_flag(all, words.front())) {
      apply(*other, words, unused);
    } else {
      throw Error("'{}' is not an option; see margay {} --help", words.front(), command.name);
    }
  }
} catch (const Error& error) {
  throw Error("in MARGAY_OPTIONS, {}", error.what());
}

}  // namespace

std::optional<Invocation> parse_command_line(const Subcommand& command, Words words,
                                             std::span<const Subcommand> all) {
  const auto is_help = [](std::string_view word) { return word == "--help" || word == "-h"; };
  if (!words.empty() && is_help(words.front())) return std::nullopt;

  Invocation invocation{.options = command.defaults()};
  apply_environment(command, all, invocation);
  while (!words.empty() && words.front().starts_with('-')) {
    const std::string& word = words.front();
    if (is_help(word)) return std::nullopt;
    if (const Flag* flag = find_flag(command, word)) {
      apply(*flag, words, invocation);
    } else if (word == "--") {
      take(words);
      break;
    } else if (command.passes_on_unknown_options) {
      break;
    } else {
      throw Error("{0} has no option {1}; see margay {0} --help", command.name, word);
    }
  }
  invocation.arguments.assign(words.begin(), words.end());
  return invocation;
}

std::string help_for(const Subcommand& command) {
  std::string text =
      fmt::format("usage: margay {} {}\n\n{}.\n", command.name, command.operands, command.summary);
  if (!command.flags.empty()) text += "\nOptions, which MARGAY_OPTIONS may also hold:\n";
  for (const Flag& flag : command.flags) {
    if (flag.help.empty()) continue;
    const std::string usage =
        fmt::format("{}{}{}", flag.name, flag.value_name.empty() ? "" : "=", flag.value_name);
    text += fmt::format("  {:<27} {}\n", usage, flag.help);
  }
  return text;
}

std::string help_for(std::span<const Subcommand> all) {
  std::string text =
      "usage: margay COMMAND [options] ...\n\n"
      "Runs and debugs CUDA programs on a GPU emulator.\n\nCommands:\n";
  for (const Subcommand& command : all) {
    if (!command.summary.empty())
      text += fmt::format("  {:<9} {}\n", command.name, command.summary);
  }
  return text + "\nmargay COMMAND --help lists a command's options.\n";
}

}  // namespace margay::cli
