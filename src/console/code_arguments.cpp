#include "console/code_arguments.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "console/describe.h"
#include "console/registers.h"
#include "debug/inspect.h"
#include "machine/registers.h"

namespace margay::console {

using machine::Thread;

namespace {

// ---- Locations ----

machine::Pc checked_pc(const machine::Code& code, u64 instruction) {
  const size_t size = code.body().instructions.size();
  if (instruction >= size) {
    throw Error("there is no PC {}: {} has {}", instruction, function_name(code),
                count_text(size, "instruction"));
  }
  return {&code, static_cast<u32>(instruction)};
}

std::string name_of(std::string_view function, u64 instruction) {
  return fmt::format("{}+{}", function, instruction);
}

// The number after the last `mark`, if that is how the text ends.
std::optional<u32> number_after(std::string_view text, char mark) {
  const size_t at = text.rfind(mark);
  const auto number =
      at == std::string_view::npos ? std::nullopt : parse_number(text.substr(at + 1));
  if (number > ~u32{0}) throw Error("{} is too large", *number);
  return number;
}

NamedLocation line_location(const Context& context, std::string file, u32 line) {
  if (line == 0) throw Error("lines count from 1");
  if (file.empty()) {
    const machine::Pc pc = debug::pc_of(context.focus());
    const auto chain = debug::inlining_of(pc);
    const std::vector<ir::SourceLocation>& locations = pc.code->body().locations;
    if (locations.empty())
      throw Error("this function has no line information; build with -lineinfo or -G");
    file = chain.empty() ? locations.front().file : chain.back()->file;
    file.erase(0, file.rfind('/') + 1);
  }
  return {debug::at_line(file, line), fmt::format("{}:{}", file, line)};
}

NamedLocation function_location(std::string_view text) {
  const char first = text[0];
  const bool is_a_name = first == '_' || first == '$' || first == '(' ||
                         std::isalpha(static_cast<unsigned char>(first));
  const bool is_a_broken_line = text.find('.') < text.find_first_of("(<");
  if (!is_a_name || is_a_broken_line) throw expected("PC, FILE:LINE or a function", text);

  const std::optional<u32> instruction = number_after(text, '+');
  if (!instruction) return {debug::at_function(std::string(text)), std::string(text)};
  const std::string function(text.substr(0, text.rfind('+')));
  return {debug::at_instruction(function, *instruction), name_of(function, *instruction)};
}

// ---- Conditions ----

using Test = std::function<bool(const Thread&)>;

struct Comparison {
  std::string_view name;
  bool (*holds)(std::partial_ordering);
};

constexpr auto kComparisons = std::to_array<Comparison>({
    {"==", std::is_eq},
    {"!=", std::is_neq},
    {"<", std::is_lt},
    {"<=", std::is_lteq},
    {">", std::is_gt},
    {">=", std::is_gteq},
});

struct Coordinate {
  std::string_view name;
  u32 (*of)(const Thread&);
};

constexpr auto kCoordinates = std::to_array<Coordinate>({
    {"threadIdx.x", [](const Thread& thread) { return thread.position().x; }},
    {"threadIdx.y", [](const Thread& thread) { return thread.position().y; }},
    {"threadIdx.z", [](const Thread& thread) { return thread.position().z; }},
    {"blockIdx.x", [](const Thread& thread) { return thread.block.position.x; }},
    {"blockIdx.y", [](const Thread& thread) { return thread.block.position.y; }},
    {"blockIdx.z", [](const Thread& thread) { return thread.block.position.z; }},
    {"warp", [](const Thread& thread) { return thread.warp.index; }},
    {"lane", [](const Thread& thread) { return thread.lane; }},
});

const Comparison& parse_comparison(Arguments& arguments) {
  constexpr std::string_view kWhat = "==, !=, <, <=, > or >=";
  const std::string_view word = arguments.word(kWhat);
  const auto* comparison = std::ranges::find(kComparisons, word, &Comparison::name);
  if (comparison == kComparisons.end()) throw expected(kWhat, word);
  return *comparison;
}

// Its type, and so the meaning of the number, is known only where it is evaluated.
struct RegisterTest {
  RegisterName name;
  const Comparison* comparison;
  std::string number;

  bool operator()(const Thread& thread) const try {
    const machine::Frame& frame = debug::frame_of(thread);
    const ir::Register found = name.require_in(*frame.code);
    const ValueType& type = name.type_of(found);
    return comparison->holds(
        type.compare(machine::read_register(thread, frame, found), type.parse(number)));
  } catch (const Error&) {
    return true;
  }
};

Test parse_test(Arguments& arguments, std::span<const machine::Pc> places) {
  const std::string_view operand = arguments.word("a register or a coordinate");
  const auto* coordinate = std::ranges::find(kCoordinates, operand, &Coordinate::name);
  if (coordinate != kCoordinates.end()) {
    const Comparison* comparison = &parse_comparison(arguments);
    return [coordinate, comparison, number = arguments.number("a number")](const Thread& thread) {
      return comparison->holds(coordinate->of(thread) <=> number);
    };
  }
  const RegisterName name(operand);
  for (const machine::Pc pc : places) name.require_in(*pc.code);
  RegisterTest test{name, &parse_comparison(arguments), std::string(arguments.word("a number"))};
  for (const machine::Pc pc : places) name.type_of(name.require_in(*pc.code)).parse(test.number);
  return test;
}

}  // namespace

machine::Pc parse_pc(const Context& context, Arguments& arguments) {
  const machine::Code& code = *debug::pc_of(context.focus()).code;
  return checked_pc(code, arguments.number("a PC"));
}

NamedLocation parse_location(const Context& context, Arguments& arguments) {
  if (arguments.at_number()) {
    const machine::Pc pc = parse_pc(context, arguments);
    return {debug::at_instruction(pc.code->function().name, pc.instruction),
            name_of(function_name(*pc.code), pc.instruction)};
  }
  const std::string_view text = arguments.text("if");
  if (text.empty()) throw expected("PC, FILE:LINE or a function", text);
  if (const auto line = number_after(text, ':')) {
    return line_location(context, std::string(text.substr(0, text.rfind(':'))), *line);
  }
  return function_location(text);
}

debug::Condition parse_condition(Arguments& arguments, std::span<const machine::Pc> places) {
  std::vector<Test> tests;
  do {
    tests.push_back(parse_test(arguments, places));
  } while (arguments.accept("&&"));
  return [tests = std::move(tests)](const machine::Site& site, machine::LaneMask lanes) {
    for (const Test& test : tests) {
      for (const u32 lane : machine::EachLane(lanes)) {
        if (!test(debug::thread_at(site, lane))) lanes &= ~machine::lane_bit(lane);
      }
    }
    return lanes;
  };
}

}  // namespace margay::console
