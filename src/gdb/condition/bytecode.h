#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/integers.h"

// gdb's agent expressions ("Bytecode Descriptions" in its manual), and the floats that they lack.
namespace margay::gdb::condition {

enum class Op : u8 {
  Add = 0x02,
  Subtract,
  Multiply,
  DivideSigned,
  DivideUnsigned,
  RemainderSigned,
  RemainderUnsigned,
  ShiftLeft,
  ShiftRightSigned,
  ShiftRightUnsigned,
  Not = 0x0e,
  And,
  Or,
  Xor,
  Complement,
  Equal,
  LessSigned,
  LessUnsigned,
  SignExtend,
  Load8,
  Load16,
  Load32,
  Load64,
  JumpIf = 0x20,
  Jump,
  Constant8,
  Constant16,
  Constant32,
  Constant64,
  Register,
  End,
  Duplicate,
  Pop,
  ZeroExtend,
  Swap,
  Pick = 0x32,
  Rotate,

  // margay's own. A real number on the stack is a double's bits.
  RealFromFloatBits = 0x80,
  RealFromHalfBits,
  RealFromSigned,
  RealFromUnsigned,
  RealToSigned,
  RealRoundToFloat,
  RealAdd,
  RealSubtract,
  RealMultiply,
  RealDivide,
  RealEqual,
  RealLess,
  RealLessOrEqual,
};

struct Instruction {
  Op op;
  u64 operand = 0;  // For a jump, how many instructions it skips, so that code can be joined.

  bool operator==(const Instruction&) const = default;
};

using Code = std::vector<Instruction>;

// Nothing if it is cut short, or jumps backwards or astray.
std::optional<Code> decode(std::string_view bytes);
std::string encode(const Code& code);

}  // namespace margay::gdb::condition
