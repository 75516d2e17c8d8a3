#include "console/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "console/addresses.h"
#include "debug/inspect.h"
#include "support/demangle.h"

namespace margay::console {
namespace {

// What Tab offers after a command.
enum class Operand : u8 { None, Command, Function, Register, Address };

struct Command {
  std::string_view name;  // One word, or a verb and its subject.
  std::string_view short_form;
  std::string_view usage;
  std::string_view summary;
  Handler* run;
  Operand operand = Operand::None;
};

Handler help;

// clang-format off
constexpr auto kCommands = std::to_array<Command>({
  {"help", "h", "[COMMAND]", "Print this message.", help, Operand::Command},
  {"step", "s", "[COUNT]", "Run the focus thread's next instruction.", step},
  {"next", "n", "", "Run it to its next source line, through calls.", next},
  {"finish", "", "", "Run it until its function returns.", finish},
  {"continue", "c", "", "Run until a breakpoint, a watchpoint or a fault.", resume},
  {"jump", "j", "PC", "Move the active lanes to another instruction.", jump},
  {"quit", "q", "", "Detach, and let the program run on.", quit},
  {"kill", "", "", "End the program.", kill_program},
  {"break", "b", "LOCATION [if CONDITION]", "Stop at PC, FILE:LINE, :LINE, FUNCTION or FUNCTION+PC.", set_breakpoint, Operand::Function},
  {"remove", "r", "LOCATION", "Remove the breakpoints there.", remove_breakpoint, Operand::Function},
  {"delete", "d", "[NUMBER]", "Remove one breakpoint, or all.", delete_breakpoint},
  {"watch", "", "[SPACE] ADDRESS [TYPE[N]] [WHEN]", "Stop on write, change, read or access; or 'watch reg NAME'.", watch, Operand::Address},
  {"clear", "", "[NUMBER]", "Remove one watchpoint, or all.", clear},
  {"list", "", "", "List the breakpoints and watchpoints.", list},
  {"block", "", "[X[,Y[,Z]]] [thread ...]", "Show the focus, or move it to any unfinished block.", focus_block},
  {"thread", "t", "[X[,Y[,Z]]]", "Move the focus to another thread of its block.", focus_thread},
  {"warp", "", "[NUMBER]", "Move the focus to another warp of its block.", focus_warp},
  {"lane", "", "[NUMBER]", "Move the focus to another lane of its warp.", focus_lane},
  {"backtrace", "bt", "", "Print the focus's calls, and where the kernel was launched.", backtrace},
  {"print asm", "p a", "[PC [COUNT]]", "Print instructions.", print_assembly},
  {"print reg", "p r", "[THREAD [FIRST [COUNT]]] | NAME[.TYPE]", "Print registers across threads, or one across the warp.", print_registers, Operand::Register},
  {"print mask", "p mask", "[REGISTER]", "Print the active mask, or a register as one bit a thread.", print_mask, Operand::Register},
  {"print mem", "p m", "[SPACE] ADDRESS [TYPE[N]]", "Print memory: global, shared, local, const or param.", print_memory, Operand::Address},
  {"print vars", "p v", "", "List variables and parameters, with their addresses.", print_variables},
  {"print warp", "p w", "", "Print the warp's state, and where its lanes are.", print_warp},
  {"print pc", "p pc", "", "Print the focus's PC.", print_pc},
  {"print loc", "p l", "[PC]", "Print the nearest source line.", print_location},
  {"print watch", "p watch", "NUMBER", "Print what a watchpoint watches.", print_watch},
  {"set reg", "set r", "NAME[.TYPE] VALUE [warp]", "Change a register of the focus, or of its whole warp.", set_register, Operand::Register},
  {"set mem", "set m", "[SPACE] ADDRESS TYPE VALUE...", "Change memory.", set_memory, Operand::Address},
  {"source", "", "FILE", "Run the commands in a file.", source},
  {"echo", "", "TEXT", "Print the text.", echo},
});
// clang-format on

constexpr auto kSpaceWords =
    std::to_array<std::string_view>({"global", "shared", "local", "const", "param"});

std::string_view verb_of(std::string_view name) { return name.substr(0, name.find(' ')); }

std::string_view subject_of(std::string_view name) {
  return name.substr(std::min(verb_of(name).size() + 1, name.size()));
}

bool has_verb(const Command& command, std::string_view verb) {
  return !verb.empty() && (verb == verb_of(command.name) || verb == verb_of(command.short_form));
}

// Reads the words that name a command. A space stands for mem: 'print shared' is 'print mem
// shared'.
const Command* find_command(std::string_view verb, Arguments& arguments) {
  Arguments ahead = arguments;
  const bool names_a_space = accept_space(ahead).has_value();
  for (const Command& command : kCommands) {
    if (!has_verb(command, verb)) continue;
    const std::string_view subject = subject_of(command.name);
    if (subject.empty() || (subject == "mem" && names_a_space) || arguments.accept(subject) ||
        arguments.accept(subject_of(command.short_form))) {
      return &command;
    }
  }
  return nullptr;
}

std::vector<std::string> subjects_of(std::string_view verb) {
  std::vector<std::string> subjects;
  for (const Command& command : kCommands) {
    if (has_verb(command, verb)) subjects.emplace_back(subject_of(command.name));
  }
  if (!subjects.empty()) subjects.insert(subjects.end(), kSpaceWords.begin(), kSpaceWords.end());
  return subjects;
}

Error unknown(std::string_view verb) { return Error("unknown command '{}'; try 'help'", verb); }

Outcome help(Context& context, Arguments& arguments) {
  const std::string_view verb = arguments.at_end() ? "" : arguments.word("a command");
  if (!verb.empty() && subjects_of(verb).empty()) throw unknown(verb);
  arguments.text();
  for (const Command& command : kCommands) {
    if (!verb.empty() && !has_verb(command, verb)) continue;
    const std::string short_form =
        command.short_form.empty() ? "" : fmt::format("({})", command.short_form);
    context.print("  {:<11} {:<9} {}", command.name, short_form, command.summary);
    if (!command.usage.empty()) context.print("{:<26}{} {}", "", command.name, command.usage);
  }
  return kStay;
}

// The last word of a C++ name, with no template arguments or parameters.
std::string plain_name(const std::string& symbol) {
  std::string name;
  int depth = 0;
  for (const char c : demangle(symbol)) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) name += c;
    if (c == '>' || c == ')') --depth;
  }
  if (name.ends_with(" const")) name.resize(name.rfind(' '));
  return name.substr(name.find_last_of(": ") + 1);
}

