// cp.async, its bulk forms, and the mbarriers that wait for them.

#include "ir/memory_barrier.h"
#include "ptx/instructions/address.h"
#include "ptx/instructions/modifiers.h"
#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

using enum Type;
using ir::CopyKind;
using Kind = ir::MemoryBarrier::Kind;

// A block is its own cluster, so .shared::cluster is .shared.
Space barrier_space(Context& c) {
  const Space space = c.take(kSpaces).value_or(Space::Generic);
  if (space != Space::Generic && space != Space::Shared) c.refuse_form();
  return space;
}

u32 literal(Context& c, size_t index) {
  const std::optional<u32> value = c.code.constant_in(c.word(index));
  if (!value) c.fail(c.operand(index), "expected a constant");
  return *value;
}

// The operand after a small copy's size: how much to read, or whether to read nothing.
Row bytes_given(Context& c, u32 bytes) {
  const ir::Register* named = c.find_register(c.operand(3));
  if (named == nullptr || named->type != Pred) return c.word(3);
  return c.code.evaluate({Opcode::Select}, {kZero, c.code.constant(bytes), c.predicate(3)});
}

// cp.async [to], [from], bytes{, given}{, policy}
void small_copy(Context& c) {
  c.allow({".ca", ".cg", ".L2::64B", ".L2::128B", ".L2::256B"});
  const size_t policies = c.take(".L2::cache_hint") ? 1 : 0;
  if (c.require(kSpaces) != Space::Shared || c.require(kSpaces) != Space::Global) c.refuse_form();
  const u32 bytes = literal(c, 2);
  if (bytes != 4 && bytes != 8 && bytes != 16) c.fail(c.operand(2), "expected 4, 8 or 16");
  const Row size = c.code.constant(bytes);
  const Row given = c.operand_count() > 3 + policies ? bytes_given(c, bytes) : size;
  c.operand(std::min<size_t>(c.operand_count() - 1, 3 + policies));
  c.code.emit(ir::StartCopy{CopyKind::Small, address_in(c, c.operand(0), Space::Shared),
                            address_in(c, c.operand(1), Space::Global), bytes, size, given});
}

// cp.async.bulk [to], [from], bytes{, [barrier]}{, policy}
void bulk_copy(Context& c) {
  const bool has_policy = c.take(".L2::cache_hint");
  if (c.take(".prefetch")) {
    c.allow({".L2", ".global"});
    c.operand(has_policy ? 2 : 1);
    return;
  }
  const Space to = c.require(kSpaces);
  const Space from = c.require(kSpaces);
  const bool counted = to == Space::Shared && from == Space::Global;
  if (!counted && (to != Space::Global || from != Space::Shared)) c.refuse_form();
  c.require(counted ? ".mbarrier::complete_tx::bytes" : ".bulk_group");

  const Row bytes = c.word(2);
  ir::StartCopy op{CopyKind::Bulk,
                   address_in(c, c.operand(0), to),
                   address_in(c, c.operand(1), from),
                   ir::kBulkUnit,
                   bytes,
                   bytes};
  if (counted) op.barrier = address_in(c, c.operand(3), Space::Shared);
  if (has_policy) c.operand(counted ? 4 : 3);
  c.code.emit(op);
}

// Without .noinc, the phase is held open by a byte that is expected now and comes with the copies.
void arrive_after_copies(Context& c) {
  c.require(".arrive");
  const bool arrives = c.take(".noinc");
  const Space space = barrier_space(c);
  c.type_among({U64});
  const ir::Address barrier = address_in(c, c.operand(0), space);
  const Row one = c.code.constant(1);
  if (arrives) return c.code.emit(ir::MemoryBarrier{Kind::ArriveAfterCopies, barrier, one});
  c.code.emit(ir::MemoryBarrier{Kind::Arrive, barrier, kZero, one});
  c.code.emit(ir::MemoryBarrier{Kind::ArriveAfterCopies, barrier, kZero, c.code.constant(~0U)});
}

void cp(Context& c) {
  if (c.take(".tensor") || c.take(".reduce")) c.refuse_form();
  c.require(".async");
  const CopyKind kind = c.take(".bulk") ? CopyKind::Bulk : CopyKind::Small;
  if (c.take(".commit_group")) return c.code.emit(ir::CommitCopies{kind});
  if (c.take(".wait_all")) return c.code.emit(ir::AwaitCopies{kind});
  if (c.take(".wait_group")) {
    c.allow({".read"});
    return c.code.emit(ir::AwaitCopies{kind, literal(c, 0)});
  }
  if (c.take(".mbarrier")) return arrive_after_copies(c);
  kind == CopyKind::Bulk ? bulk_copy(c) : small_copy(c);
}

// mbarrier.arrive state, [barrier]{, count or bytes}
void arrive(Context& c, Space space, Kind kind) {
  c.allow({".noComplete"});
  const bool expects = c.take(".expect_tx");
  const bool counts = !expects && c.operand_count() > 2;
  c.code.emit(ir::MemoryBarrier{kind, address_in(c, c.operand(1), space),
                                counts ? c.word(2) : c.code.constant(1),
                                expects ? c.word(2) : kZero, c.result(U64)});
}

// mbarrier.test_wait ended, [barrier], state or parity{, time limit}
void test(Context& c, Space space) {
  const Row phase = c.take(".parity")
                        ? c.code.evaluate({Opcode::ShiftLeft}, {c.word(2), c.code.constant(31)})
                        : c.source(2, U64).high;
  if (c.operand_count() > 3) c.word(3);
  c.code.emit(ir::MemoryBarrier{Kind::Test, address_in(c, c.operand(1), space), phase, kZero,
                                c.result(Pred)});
}

void pending_count(Context& c) {
  constexpr ir::BarrierField kField = ir::kAwaitedArrivals;
  const Row field = c.code.evaluate({Opcode::ShiftRight},
                                    {c.source(1, U64).high, c.code.constant(kField.position - 32)});
  c.code.compute({Opcode::And}, c.result(U32),
                 {c.code.evaluate({Opcode::Sub}, {kZero, field}), c.code.constant(kField.most())});
}

void mbarrier(Context& c) {
  c.take(kOrders);  // A block's threads see one another's accesses at once.
  c.take(kScopes);
  const Space space = barrier_space(c);
  c.type_among({U64});
  const auto barrier = [&] { return address_in(c, c.operand(0), space); };

  if (c.take(".arrive")) return arrive(c, space, Kind::Arrive);
  if (c.take(".arrive_drop")) return arrive(c, space, Kind::Drop);
  if (c.take(".test_wait") || c.take(".try_wait")) return test(c, space);
  if (c.take(".pending_count")) return pending_count(c);
  if (c.take(".init")) return c.code.emit(ir::MemoryBarrier{Kind::Init, barrier(), c.word(1)});
  if (c.take(".inval")) return c.code.emit(ir::Store{barrier(), sizeof(u64), {kZero, kZero}});

  const bool expects = c.require<bool>({{".expect_tx", true}, {".complete_tx", false}});
  const Row bytes = expects ? c.word(1) : c.code.evaluate({Opcode::Sub}, {kZero, c.word(1)});
  c.code.emit(ir::MemoryBarrier{Kind::Arrive, barrier(), kZero, bytes});
}

}  // namespace

Family asynchronous_instructions() { return {{"cp", cp}, {"mbarrier", mbarrier}}; }

}  // namespace margay::ptx
