// Loads, stores, atomics and fences.

#include "sass/constant_banks.h"
#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Type;
using ir::Space;

struct Width {
  u32 bytes = 4;
  bool sign_extends = false;

  u32 rows() const { return (bytes + 3) / 4; }
};

Width take_width(Lowering& in) {
  return in.pick<Width>({{"U8", {1}},
                         {"S8", {1, true}},
                         {"U16", {2}},
                         {"S16", {2, true}},
                         {"32", {4}},
                         {"64", {8}},
                         {"128", {16}},
                         {"256", {32}}},
                        {});
}

ir::Scope take_scope(Lowering& in) {
  using enum ir::Scope;
  return in.pick({{"CTA", Block}, {"SM", Block}, {"VC", Device}, {"GPU", Device}, {"SYS", System}},
                 Block);
}

// Acquire and release are separate fences here. sm_75 writes a scope on weak accesses too.
ir::Ordering take_ordering(Lowering& in) {
  using enum ir::Order;
  in.modifiers().ignore({"CONSTANT", "PRIVATE", "EF", "EL", "EU", "LU", "NA", "ENL2", "EFL2",
                         "ELL2", "LTC64B", "LTC128B", "LTC256B", "U"});
  const ir::Order order = in.pick({{"STRONG", Relaxed}, {"MMIO", Volatile}}, Weak);
  const ir::Scope scope = take_scope(in);
  return order == Weak ? ir::Ordering() : ir::Ordering{order, scope};
}

// 32 bytes are named as two groups of four registers. A load names the upper group first.
std::vector<Row> take_data(Lowering& in, Width width, bool upper_first) {
  if (width.bytes < 32) return in.words(width.rows());
  std::vector<Row> rows = in.words(4);
  const std::vector<Row> second = in.words(4);
  rows.insert(upper_first ? rows.begin() : rows.end(), second.begin(), second.end());
  return rows;
}

template <Space kSpace>
void load(Lowering& in) {
  const Width width = take_width(in);
  std::vector<Row> results = take_data(in, width, true);
  in.emit(ir::Load{take_address(in, kSpace), width.bytes, std::move(results), width.sign_extends,
                   take_ordering(in)});
}

template <Space kSpace>
void store(Lowering& in) {
  const Width width = take_width(in);
  in.emit(ir::Store{take_address(in, kSpace), width.bytes, take_data(in, width, false),
                    take_ordering(in)});
}

void load_from_bank(Lowering& in) {
  const Width width = take_width(in);
  std::vector<Row> results = in.results(width.rows());
  load_constant(in, in.take(Operand::Kind::Constant), width.bytes, width.sign_extends,
                std::move(results));
}

struct Elements {
  Type type = U32;
  u32 bytes = 4;
};

Elements take_elements(Lowering& in) {
  in.modifiers().ignore({"FTZ", "RN"});  // Each float type has only one way of adding.
  return in.pick<Elements>({{"32", {U32, 4}},
                            {"S32", {S32, 4}},
                            {"64", {U64, 8}},
                            {"S64", {S64, 8}},
                            {"128", {U128, 16}},
                            {"F32", {F32, 4}},
                            {"F32x2", {F32, 8}},
                            {"F32x4", {F32, 16}},
                            {"F64", {F64, 8}},
                            {"F16x2", {F16x2, 4}},
                            {"F16x4", {F16x2, 8}},
                            {"F16x8", {F16x2, 16}},
                            {"BF16x2", {BF16x2, 4}},
                            {"BF16x4", {BF16x2, 8}},
                            {"BF16x8", {BF16x2, 16}}},
                           {});
}

// From the address on: address, [expected,] operand.
ir::Atomic take_atomic(Lowering& in, Space space, Elements elements, ir::Combine combine) {
  ir::Atomic atomic{take_address(in, space), elements.bytes, combine, elements.type};
  const u32 rows = elements.bytes / 4;
  if (combine == ir::Combine::Swap) atomic.expected = in.words(rows);
  if (combine == ir::Combine::Increment && in.has("POPC")) {
    atomic.combine = ir::Combine::Add;
    atomic.operand = {in.constant(1)};
  } else {
    atomic.operand = in.words(rows);
  }
  const ir::Ordering written = take_ordering(in);
  atomic.ordering = {ir::Order::Relaxed, space == Space::Shared ? ir::Scope::Block : written.scope};
  return atomic;
}

ir::Combine take_combine(Lowering& in) {
  using enum ir::Combine;
  return in.pick<ir::Combine>({{"ADD", Add},
                               {"MIN", Min},
                               {"MAX", Max},
                               {"AND", And},
                               {"OR", Or},
                               {"XOR", Xor},
                               {"INC", Increment},
                               {"DEC", Decrement},
                               {"EXCH", Exchange},
                               {"CAS", Swap}});
}

