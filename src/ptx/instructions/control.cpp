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
  if (targets == nullptr || targets->names.empty()) c.fail(list, "expected a .branchtargets list");
  ir::JumpTable table{c.word(0)};
  for (const std::string_view name : targets->names)
    table.targets.push_back(target_of(c, list, name));
  c.code.emit(std::move(table));
}

void ret(Context& c) {
  c.allow({".uni"});
  c.code.emit(ir::Return{});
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
      {"nanosleep", nanosleep},
      {"griddepcontrol", griddepcontrol},
      {"pmevent", pmevent},
  };
}

}  // namespace margay::ptx
