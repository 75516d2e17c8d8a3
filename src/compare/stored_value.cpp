#include "compare/stored_value.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/rows.h"
#include "numerics/convert.h"

namespace margay::compare {
namespace {

using ir::Type;

struct FloatFormat {
  Type type;
  std::string_view suffix;
  int fraction_bits;
  int trusted_bits;  // Those that differences in rounding are not expected to reach.
};

constexpr std::array<FloatFormat, 4> kFormats = {{{Type::F64, ".f64", 52, 40},
                                                  {Type::F32, ".f32", 23, 14},
                                                  {Type::F16, ".f16", 10, 8},
                                                  {Type::BF16, ".bf16", 7, 6}}};

const FloatFormat* format_of(Type type) {
  const auto* found = std::ranges::find(kFormats, type, &FloatFormat::type);
  return found == kFormats.end() ? nullptr : found;
}

// The float type of an operation whose result reaches the row, through a few moves at most.
Type type_that_made(const ir::Body& body, ir::Row row, int moves_left) {
  if (row.bank != ir::Row::Bank::Registers || moves_left < 0) return Type::None;
  for (const ir::Instruction& instruction : body.instructions) {
    for (const ir::Op& op : instruction.ops) {
      const auto* compute = std::get_if<ir::Compute>(&op);
      if (!compute || std::ranges::count(ir::rows_used(op).written, row) == 0) continue;

      Type type = element_of(compute->meaning.type);
      const ir::Opcode opcode = compute->meaning.opcode;
      if (opcode == ir::Opcode::Move || opcode == ir::Opcode::Select ||
          opcode == ir::Opcode::Pack) {
        type = type_that_made(body, compute->inputs[0].low, moves_left - 1);
      }
      if (format_of(type)) return type;
    }
  }
  return Type::None;
}

Type float_type(machine::Pc pc) {
  const std::string_view text = pc->text;
  for (const FloatFormat& format : kFormats) {
    if (text.substr(0, text.find('[')).find(format.suffix) != text.npos) return format.type;
  }
  // Newer compilers leave a store untyped.
  for (const ir::Op& op : pc->ops) {
    if (const auto* atomic = std::get_if<ir::Atomic>(&op)) return element_of(atomic->type);
    if (const auto* store = std::get_if<ir::Store>(&op)) {
      return type_that_made(pc.code->body(), store->data[0], 3);
    }
  }
  return Type::None;
}

}  // namespace

Type stored_type(machine::Pc pc, u32 bytes) {
  if (const Type type = float_type(pc); format_of(type) && ir::size_of(type) <= bytes) return type;
  if (bytes <= 2) return bytes == 1 ? Type::U8 : Type::U16;
  return bytes == 8 || pc->text.find("64 ") != std::string::npos ? Type::U64 : Type::U32;
}

double to_double(Type type, u64 bits) {
  using namespace numerics;
  switch (type) {
    case Type::F16: return to_host(from_bits<Half>(bits));
    case Type::BF16: return to_host(from_bits<BFloat16>(bits));
    case Type::F32: return from_bits<float>(bits);
    default: return from_bits<double>(bits);
  }
}

std::string to_text(Type type, u64 bits) {
  if (!is_float(type)) return fmt::format("{} ({:#x})", bits, bits);
  const double value = to_double(type, bits);
  return type == Type::F64 ? fmt::format("{} ({:#x})", value, bits)
                           : fmt::format("{} ({:#x})", static_cast<float>(value), bits);
}

double rounding_allowance(Type type, double magnitude) {
  return std::ldexp(magnitude, -format_of(type)->trusted_bits);
}

double cancellation_allowance(Type type, double magnitude) {
  return std::ldexp(magnitude, 2 - format_of(type)->fraction_bits);
}

}  // namespace margay::compare