std::vector<std::string> operands(const Context& context, Operand kind) {
  std::vector<std::string> words;
  const auto focus = context.session.focus();
  if (kind == Operand::Command) {
    for (const Command& command : kCommands) words.emplace_back(verb_of(command.name));
  } else if (kind == Operand::Address) {
    words.assign(kSpaceWords.begin(), kSpaceWords.end());
    for (const Symbol& symbol : visible_symbols(context)) words.push_back(plain_name(symbol.name));
    for (const ValueType& type : value_types()) words.emplace_back(type.name);
  } else if (kind == Operand::Function && focus) {
    for (const ir::Function& function : debug::pc_of(*focus).code->program().module().functions) {
      words.push_back(plain_name(function.name));
    }
  } else if (kind == Operand::Register && focus) {
    for (const ir::Register& name : debug::pc_of(*focus).code->body().registers) {
      words.push_back(name.name);
    }
  }
  return words;
}

}  // namespace

Outcome run_command(Context& context, Arguments& arguments) {
  if (arguments.at_end() || arguments.peek().starts_with('#')) return kStay;
  const std::string_view verb = arguments.word("a command");
  if (const Command* command = find_command(verb, arguments))
    return command->run(context, arguments);

  const std::vector<std::string> subjects = subjects_of(verb);
  if (subjects.empty()) throw unknown(verb);
  const std::string what = fmt::format("one of {}", fmt::join(subjects, ", "));
  throw expected(what, arguments.word(what));
}

std::vector<std::string> completions(const Context& context, std::string_view before) {
  Arguments arguments(before);
  if (arguments.at_end()) return operands(context, Operand::Command);
  const std::string_view verb = arguments.word("a command");
  if (const Command* command = find_command(verb, arguments))
    return operands(context, command->operand);
  return subjects_of(verb);
}

}  // namespace margay::console
