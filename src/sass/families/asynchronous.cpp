// Asynchronous copies, and the mbarriers that wait for them.

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using ir::CopyKind;
using ir::Space;
using Kind = ir::MemoryBarrier::Kind;

// LDGSTS [to], [from] [, reads]. With .ZFILL, the source's low bits say how many bytes are zero.
void small_copy(Lowering& in) {
  in.modifiers().ignore({"BYPASS", "LTC64B", "LTC128B", "LTC256B"});
  const u32 bytes = in.pick<u32>({{"64", 8}, {"128", 16}}, 4);
  const Row size = in.constant(bytes);
  ir::StartCopy op{CopyKind::Small,
                   take_address(in, Space::Shared),
                   take_address(in, Space::Global),
                   bytes,
                   size,
                   size};
  if (in.has("ZFILL")) {
    const Value from =
        in.evaluate64({Add, Type::U64}, {op.from.base, in.constant64(op.from.offset)});
    const Row zeros = in.evaluate({And}, {from.low, in.constant(bytes - 1)});
    op.from = {Space::Global, {in.evaluate({Xor}, {from.low, zeros}), from.high}};
    op.given = in.evaluate({Sub}, {size, zeros});
  }
  if (in.next_is_predicate()) op.given = in.evaluate({And}, {op.given, in.predicate()});
  in.emit(op);
}

// A bulk copy's address is two uniform registers: a global address, or a shared one and a barrier.
Value take_uniform_pair(Lowering& in) {
  const Operand& operand = in.take(Operand::Kind::Memory);
  const AddressExpression& address = operand.address;
  if (!address.general.is_fixed() || address.offset != 0) Lowering::refuse_operand(operand);
  return {in.registers().row(address.uniform), in.registers().row(address.uniform, 1)};
}

ir::Address take_bulk_address(Lowering& in, Space space) {
  if (space == Space::Global) return {space, take_uniform_pair(in)};
  return take_address(in, space);
}

void ignore_cache_policy(Lowering& in) {
  if (in.operands_left() > 0 && in.peek().text.starts_with("desc[")) in.name();
}

// UBLKCP.to.from [to], [from], units [, policy]
void bulk_copy(Lowering& in) {
  const auto take_space = [&] {
    return in.pick<Space>({{"S", Space::Shared}, {"G", Space::Global}});
  };
  const Space to = take_space();
  const Space from = take_space();
  if (to == from) throw NotModelled{"a bulk copy within one space"};
  ir::StartCopy op{.kind = CopyKind::Bulk, .unit = ir::kBulkUnit, .uniform = true};
  const Value target = take_uniform_pair(in);
  op.to = {to, target};
  if (to == Space::Shared) op.barrier = {Space::Shared, target.high};
  op.from = take_bulk_address(in, from);
  const Row units = in.evaluate({And}, {in.word(), in.constant(0xffff)});
  op.bytes = op.given = in.evaluate({Mul}, {units, in.constant(ir::kBulkUnit)});
  ignore_cache_policy(in);
  in.emit(op);
}

void prefetch(Lowering& in) {
  in.modifiers().ignore({"L2"});
  take_uniform_pair(in);
  in.word();
  ignore_cache_policy(in);
}

template <CopyKind kKind>
void commit(Lowering& in) {
  in.emit(ir::CommitCopies{kKind});
}

// DEPBAR.LE scoreboard, groups left [, others]. Only copies outlast their instruction, and groups
// of both kinds are counted on one scoreboard.
void wait_for_scoreboard(Lowering& in) {
  if (in.has("LE")) {
    in.name();
    const auto left = static_cast<u32>(in.immediate());
    in.emit(ir::AwaitCopies{CopyKind::Small, left});
    in.emit(ir::AwaitCopies{CopyKind::Bulk, left});
  }
  while (in.operands_left() > 0) in.take(in.peek().kind);
}

// Asynchronous copies see memory as loads and stores do.
void fence_proxy(Lowering& in) {
  in.pick<bool>({{"VIEW", true}});
  in.pick<bool>({{"ASYNC", true}});
  in.modifiers().ignore({"S", "G"});
}

