#pragma once

#include <string>

#include "support/dim3.h"

namespace margay::device {

// The GPU that margay presents. What is the same on all of them is a constant.
struct Description {
  static constexpr u32 kMaxThreadsPerBlock = 1024;
  static constexpr Dim3 kMaxBlock{1024, 1024, 64};
  static constexpr Dim3 kMaxGrid{0x7fffffff, 0xffff, 0xffff};
  static constexpr u32 kRegistersPerSm = 64 << 10;
  static constexpr u32 kSharedBytesPerBlock = 48 << 10;  // Unless the program asks for more.
  static constexpr u32 kConstantBytes = 64 << 10;
  static constexpr u32 kPitchAlignment = 512;
  static constexpr u32 kMaxPitch = 0x7fffffff;
  static constexpr u32 kSmCount = 132;
  static constexpr u64 kMemoryBytes = 85'017'493'504;

  u32 arch;  // 90 for sm_90.
  u32 threads_per_sm;
  u32 blocks_per_sm;
  u32 shared_bytes_per_sm;
  u32 most_shared_bytes_per_block;

  std::string name() const;
  u32 reserved_shared_bytes() const { return arch >= 80 ? 1024 : 0; }  // For each block.
};

// An H100, with the limits of another architecture if need be. Throws Error for an unknown one.
const Description& describe(u32 arch);

}  // namespace margay::device
