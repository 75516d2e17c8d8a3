#include "ptx/instructions/address.h"

namespace margay::ptx {

using enum Type;

Operand base_of(const Context& c, const Operand& address) {
  if (address.kind == Operand::Kind::Element) throw NotModelled{"an array element as an address"};
  if (address.kind != Operand::Kind::Address || !address.elements.empty()) {
    c.fail(address, "expected an address");
  }
  return {.at = address.at, .name = address.name, .selector = address.selector};
}

ir::Address address_in(Context& c, const Operand& operand, Space space, bool of_kernel) {
  const Operand base = base_of(c, operand);
  if (base.name.empty()) return {space, kZero, operand.offset};
  if (const ir::Register* pointer = c.find_register(base)) {
    // Outside a kernel, a parameter whose address is taken is in the frame.
    const bool spilled = space == Space::Parameter && !of_kernel && !c.routine.is_kernel();
    const Space actual = spilled ? Space::Local : space;
    const bool wide = window_of(actual) == 0 && pointer->rows.size() > 1;
    return {actual, c.source(base, wide ? U64 : U32), operand.offset};
  }
  const Place place = c.place_of(base.name);
  if (const auto* parameter = std::get_if<InLaunch>(&place)) {
    return {Space::Parameter, kZero, static_cast<s64>(u64{parameter->offset} + operand.offset)};
  }
  const Value start = c.code.temporary(std::holds_alternative<InFrame>(place) ? U32 : U64);
  const Space own = c.take_address(start, place);
  return {own, window_of(own) == 0 ? start : start.low, operand.offset};
}

}  // namespace margay::ptx