// ARRIVES.LDGSTSBAR [barrier]. Before sm_90 a barrier is tested with an ordinary load, which cannot
// be told for a wait, so there the copies take effect at once.
void arrive_after_copies(Lowering& in) {
  in.pick<bool>({{"LDGSTSBAR", true}});
  in.pick<bool>({{"64", true}});
  const ir::Address barrier = take_address(in, Space::Shared);
  if (in.arch() < 90) {
    in.emit(ir::AwaitCopies{CopyKind::Small});
    in.emit(ir::MemoryBarrier{Kind::ArriveOnSm80, barrier, in.constant(1)});
  } else if (in.pick<bool>({{"ARVCNT", true}, {"TRANSCNT", false}})) {
    in.emit(ir::MemoryBarrier{Kind::ArriveAfterCopies, barrier, in.constant(1)});
  } else {
    in.emit(ir::MemoryBarrier{Kind::ArriveAfterCopies, barrier, kZero, in.constant(~0U)});
  }
}

// SYNCS.ARRIVE state, [barrier], n. A modifier such as .A1T0 gives the arrivals and then the bytes,
// where R is n and X is -n.
void arrive(Lowering& in) {
  in.pick<bool>({{"TRANS64", true}});
  in.modifiers().ignore({"RED", "TMASK"});  // Without .TMASK, the state's low word is undefined.
  ir::MemoryBarrier op{in.has("OPTOUT") ? Kind::Drop : Kind::Arrive};
  op.together = true;
  op.result = in.result(Type::U64);
  op.address = take_address(in, Space::Shared);
  const Row n = in.word();
  const Row one = in.constant(1);
  using Amounts = std::pair<Row, Row>;
  std::tie(op.count, op.bytes) = in.has("A0TX") ? Amounts{kZero, in.evaluate({Sub}, {kZero, n})}
                                                : in.pick<Amounts>({{"A1T0", {one, kZero}},
                                                                    {"ART0", {n, kZero}},
                                                                    {"A0T1", {kZero, one}},
                                                                    {"A0TR", {kZero, n}}},
                                                                   {one, n});
  in.emit(op);
}

// SYNCS.PHASECHK ended, [barrier], phase
void test(Lowering& in) {
  in.pick<bool>({{"TRANS64", true}});
  in.modifiers().ignore({"TRYWAIT"});
  const Row ended = in.predicate_result();
  in.emit(ir::MemoryBarrier{Kind::Test, take_address(in, Space::Shared), in.word(), kZero, ended});
}

// SYNCS.EXCH URZ, [barrier], bits
void initialise(Lowering& in) {
  in.pick<bool>({{"64", true}});
  if (in.result() != kZero) throw NotModelled{"reading an mbarrier as it is replaced"};
  in.emit(ir::Store{take_address(in, Space::Shared), sizeof(u64), in.words(2)});
}

// Hardware keeps barriers in a cache of their own.
void invalidate(Lowering& in) {
  if (in.pick<bool>({{"IV", true}, {"IVALL", false}})) take_address(in, Space::Shared);
}

void use_barrier(Lowering& in) {
  in.pick<void (*)(Lowering&)>(
      {{"ARRIVE", arrive}, {"PHASECHK", test}, {"EXCH", initialise}, {"CCTL", invalidate}})(in);
}

constexpr Form kForms[] = {
    {"LDGSTS", small_copy},
    {"LDGDEPBAR", commit<CopyKind::Small>},
    {"UBLKCP", bulk_copy},
    {"UBLKPF", prefetch},
    {"UTMACMDFLUSH", commit<CopyKind::Bulk>},
    {"DEPBAR", wait_for_scoreboard},
    {"FENCE", fence_proxy},
    {"ARRIVES", arrive_after_copies},
    {"SYNCS", use_barrier},
};

}  // namespace

Forms asynchronous_forms() { return kForms; }

}  // namespace margay::sass
