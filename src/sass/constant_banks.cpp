#include "sass/constant_banks.h"

#include <fmt/core.h>

#include <cstring>

#include "sass/driver_bank.h"

namespace margay::sass {
namespace {

bool is_indexed(const Operand& operand) {
  return !operand.address.general.is_fixed() || !operand.address.uniform.is_fixed();
}

Row index_of(Lowering& in, const AddressExpression& address) {
  const Row general = in.registers().row(address.general);
  const Row uniform = in.registers().row(address.uniform);
  if (general == kZero || uniform == kZero) return general == kZero ? uniform : general;
  return in.evaluate({Opcode::Add}, {general, uniform});
}

const Bank& bank_of(const Lowering& in, const Operand& operand) {
  const Bank* bank = in.module().cubin().bank(in.section(), operand.integer);
  if (!bank) throw NotModelled{fmt::format("constant bank {}", operand.integer)};
  return *bank;
}

std::optional<u64> literal(const Lowering& in, const Operand& operand, u32 bytes) {
  if (operand.integer == 0 || is_indexed(operand)) return std::nullopt;
  const binary::Bytes literals = bank_of(in, operand).literals;
  const auto offset = static_cast<u64>(operand.address.offset);
  if (offset > literals.size() || bytes > literals.size() - offset) return std::nullopt;
  u64 bits = 0;
  std::memcpy(&bits, &literals[offset], bytes);
  return bits;
}

// With -G the compiler puts even a fixed offset in a register, in the instruction before.
std::optional<u32> index_just_loaded(Lowering& in, const AddressExpression& address) {
  const std::vector<ir::Instruction>& code = in.body().instructions;
  if (code.size() < 2 || !address.uniform.is_fixed()) return std::nullopt;
  const ir::Instruction& before = code[code.size() - 2];
  const auto* op = before.ops.size() == 1 ? std::get_if<ir::Compute>(before.ops.data()) : nullptr;
  if (before.guard || !op || op->meaning.opcode != Opcode::Move ||
      op->results[0].low != in.registers().row(address.general)) {
    return std::nullopt;
  }
  return in.constant_in(op->inputs[0].low);
}

// Where an operand reads, if that is in the driver's part of bank 0.
std::optional<s64> driver_offset(Lowering& in, const Operand& operand) {
  s64 offset = operand.address.offset;
  if (operand.integer != 0 || offset >= parameter_base(in)) return std::nullopt;
  if (is_indexed(operand) && !is_indexed_by_cluster_size(in.arch(), offset)) {
    const std::optional<u32> index = index_just_loaded(in, operand.address);
    if (!index) return std::nullopt;
    offset += *index;
  }
  return offset < parameter_base(in) ? std::optional(offset) : std::nullopt;
}

void load_driver_values(Lowering& in, s64 offset, u32 bytes, const std::vector<Row>& results) {
  if (bytes >= 4) {
    for (size_t i = 0; i < results.size(); ++i) read_driver_word(in, offset + 4 * i, results[i]);
    return;
  }
  const Row word = in.temporary();
  read_driver_word(in, offset & ~3, word);
  in.compute({Opcode::ExtractField}, results[0],
             {word, in.constant(8 * (offset & 3)), in.constant(8 * bytes)});
}

ir::Address locate(Lowering& in, const Operand& operand, u32 bytes) {
  const s64 offset = operand.address.offset;
  const Row index = index_of(in, operand.address);
  if (operand.integer == 0) return {ir::Space::Parameter, index, offset - parameter_base(in)};

  const Bank& bank = bank_of(in, operand);
  const s64 start = bank.offset + offset;
  if (index != kZero) {
    const Value base = in.address_of({ir::Relocation::Target::Variable, bank.variable});
    return {ir::Space::Constant,
            in.evaluate64({Opcode::MulAddWide, Type::S32}, {index, in.constant(1), base}), start};
  }
  if (const std::string* flaw = in.module().cubin().flaw_in(bank.variable, start, start + bytes)) {
    throw NotModelled{*flaw};
  }
  const Value base = in.temporary(Type::U64);
  in.emit(ir::VariableAddress{bank.variable, base});
  return {ir::Space::Constant, base, start};
}

}  // namespace

Value read_constant(Lowering& in, const Operand& operand, u32 bytes) {
  bytes = std::max(bytes, 4U);
  if (const std::optional<u64> bits = literal(in, operand, bytes)) return in.constant64(*bits);
  const Value value = in.temporary(bytes > 4 ? Type::U64 : Type::U32);
  std::vector<Row> rows{value.low, value.high};
  rows.resize(bytes / 4);
  load_constant(in, operand, bytes, false, std::move(rows));
  return value;
}

void load_constant(Lowering& in, const Operand& operand, u32 bytes, bool sign_extends,
                   std::vector<Row> results) {
  const std::optional<s64> offset = driver_offset(in, operand);
  if (!offset) {
    in.emit(ir::Load{locate(in, operand, bytes), bytes, std::move(results), sign_extends});
  } else if (sign_extends) {
    Lowering::refuse_operand(operand);
  } else {
    load_driver_values(in, *offset, bytes, results);
  }
}

}  // namespace margay::sass
