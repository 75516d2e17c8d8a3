#pragma once

// Each instruction that is recorded on hardware, beside the function that should match it.

#include <functional>
#include <string>
#include <vector>

#include "h100/operands.h"

namespace margay::numerics::h100 {

struct Instruction {
  std::string name;  // A PTX opcode, or one of the SASS names that tools/hardware can expose.
  Type result;
  std::vector<Type> operands;
  std::function<u64(const Operands&)> model;
  bool swept;
};

const std::vector<Instruction>& instructions();

// What FCHK's probe gives when the predicate is true. No division gives it.
constexpr u32 kSlowPathMark = 0x7f800bad;

// A sweep is recorded as two hashes: of its first chunk, which is quick to check, and of them all.
constexpr u32 kChunkSize = 1 << 20;
constexpr u32 kChunks = 1 << 12;

// The hash of many results is the sum of these, so threads may take them in any order.
constexpr u64 hash_result(u64 index, u64 result) { return mix(mix(index + 1) + result); }

// What margay gives, hashed as the recordings are.
u64 hash_of_cases(const Instruction& instruction);
u64 hash_of_chunk(const Instruction& instruction, u32 chunk);

}  // namespace margay::numerics::h100
