// Commands that show and change registers.

#include <fmt/format.h>

#include <algorithm>

#include "console/commands.h"
#include "console/describe.h"
#include "console/registers.h"
#include "debug/inspect.h"
#include "machine/registers.h"

namespace margay::console {

using machine::kWarpSize;
using machine::Thread;

namespace {

constexpr u64 kTableThreads = 5;
constexpr u64 kTableRegisters = 10;
constexpr u32 kLanesInARow = 4;
constexpr std::string_view kAbsent = "-";

Thread neighbour(const Thread& focus, u32 index) {
  return {focus.grid, focus.block, focus.block.warps[index / kWarpSize], index % kWarpSize};
}

u32 threads_in_block(const Thread& focus) { return focus.grid.launch().block.volume(); }

// A register's name, or its place among the function's registers.
size_t parse_register_index(const machine::Code& code, Arguments& arguments) {
  const std::vector<ir::Register>& registers = code.body().registers;
  if (!arguments.at_number()) {
    const std::string_view word = arguments.word("a register");
    const ir::Register found = RegisterName(word).require_in(code);
    const auto whole = std::ranges::find(registers, found.name, &ir::Register::name);
    if (whole == registers.end()) throw expected("a single register", word);
    return whole - registers.begin();
  }
  const u64 index = arguments.number("a register");
  if (index >= registers.size()) {
    throw Error("there is no register {}: {} has {}", index, function_name(code), registers.size());
  }
  return index;
}

void show_table(const Context& context, u32 first_thread, std::span<const ir::Register> registers) {
  const Thread focus = context.focus();
  const machine::Code& code = *debug::pc_of(focus).code;
  const u32 end_thread = std::min<u64>(first_thread + kTableThreads, threads_in_block(focus));
  size_t name_width = 4;
  for (const ir::Register& name : registers) name_width = std::max(name_width, name.name.size());

  const auto row = [&](std::string_view label, const auto& cell) {
    std::string text = fmt::format("{:<{}}", label, name_width);
    for (u32 thread = first_thread; thread < end_thread; ++thread)
      text += fmt::format(" {:>16}", cell(thread));
    context.print("{}", text);
  };
  row("", [](u32 thread) { return fmt::format("THREAD {}", thread); });
  for (const ir::Register& name : registers) {
    row(name.name, [&](u32 thread) {
      const auto value = register_value(neighbour(focus, thread), code, name);
      return value ? fmt::format("{:x}", *value) : std::string(kAbsent);
    });
  }
}

void show_across_warp(const Context& context, const RegisterName& name) {
  const Thread focus = context.focus();
  const machine::Code& code = *debug::pc_of(focus).code;
  const ir::Register found = name.require_in(code);
  const ValueType& type = name.type_of(found);
  const auto text_in = [&](u32 thread) {
    const auto value = register_value(neighbour(focus, thread), code, found);
    return value ? type.format(*value) : std::string(kAbsent);
  };

  context.print("{}.{} = {}", found.name, type.name, text_in(focus.index()));
  const u32 begin = focus.warp.index * kWarpSize;
  const u32 end = std::min(begin + kWarpSize, threads_in_block(focus));
  for (u32 first = begin; first < end; first += kLanesInARow) {
    std::string text = fmt::format("  THREAD {:<4}", first);
    for (u32 thread = first; thread < std::min(first + kLanesInARow, end); ++thread) {
      text += fmt::format(" {:>16}", text_in(thread));
    }
    context.print("{}", text);
  }
}

}  // namespace

Outcome print_registers(Context& context, Arguments& arguments) {
  const Thread focus = context.focus();
  const machine::Code& code = *debug::pc_of(focus).code;
  if (!arguments.at_end() && !arguments.at_number()) {
    const RegisterName name(arguments.word("a register"));
    name.require_in(code);
    arguments.expect_end();
    show_across_warp(context, name);
    return kStay;
  }

  const u64 thread = arguments.optional_number("a thread").value_or(focus.index());
  if (thread >= threads_in_block(focus)) {
    throw Error("there is no thread {}: the block has {}", thread, threads_in_block(focus));
  }
  const size_t first = arguments.at_end() ? 0 : parse_register_index(code, arguments);
  const u64 count = arguments.optional_number("a count").value_or(kTableRegisters);
  arguments.expect_end();

  const auto rest = std::span(code.body().registers).subspan(first);
  show_table(context, thread, rest.first(std::min<u64>(count, rest.size())));
  if (count < rest.size()) {
    context.print("({} more: print reg {} {})", rest.size() - count, thread, first + count);
  }
  return kStay;
}

Outcome print_mask(Context& context, Arguments& arguments) {
  const Thread focus = context.focus();
  const machine::Code& code = *debug::pc_of(focus).code;
  if (arguments.at_end()) {
    const machine::LaneMask lanes = debug::path_of(focus).lanes;
    context.print("Active Mask: [{}] [{} bits set]", mask_text(lanes), std::popcount(lanes));
    return kStay;
  }
  const ir::Register& name = code.body().registers[parse_register_index(code, arguments)];
  arguments.expect_end();

  std::string digits;
  for (u32 thread = 0; thread < threads_in_block(focus); ++thread) {
    const auto value = register_value(neighbour(focus, thread), code, name);
    digits += value ? fmt::to_string(*value & 1) : kAbsent;
  }
  context.print("{} as mask: {} [{} bits set]", name.name, digits, std::ranges::count(digits, '1'));
  return kStay;
}

Outcome set_register(Context& context, Arguments& arguments) {
  const Thread focus = context.focus();
  const machine::Code& code = *debug::pc_of(focus).code;
  const RegisterName name(arguments.word("a register"));
  const ir::Register found = name.require_in(code);
  const ValueType& type = name.type_of(found);
  arguments.accept("=");
  const u128 value = type.parse(arguments.word("a value"));
  const machine::LaneMask lanes =
      arguments.accept("warp") ? focus.warp.live : machine::lane_bit(focus.lane);
  arguments.expect_end();

  for (const u32 lane : machine::EachLane(lanes)) {
    const Thread thread{focus.grid, focus.block, focus.warp, lane};
    if (const auto* call = call_of(thread, code))
      machine::write_register(thread, *call, found, value);
  }
  context.print("{}.{} = {}", found.name, type.name, type.format(value));
  return kStay;
}

}  // namespace margay::console
