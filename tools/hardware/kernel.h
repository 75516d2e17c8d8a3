#pragma once

// One instruction, run on a real GPU.

#include <cuda_runtime_api.h>

#include <memory>
#include <span>
#include <string>

#include "h100/instructions.h"

namespace margay::numerics::h100 {

// The cubin, from ptxas, of a kernel that applies the instruction to one case a thread.
std::string assemble(const Instruction& instruction);

// For use by one host thread.
class Kernel {
 public:
  static constexpr u32 kMaxCases = kChunkSize;

  Kernel(const Instruction& instruction, const std::string& cubin);

  // The results last until the next call.
  std::span<const u64> run(std::span<const Operands> cases);

 private:
  const Instruction& instruction_;
  std::unique_ptr<CUlib_st, decltype(&cudaLibraryUnload)> library_{nullptr, cudaLibraryUnload};
  cudaKernel_t kernel_ = nullptr;
};

}  // namespace margay::numerics::h100
