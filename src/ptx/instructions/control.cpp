#include <algorithm>
#include <bit>

#include "ptx/instructions/call.h"
#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

u32 target_of(Context& c, const Operand& operand, std::string_view name) {
  const auto* label = std::get_if<Label>(c.find(name));
  if (label == nullptr) c.fail(operand, fmt::format("'{}' is not a label", name));
  return c.routine.instruction_of(*label);
}

void bra(Context& c) {
  c.allow({".uni"});
  const Operand& label = c.operand(0);
  c.code.emit(ir::Jump{target_of(c, label, label.name)});
}

void brx(Context& c) {
  c.require(".idx");
  c.allow({".uni"});
  const Operand& list = c.operand(1);
  const auto* targets = std::get_if<Targets>(c.find(list.name));
  if (targets == nullptr) c.fail(list, "expected a .branchtargets list");
  ir::JumpTable table{c.word(0)};
  for (const std::string_view name : targets->names)
    table.targets.push_back(target_of(c, list, name));
  c.code.emit(std::move(table));
}

void ret(Context& c) {
  c.allow({".uni"});
  c.code.emit(ir::Return{});
}

void allocate_on_stack(Context& c) {
  const Type type = c.type_among({Type::U32, Type::U64});
  const Value size = c.source(1, type);
  const auto given = c.operand_count() > 2 ? c.code.constant_in(c.word(2)) : 0;  // Clang writes 0.
  const u32 alignment = std::max(given.value_or(0), 8U);
  if (!given || !std::has_single_bit(alignment))
    c.fail(c.operand(2), "an alignment is a power of two");
  const Row top = c.routine.stack_pointer();
  const Row start = c.code.evaluate(
      {Opcode::And}, {c.code.evaluate({Opcode::Add}, {top, c.code.constant(alignment - 1)}),
                      c.code.constant(0 - alignment)});
  // A size that would wrap the end around must still overflow the stack.
  const Row bytes = c.code.evaluate({Opcode::Min, Type::U64}, {size, c.code.constant(1U << 30)});
  const Row end = c.code.evaluate({Opcode::Add}, {start, bytes});
  c.code.emit(ir::GrowFrame{end});
  c.code.move(Type::U32, top, end);
  c.code.move(type, c.result(type), start);
}

void stacksave(Context& c) {
  const Type type = c.type_among({Type::U32, Type::U64});
  c.code.move(type, c.result(type), c.routine.stack_pointer());
}

void stackrestore(Context& c) {
  c.type_among({Type::U32, Type::U64});
  c.code.move(Type::U32, c.routine.stack_pointer(), c.word(0));
}

void nanosleep(Context& c) {
  c.type_among({Type::U32});
  c.word(0);
  c.code.emit(ir::Yield{});
}

// A launch starts only when those that it depends on have finished.
void griddepcontrol(Context& c) {
  if (!c.take(".wait")) c.require(".launch_dependents");
}

void pmevent(Context& c) {
  c.allow({".mask"});
  c.word(0);
}

}  // namespace

Family control_instructions() {
  return {
      {"bra", bra},
      {"brx", brx},
      {"call", call},
      {"ret", ret},
      {"exit", [](Context& c) { c.code.emit(ir::Exit{}); }},
      {"trap", [](Context& c) { c.code.emit(ir::Trap{}); }},
      {"brkpt", [](Context& c) { c.code.emit(ir::Trap{}); }},
      {"alloca", allocate_on_stack},
      {"stacksave", stacksave},
      {"stackrestore", stackrestore},
      {"nanosleep", nanosleep},
      {"griddepcontrol", griddepcontrol},
      {"pmevent", pmevent},
  };
}

}  // namespace margay::ptx
