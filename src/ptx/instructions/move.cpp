#include "ptx/instructions/table.h"
#include "ptx/instructions/vector.h"

namespace margay::ptx {
namespace {

using enum Type;

struct Parts {
  std::vector<Operand> elements;
  Type type;
};

// In `mov.b64 d, {a, b}`, the braces divide the type among their elements.
Parts parts_of(Context& c, const Operand& operand, Type type, u32 length) {
  if (length > 1 || operand.kind != Operand::Kind::Vector)
    return {c.elements(operand, length), type};
  const size_t count = operand.elements.size();
  if (count == 1) return {operand.elements, type};
  if ((count != 2 && count != 4) || count > size_of(type))
    c.fail(operand, "expected 2 or 4 elements");
  return {operand.elements, ir::integer_type(size_of(type) / count, false)};
}

void mov(Context& c) {
  const u32 length = c.vector_length();
  const Type type = c.type();
  const Operand& result = c.operand(0);
  const Operand& source = c.operand(1);
  if (length == 1 && type != U128 && result.elements.empty() &&
      source.kind != Operand::Kind::Vector) {
    c.read_into(c.result(type), source, type);
    return;
  }
  const Parts from = parts_of(c, source, type, length);
  const Parts to = parts_of(c, result, type, length);
  const std::vector<Row> words = pack(c, from.elements, from.type);
  unpack(c, to.elements, to.type, [&](const auto& rows) { move_rows(c.code, rows, words); });
}

// A generic address is an offset with its window as the high word; see ir/space.h.
void cvta(Context& c) {
  const bool to_space = c.take(".to");
  Space space = c.require(kSpaces);
  c.type_among({U64});
  const Operand& operand = c.operand(1);
  if (space == Space::Parameter && !c.routine.is_kernel() && c.find_register(operand) == nullptr) {
    space = Space::Local;
  }
  const Value result = c.result(U64);
  if (window_of(space) == 0) {
    c.read_into(result, operand, U64);
  } else {
    const Row window = to_space ? kZero : c.code.constant(window_of(space));
    c.code.move(U64, result, {c.source(operand, U32).low, window});
  }
}

void isspacep(Context& c) {
  const Space space = c.require(kSpaces);
  c.code.emit(ir::InSpace{space, c.source(1, U64), c.result(Pred).low});
}

}  // namespace

Family move_instructions() { return {{"mov", mov}, {"cvta", cvta}, {"isspacep", isspacep}}; }

}  // namespace margay::ptx
