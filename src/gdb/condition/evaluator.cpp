#include "gdb/condition/evaluator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

#include "gdb/remote/packets.h"
#include "numerics/convert.h"

namespace margay::gdb::condition {

using machine::kWarpSize;
using machine::LaneMask;

namespace {

// How many stack entries an instruction looks at.
u64 inputs_of(Instruction instruction) {
  using enum Op;
  const Op op = instruction.op;
  if (op == Jump || (op >= Constant8 && op <= Register)) return 0;
  if (op == Pick) return instruction.operand + 1;
  if (op == Rotate) return 3;
  const bool is_binary = (op >= Add && op <= LessUnsigned && op != Not && op != Complement) ||
                         op == Swap || op >= RealAdd;
  return is_binary ? 2 : 1;
}

double real(u64 bits) { return std::bit_cast<double>(bits); }
u64 bits_of(double value) { return std::bit_cast<u64>(value); }

template <class Function>
auto on_reals(Function function) {
  return [=](u64 a, u64 b) { return bits_of(function(real(a), real(b))); };
}

// Lanes that are not running hold anything, so these have a result for every input.
u64 quotient(s64 a, s64 b) { return b == 0 || b == -1 ? -static_cast<u64>(a) : a / b; }
u64 remainder(s64 a, s64 b) { return b == 0 || b == -1 ? 0 : a % b; }
u64 truncate(double value) { return std::abs(value) < 0x1p63 ? static_cast<s64>(value) : 0; }

}  // namespace

void Evaluator::Column::spread() {
  if (std::exchange(is_uniform, false)) words.fill(u64{words[0]});
}

LaneMask Evaluator::Column::nonzero() const {
  if (is_uniform) return words[0] != 0 ? machine::kAllLanes : 0;
  LaneMask lanes = 0;
  for (u32 lane = 0; lane < kWarpSize; ++lane) lanes |= LaneMask{words[lane] != 0} << lane;
  return lanes;
}

void Evaluator::Stack::push(u64 value) {
  ++depth;
  top().words[0] = value;
  top().is_uniform = true;
}

template <class Function>
void Evaluator::Stack::map(Function function) {
  Column& column = top();
  if (column.is_uniform) {
    column.words[0] = function(column.words[0]);
  } else {
    for (u64& word : column.words) word = function(word);
  }
}

template <class Function>
void Evaluator::Stack::combine(Function function) {
  const Column& right = columns[--depth];
  if (right.is_uniform) return map([&, b = right.words[0]](u64 a) { return function(a, b); });
  Column& left = top();
  left.spread();
  std::ranges::transform(left.words, right.words, left.words.begin(), function);
}

// What needs nothing but the stack. False for an unknown operation.
bool Evaluator::Stack::compute(Instruction instruction) {
  using enum Op;
  const u32 spare = (64 - instruction.operand) % 64;
  switch (instruction.op) {
    case Constant8:
    case Constant16:
    case Constant32:
    case Constant64: push(instruction.operand); break;
    case Duplicate:
    case Pick:
      columns[depth] = top(instruction.operand);
      ++depth;
      break;
    case Pop: --depth; break;
    case Swap: std::swap(top(), top(1)); break;
    case Rotate: std::rotate(&top(2), &top(), &top() + 1); break;

    case Not: map(std::logical_not<u64>()); break;
    case Complement: map(std::bit_not<u64>()); break;
    case SignExtend: map([=](u64 a) { return static_cast<s64>(a << spare) >> spare; }); break;
    case ZeroExtend: map([=](u64 a) { return a << spare >> spare; }); break;

    case Add: combine(std::plus<u64>()); break;
    case Subtract: combine(std::minus<u64>()); break;
    case Multiply: combine(std::multiplies<u64>()); break;
    case DivideSigned: combine(quotient); break;
    case RemainderSigned: combine(remainder); break;
    case DivideUnsigned: combine([](u64 a, u64 b) { return b == 0 ? 0 : a / b; }); break;
    case RemainderUnsigned: combine([](u64 a, u64 b) { return b == 0 ? 0 : a % b; }); break;
    case ShiftLeft: combine([](u64 a, u64 b) { return b < 64 ? a << b : 0; }); break;
    case ShiftRightUnsigned: combine([](u64 a, u64 b) { return b < 64 ? a >> b : 0; }); break;
    case ShiftRightSigned: combine([](s64 a, u64 b) { return a >> std::min<u64>(b, 63); }); break;
    case And: combine(std::bit_and<u64>()); break;
    case Or: combine(std::bit_or<u64>()); break;
    case Xor: combine(std::bit_xor<u64>()); break;
    case Equal: combine(std::equal_to<u64>()); break;
    case LessSigned: combine(std::less<s64>()); break;
    case LessUnsigned: combine(std::less<u64>()); break;

    case RealFromFloatBits: map([](u32 a) { return bits_of(std::bit_cast<float>(a)); }); break;
    case RealFromHalfBits: map([](u16 a) { return bits_of(to_host(numerics::Half{a})); }); break;
    case RealFromSigned: map([](s64 a) { return bits_of(a); }); break;
    case RealFromUnsigned: map([](u64 a) { return bits_of(a); }); break;
    case RealToSigned: map([](u64 a) { return truncate(real(a)); }); break;
    case RealRoundToFloat: map([](u64 a) { return bits_of(static_cast<float>(real(a))); }); break;
    case RealAdd: combine(on_reals(std::plus())); break;
    case RealSubtract: combine(on_reals(std::minus())); break;
    case RealMultiply: combine(on_reals(std::multiplies())); break;
    case RealDivide: combine(on_reals(std::divides())); break;
    case RealEqual: combine([](u64 a, u64 b) { return real(a) == real(b); }); break;
    case RealLess: combine([](u64 a, u64 b) { return real(a) < real(b); }); break;
    case RealLessOrEqual: combine([](u64 a, u64 b) { return real(a) <= real(b); }); break;
    default: return false;
  }
  return true;
}

LaneMask Evaluator::qualifying(const Lanes& source, LaneMask lanes) const {
  Stack stack;
  return run(source, lanes, stack, 0);
}

LaneMask Evaluator::run(const Lanes& source, LaneMask lanes, Stack& stack, size_t next) const {
  using enum Op;
  LaneMask qualified = 0;
  const auto go_on_with = [&](LaneMask sure) {
    qualified |= lanes & ~sure;
    lanes &= sure;
  };

  while (lanes != 0 && next < code_.size()) {
    const Instruction instruction = code_[next++];
    const Op op = instruction.op;
    if (stack.depth < inputs_of(instruction) || stack.depth == Stack::kLimit) break;

    if (op == End) return qualified | (lanes & stack.top().nonzero());
    if (op == Jump) {
      next += instruction.operand;
    } else if (op == JumpIf) {
      const LaneMask taken = lanes & stack.columns[--stack.depth].nonzero();
      if (taken == lanes) {
        next += instruction.operand;
      } else if (taken != 0) {
        Stack copy;
        copy.depth = stack.depth;
        std::copy_n(stack.columns.begin(), stack.depth, copy.columns.begin());
        qualified |= run(source, taken, copy, next + instruction.operand);
        lanes &= ~taken;
      }
    } else if (op == Register && instruction.operand == kRsp) {
      stack.push(source.frame_address());
    } else if (op >= Load8 && op <= Load64) {
      const u32 size = 1U << (static_cast<u8>(op) - static_cast<u8>(Load8));
      Column& column = stack.top();
      go_on_with(std::exchange(column.is_uniform, false)
                     ? source.load(lanes, column.words[0], size, column.words)
                     : source.gather(lanes, size, column.words));
    } else {
      if (op >= DivideSigned && op <= RemainderUnsigned) go_on_with(stack.top().nonzero());
      if (!stack.compute(instruction)) break;
    }
  }
  return qualified | lanes;
}

}  // namespace margay::gdb::condition
