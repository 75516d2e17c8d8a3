#include "kernel.h"

#include <algorithm>

#include "support/error.h"

namespace margay::numerics::h100 {
namespace {

constexpr u32 kBlockSize = 256;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error("CUDA failed: {}", cudaGetErrorString(status));
}

// Pinned memory that the GPU reads and writes in place: a column for each operand.
u64* columns() {
  thread_local const std::unique_ptr<void, decltype(&cudaFreeHost)> kMemory{
      [] {
        void* memory = nullptr;
        check(cudaMallocHost(&memory, Kernel::kMaxCases * sizeof(Operands)));
        return memory;
      }(),
      cudaFreeHost};
  return static_cast<u64*>(kMemory.get());
}

}  // namespace

Kernel::Kernel(const Instruction& instruction, const std::string& cubin)
    : instruction_(instruction) {
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  library_.reset(library);
  check(cudaLibraryGetKernel(&kernel_, library, "probe"));
}

std::span<const u64> Kernel::run(std::span<const Operands> cases) {
  u64* memory = columns();
  for (std::size_t column = 0; column < instruction_.operands.size(); ++column) {
    std::ranges::transform(cases, memory + column * kMaxCases,
                           [column](const Operands& operands) { return operands[column]; });
  }
  void* argument = static_cast<void*>(&memory);
  const dim3 grid(align_up(cases.size(), kBlockSize) / kBlockSize);
  check(cudaLaunchKernel(kernel_, grid, kBlockSize, &argument, 0, cudaStreamPerThread));
  check(cudaStreamSynchronize(cudaStreamPerThread));
  return {memory, cases.size()};
}

}  // namespace margay::numerics::h100
