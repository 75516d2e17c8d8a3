#include "machine/registers.h"

#include "support/error.h"

namespace margay::machine {

u128 read_register(const Thread& thread, const Frame& frame, const ir::Register& name) {
  u128 value = 0;
  for (size_t word = 0; word < name.rows.size(); ++word) {
    value |= u128{thread.warp.row(frame, name.rows[word])[thread.lane]} << (32 * word);
  }
  if (name.type == ir::Type::Pred) return value != 0 ? 1 : 0;
  const u32 bits = 8 * ir::size_of(name.type);
  return bits == 0 || bits >= 32 ? value : value & ((1U << bits) - 1);
}

void write_register(const Thread& thread, const Frame& frame, const ir::Register& name,
                    u128 value) {
  if (std::ranges::any_of(name.rows,
                          [](ir::Row row) { return row.bank == ir::Row::Bank::Constants; })) {
    throw Error("{} is a constant", name.name);
  }
  if (name.type == ir::Type::Pred) value = value != 0 ? ~u32{0} : 0;
  const bool is_uniform =
      frame.code->program().module().isa == ir::Isa::Sass && name.name.starts_with('U');
  for (const ir::Row row : name.rows) {
    Row& words = thread.warp.register_row(frame, row);
    if (is_uniform) words.fill(static_cast<u32>(value));
    words[thread.lane] = static_cast<u32>(value);
    value >>= 32;
  }
}

}  // namespace margay::machine
