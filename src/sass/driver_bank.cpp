#include "sass/driver_bank.h"

#include <fmt/core.h>

#include <array>

namespace margay::sass {
namespace {

using ir::Special;

enum class Field : u8 {
  BlockSize,
  GridSize,
  SharedWindow,
  LocalWindow,
  StackTop,
  DynamicSharedSize,
  ReservedSharedSize,
  ReservedShared,  // Where cooperative groups keep their scratch space.
  GridId,
  SmCount,
  GridWorkspace,  // %envreg1 and %envreg2: high word, low word.
  MemoryDescriptor,
  NarrowAliasFence,  // Whether fence.proxy.alias may stop short of the whole system.
  UserConstants,     // These three are generic addresses.
  ParametersBegin,
  ParametersEnd,
  OwnAddress,  // The generic address of this bank.
  OwnSize,
  ClusterSize,
  ClusterSizeReciprocal,
  ClusterCount,
  BlocksInCluster,
};

constexpr u32 kAbsent = ~0U;

struct Entry {
  Field field;
  u32 words;
  std::array<u32, 4> offsets;  // sm_75; sm_80 to sm_89; sm_90; sm_100 and later.
};

constexpr std::array<Entry, 22> kLayout{{
    {Field::BlockSize, 3, {0x0, 0x0, 0x0, 0x360}},
    {Field::GridSize, 3, {0xc, 0xc, 0xc, 0x370}},
    {Field::SharedWindow, 2, {0x18, 0x18, kAbsent, kAbsent}},
    {Field::LocalWindow, 2, {0x20, 0x20, 0x20, 0x2f8}},
    {Field::StackTop, 1, {0x28, 0x28, 0x28, 0x37c}},
    {Field::DynamicSharedSize, 1, {0x2c, 0x2c, 0x2c, 0x2ac}},
    {Field::ReservedSharedSize, 1, {kAbsent, 0x114, 0x114, 0x16c}},
    {Field::ReservedShared, 1, {kAbsent, 0x124, 0x6c, 0x27c}},
    {Field::GridId, 2, {0x30, 0x30, 0x30, 0x140}},
    {Field::SmCount, 1, {0x10c, 0x10c, 0x10c, 0x2d0}},
    {Field::GridWorkspace, 2, {0x8c, 0x8c, 0x44, 0x254}},
    {Field::MemoryDescriptor, 2, {kAbsent, 0x118, 0x208, 0x358}},
    {Field::NarrowAliasFence, 1, {kAbsent, 0x128, 0x18c, 0x2d8}},
    {Field::UserConstants, 2, {0x50, 0x50, 0xd0, 0x120}},
    {Field::ParametersBegin, 2, {kAbsent, kAbsent, 0x198, 0x348}},
    {Field::ParametersEnd, 2, {kAbsent, kAbsent, 0x1a0, 0x350}},
    {Field::OwnAddress, 2, {0x40, 0x40, kAbsent, kAbsent}},
    {Field::OwnSize, 1, {0x114, 0x12c, kAbsent, kAbsent}},
    {Field::ClusterSize, 3, {kAbsent, kAbsent, 0x144, 0x2a0}},
    {Field::ClusterSizeReciprocal, 3, {kAbsent, kAbsent, 0x150, 0x2b0}},
    {Field::ClusterCount, 3, {kAbsent, kAbsent, 0x15c, 0x2c0}},
    {Field::BlocksInCluster, 1, {kAbsent, kAbsent, 0x188, 0x2cc}},
}};

constexpr std::array<u32, 4> kParameterBases{0x160, 0x160, 0x210, 0x380};
constexpr u32 kBankBytes = 0x10000;
constexpr u32 kUserBank = 3;

size_t generation_of(u32 arch) { return (arch >= 80) + (arch >= 90) + (arch >= 100); }

constexpr u64 window(ir::Space space) { return u64{ir::window_of(space)} << 32; }

void read_field(Lowering& in, Field field, u32 word, Row result) {
  const Value in_place = word == 0 ? Value(result) : Value(kZero, result);
  const auto read = [&](Special special, Value into) { in.emit(ir::ReadSpecial{special, into}); };
  const auto axis = [&](Special x) { return static_cast<Special>(static_cast<u32>(x) + word); };
  const auto set = [&](u32 bits) { in.move(Type::U32, result, in.constant(bits)); };
  const auto set_part = [&](u64 bits) { set(bits >> (32 * word)); };
  switch (field) {
    case Field::BlockSize: return read(axis(Special::BlockSizeX), result);
    case Field::GridSize:
    case Field::ClusterCount: return read(axis(Special::GridSizeX), result);
    case Field::SharedWindow: return set_part(window(ir::Space::Shared));
    case Field::LocalWindow: return set_part(window(ir::Space::Local));
    case Field::StackTop: return read(Special::StackTop, result);
    case Field::DynamicSharedSize: return read(Special::DynamicSharedSize, result);
    case Field::ReservedSharedSize: return set(reserved_shared_bytes(in.arch()));
    case Field::ReservedShared: return read(Special::ReservedShared, result);
    case Field::GridId: return read(Special::GridId, in_place);
    case Field::SmCount: return read(Special::SmCount, result);
    case Field::GridWorkspace:
      return read(Special::GridWorkspace, word == 0 ? Value(kZero, result) : result);
    case Field::NarrowAliasFence:
    case Field::MemoryDescriptor: return set(0);
    case Field::ParametersBegin: return set_part(window(ir::Space::Parameter));
    case Field::ParametersEnd: return set_part(window(ir::Space::Parameter) + kBankBytes);
    case Field::OwnAddress: return set_part(window(ir::Space::Parameter) - parameter_base(in));
    case Field::OwnSize:
      // Elsewhere the test also depends on the kernel's size and on where the bank lies.
      if (!in.function().is_kernel || in.module().debug) {
        throw NotModelled{"__isGridConstant outside an optimised kernel, before sm_90,"};
      }
      return set(kBankBytes);
    // Every block is a cluster by itself.
    case Field::ClusterSize:
    case Field::BlocksInCluster: return set(1);
    case Field::ClusterSizeReciprocal: return set(std::bit_cast<u32>(1.0F));
    case Field::UserConstants:
      const Bank* bank = in.module().cubin().bank(in.section(), kUserBank);
      return bank ? in.emit(ir::VariableAddress{bank->variable, in_place}) : set(0);
  }
}

}  // namespace

u32 parameter_base(const Lowering& in) {
  return in.section().attributes.parameter_base.value_or(kParameterBases[generation_of(in.arch())]);
}

bool is_indexed_by_cluster_size(u32 arch, s64 offset) {
  return arch >= 100 && offset >= 0x230 && offset < 0x2d0;
}

void read_driver_word(Lowering& in, s64 offset, Row result) {
  for (const Entry& entry : kLayout) {
    const u64 inside = offset - entry.offsets[generation_of(in.arch())];
    if (inside % 4 == 0 && inside / 4 < entry.words) {
      return read_field(in, entry.field, inside / 4, result);
    }
  }
  throw NotModelled{fmt::format("the driver's constant c[0x0][{:#x}]", offset)};
}

}  // namespace margay::sass
