// Copies between registers, predicates and special registers.

#include <fmt/core.h>

#include "sass/driver_bank.h"
#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using enum Type;
using ir::Special;

void move(Lowering& in) {
  const Type type = in.has("64") ? U64 : U32;
  const Value result = in.result(type);
  in.move(type, result, in.integer(type));
}

// SEL d, a, b, first
void select(Lowering& in) {
  const Type type = in.has("64") ? U64 : U32;
  const Value result = in.result(type);
  Value a = in.integer(type);
  Value b = in.integer(type);
  const auto [first, negated] = in.condition();
  if (negated) std::swap(a, b);
  in.select(type, result, a, b, first);
}

// PR or UPR: the predicates as the low bits of a byte.
File predicate_file(Lowering& in) {
  const Operand& operand = in.take(Operand::Kind::Name);
  if (operand.text != "PR" && operand.text != "UPR") Lowering::refuse_operand(operand);
  return operand.text == "PR" ? File::Predicate : File::UniformPredicate;
}

void for_each_predicate(Lowering& in, File file, auto visit) {
  const s64 mask = in.operands_left() > 0 ? in.immediate() : 0xff;
  // UPT is named only where all the uniform predicates are saved, to be put back.
  const bool saves_all = file == File::UniformPredicate && mask == 0xff;
  if (mask >> Registers::kPredicates != 0 && !saves_all)
    throw NotModelled{"a mask that includes PT"};
  for (u32 index = 0; index < Registers::kPredicates; ++index) {
    if ((mask >> index & 1) != 0) visit(index, in.registers().row({file, index}));
  }
}

// P2R d, PR, a, mask: a, with the chosen predicates in one of its bytes.
void predicates_to_register(Lowering& in) {
  const u32 byte = in.pick<u32>({{"B0", 0}, {"B1", 1}, {"B2", 2}, {"B3", 3}}, 0);
  const Row result = in.result();
  const File file = predicate_file(in);
  Row bits = in.word();
  for_each_predicate(in, file, [&](u32 index, Row predicate) {
    bits = in.evaluate({InsertField},
                       {predicate, bits, in.constant(8 * byte + index), in.constant(1)});
  });
  in.move(U32, result, bits);
}

// R2P PR, a, mask
void register_to_predicates(Lowering& in) {
  const File file = predicate_file(in);
  const Row bits = selected_part(in, U8);
  for_each_predicate(in, file, [&](u32 index, Row predicate) {
    in.compute({ExtractField, S32}, predicate, {bits, in.constant(index), in.constant(1)});
  });
}

// The return address register, which the compiler also borrows for a moment's storage.
void move_return_address(Lowering& in) {
  in.modifiers().ignore({"32"});
  const auto operand = [&] {
    if (!in.next_is(Operand::Kind::Name)) return in.result();
    const Operand& half = in.take(Operand::Kind::Name);
    if (half.text != "Rpc.LO" && half.text != "Rpc.HI") Lowering::refuse_operand(half);
    return in.registers().row(half.text == "Rpc.LO" ? Hidden::ReturnLow : Hidden::ReturnHigh);
  };
  const Row result = operand();
  in.move(U32, result, operand());
}

template <class T, size_t kSize>
std::optional<T> look_up(const std::pair<std::string_view, T> (&table)[kSize],
                         std::string_view name) {
  for (const auto& [known, value] : table) {
    if (known == name) return value;
  }
  return std::nullopt;
}

constexpr std::pair<std::string_view, Special> kSpecials[] = {
    {"SR_TID.X", Special::ThreadX},  {"SR_TID.Y", Special::ThreadY},
    {"SR_TID.Z", Special::ThreadZ},  {"SR_CTAID.X", Special::BlockX},
    {"SR_CTAID.Y", Special::BlockY}, {"SR_CTAID.Z", Special::BlockZ},
    {"SR_LANEID", Special::Lane},    {"SR_VIRTUALSMID", Special::Sm},
    {"SR_CLOCKLO", Special::Clock},  {"SR_GLOBALTIMERLO", Special::GlobalTimer},
};

constexpr std::pair<std::string_view, Special> kHighWords[] = {
    {"SR_CLOCKHI", Special::Clock},
    {"SR_GLOBALTIMERHI", Special::GlobalTimer},
};

constexpr std::pair<std::string_view, u32> kFixedValues[] = {
    {"SRZ", 0},          {"SR_SWINHI", ir::kSharedWindow},
    {"SR_LMEMHIOFF", 0},  // The bottom of the stack.
    {"SR_CgaCtaId", 0},   // No block is launched in a cluster.
    {"SR_CgaSize", 0},
};

// Each is (bits << lane) ^ flipped.
constexpr std::pair<std::string_view, std::pair<u32, u32>> kLaneMasks[] = {
    {"SR_EQMASK", {1, 0}},     {"SR_GEMASK", {~0U, 0}},   {"SR_GTMASK", {~1U, 0}},
    {"SR_LTMASK", {~0U, ~0U}}, {"SR_LEMASK", {~1U, ~0U}},
};

void read_special(Lowering& in, Value result) {
  const std::string_view name = in.name();
  const auto with_low_byte = [&](Special above, Row byte) {
    in.compute({MulAdd}, result, {in.special(above), in.constant(256), byte});
  };
  if (const auto special = look_up(kSpecials, name)) {
    in.emit(ir::ReadSpecial{*special, result});
  } else if (const auto bits = look_up(kFixedValues, name)) {
    in.move(result.high == kZero ? U32 : U64, result, in.constant(*bits));
  } else if (result.high != kZero) {
    throw NotModelled{fmt::format("a 64-bit read of {}", name)};
  } else if (const auto whole = look_up(kHighWords, name)) {
    in.emit(ir::ReadSpecial{*whole, {kZero, result.low}});
  } else if (const auto mask = look_up(kLaneMasks, name)) {
    const Row shifted =
        in.evaluate({ShiftLeft}, {in.constant(mask->first), in.special(Special::Lane)});
    in.compute({Xor}, result, {shifted, in.constant(mask->second)});
  } else if (name == "SR_VIRTID") {
    with_low_byte(Special::Warp, in.special(Special::Lane));
  } else if (name == "SR_VIRTCFG") {
    with_low_byte(Special::WarpsPerSm, in.constant(ir::kWarpSize));
  } else if (name == "SR_SMEMSZ") {
    in.compute(
        {Add}, result,
        {in.special(Special::TotalSharedSize), in.constant(reserved_shared_bytes(in.arch()))});
  } else {
    throw NotModelled{fmt::format("the special register {}", name)};
  }
}

void special_to_register(Lowering& in) { read_special(in, in.result()); }
void special_to_pair(Lowering& in) { read_special(in, in.result(in.has("32") ? U32 : U64)); }

constexpr Form kForms[] = {
    {"MOV", move},
    {"SEL", select},
    {"P2R", predicates_to_register},
    {"UP2UR", predicates_to_register},
    {"R2P", register_to_predicates},
    {"UR2UP", register_to_predicates},
    {"RPCMOV", move_return_address},
    {"S2R", special_to_register},
    {"S2UR", special_to_register},
    {"CS2R", special_to_pair},
    {"CS2UR", special_to_pair},
};

}  // namespace

Forms move_forms() { return kForms; }

}  // namespace margay::sass
