#include "ir/rows.h"

namespace margay::ir {
namespace {

void add(std::vector<Row>& rows, Row row) {
  if (row.bank == Row::Bank::Registers) rows.push_back(row);
}

void add(std::vector<Row>& rows, Value value) {
  add(rows, value.low);
  add(rows, value.high);
}

void add(std::vector<Row>& rows, const std::optional<Row>& row) { add(rows, row.value_or(kZero)); }

void add(std::vector<Row>& rows, const std::optional<Address>& address) {
  if (address) add(rows, address->base);
}

template <class T>
void add(std::vector<Row>& rows, const std::vector<T>& operands) {
  for (const T& operand : operands) add(rows, operand);
}

template <class... Operands>
std::vector<Row> all(const Operands&... operands) {
  std::vector<Row> rows;
  (add(rows, operands), ...);
  return rows;
}

RowsUsed used(const Compute& op) { return {all(op.inputs), all(op.results)}; }
RowsUsed used(const ReadSpecial& op) { return {{}, all(op.result)}; }
RowsUsed used(const VariableAddress& op) { return {{}, all(op.result)}; }
RowsUsed used(const FunctionAddress& op) { return {{}, all(op.result)}; }
RowsUsed used(const FrameAddress& op) { return {{}, all(op.result)}; }
RowsUsed used(const GrowFrame& op) { return {all(op.end)}; }
RowsUsed used(const InSpace& op) { return {all(op.address), all(op.result)}; }
RowsUsed used(const Load& op) { return {all(op.address.base), all(op.results)}; }
RowsUsed used(const Store& op) { return {all(op.address.base, op.data)}; }
RowsUsed used(const Service& op) { return {all(op.inputs), all(op.result)}; }
RowsUsed used(const Collective& op) { return {all(op.members, op.inputs), all(op.results)}; }
RowsUsed used(const Barrier& op) { return {all(op.id, op.threads, op.predicate), all(op.result)}; }
RowsUsed used(const JumpTable& op) { return {all(op.index)}; }
RowsUsed used(const Exit& op) { return {all(op.condition)}; }

RowsUsed used(const Atomic& op) {
  return {all(op.address.base, op.operand, op.expected), all(op.results)};
}

RowsUsed used(const StartCopy& op) {
  return {all(op.to.base, op.from.base, op.bytes, op.given, op.barrier)};
}

RowsUsed used(const MemoryBarrier& op) {
  return {all(op.address.base, op.count, op.bytes), all(op.result)};
}

RowsUsed used(const Call& op) {
  const auto* pointer = std::get_if<Value>(&op.callee);
  return {all(pointer != nullptr ? *pointer : Value{}, op.arguments), all(op.results)};
}

template <class T, class... Kinds>
concept OneOf = (std::same_as<T, Kinds> || ...);

RowsUsed used(const OneOf<Fence, CommitCopies, AwaitCopies, Yield, Jump, Return, Trap,
                          Unsupported> auto& /*op*/) {
  return {};
}

}  // namespace

RowsUsed rows_used(const Op& op) {
  return std::visit([](const auto& kind) { return used(kind); }, op);
}

}  // namespace margay::ir