// .CAST.SPIN says whether it stored: as 0 or 1, or from sm_100 in a predicate.
void compare_and_store(Lowering& in, Space space, Elements elements, Row predicate) {
  in.modifiers().ignore({"SPIN"});
  const Value result = in.next_is(Operand::Kind::Register) ? in.result(elements.type) : Value();
  ir::Atomic atomic = take_atomic(in, space, elements, ir::Combine::Swap);
  const Value found = in.temporary(elements.type);
  const Value expected(atomic.expected[0], elements.bytes > 4 ? atomic.expected[1] : kZero);
  atomic.results = {found.low, found.high};
  atomic.results.resize(atomic.expected.size());
  in.emit(std::move(atomic));
  const Row stored = in.evaluate({Opcode::Equal, elements.type}, {found, expected});
  if (result != Value()) in.compute({Opcode::And, U64}, result, {stored, in.constant(1)});
  if (predicate != kZero)
    in.move(Pred, predicate, space == Space::Shared ? stored : in.truth(true));
}

// .ARRIVE state, [barrier]: how an mbarrier is arrived at before sm_90.
void arrive(Lowering& in, Space space, Row done) {
  const Value state = in.result(U64);
  take_ordering(in);
  in.emit(ir::MemoryBarrier{ir::MemoryBarrier::Kind::ArriveOnSm80, take_address(in, space),
                            in.constant(1), kZero, state});
  if (done != kZero) in.move(Pred, done, in.truth(true));
}

// ATOM [done,] d, address, ... Hardware leaves some atomics on shared memory undone, for a loop
// that follows; here they are always done.
template <Space kSpace>
void atomic(Lowering& in) {
  const Elements elements = take_elements(in);
  const Row done = in.optional_predicate_result();
  if (elements.bytes == sizeof(u64) && in.has("ARRIVE")) return arrive(in, kSpace, done);
  if (in.has("CAST")) return compare_and_store(in, kSpace, elements, done);
  std::vector<Row> results = in.results(elements.bytes / 4);
  ir::Atomic atomic = take_atomic(in, kSpace, elements, take_combine(in));
  if (results[0] != kZero) atomic.results = std::move(results);
  in.emit(std::move(atomic));
  if (done != kZero) in.move(Pred, done, in.truth(true));
}

void reduce(Lowering& in) {
  const Elements elements = take_elements(in);
  in.emit(take_atomic(in, Space::Global, elements, take_combine(in)));
}

// QSPC p, RZ, address. .D asks for the cluster's shared memory, which is the block's own.
void query_space(Lowering& in) {
  const Space space = in.pick<Space>(
      {{"G", Space::Global}, {"L", Space::Local}, {"S", Space::Shared}, {"D", Space::Shared}});
  const Row result = in.predicate_result();
  if (in.result() != kZero) throw NotModelled{"a result in a register"};
  const ir::Address address = take_address(in, Space::Generic);
  const Row window =
      address.offset == 0
          ? address.base.high
          : in.evaluate64({Opcode::Add, U64}, {address.base, in.constant64(address.offset)}).high;
  const auto is_in = [&](Space each) {
    return in.evaluate({Opcode::Equal}, {window, in.constant(ir::window_of(each))});
  };
  // To hardware, constants and parameters are global memory.
  in.move(Pred, result,
          space != Space::Global ? is_in(space)
                                 : in.inverted(in.evaluate(
                                       {Opcode::Or}, {is_in(Space::Shared), is_in(Space::Local)})));
}

void fence(Lowering& in) {
  const auto order =
      in.pick<ir::Order>({{"SC", ir::Order::Sequential}, {"ALL", ir::Order::AcquireRelease}});
  in.emit(ir::Fence{{order, take_scope(in)}});
}

// Invalidating the first-level cache is how an acquire is made. The rest are hints.
void control_cache(Lowering& in) {
  if (in.has("IVALL")) return in.emit(ir::Fence{{ir::Order::Acquire, ir::Scope::System}});
  in.pick<bool>({{"PF1", true}, {"PF2", true}, {"PML2", true}, {"DML2", true}, {"RML2", true}});
  in.modifiers().ignore({"E"});
  in.take(Operand::Kind::Memory).address.modifiers.ignore({"64", "U32"});
}

constexpr Form kForms[] = {
    {"LD", load<Space::Generic>},
    {"LDG", load<Space::Global>},
    {"LDS", load<Space::Shared>},
    {"LDL", load<Space::Local>},
    {"ST", store<Space::Generic>},
    {"STG", store<Space::Global>},
    {"STS", store<Space::Shared>},
    {"STL", store<Space::Local>},
    {"LDC", load_from_bank},
    {"LDCU", load_from_bank},
    {"ATOM", atomic<Space::Generic>},
    {"ATOMG", atomic<Space::Global>},
    {"ATOMS", atomic<Space::Shared>},
    {"RED", reduce},
    {"REDG", reduce},
    {"QSPC", query_space},
    {"MEMBAR", fence},
    {"CCTL", control_cache},
};

}  // namespace

Forms memory_forms() { return kForms; }

}  // namespace margay::sass
