#pragma once

#include "api/runtime/call.h"

// Entry points with variants that the toolkit's headers do not declare, or declare otherwise in
// CUDA 12 than in 13.
namespace margay::api::runtime {

cudaError_t launch_from_stub(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream)
    MARGAY_EXPORT_AS("__cudaLaunchKernel");

cudaError_t prefetch(const void* pointer, size_t size, cudaMemLocation to, unsigned flags,
                     cudaStream_t stream) MARGAY_EXPORT_AS("cudaMemPrefetchAsync");
cudaError_t prefetch_12(const void* pointer, size_t size, int to, cudaStream_t stream)
    MARGAY_EXPORT_AS("cudaMemPrefetchAsync_cuda12");

cudaError_t advise(const void* pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation where)
    MARGAY_EXPORT_AS("cudaMemAdvise");
cudaError_t advise_12(const void* pointer, size_t size, cudaMemoryAdvise advice, int where)
    MARGAY_EXPORT_AS("cudaMemAdvise_cuda12");

}  // namespace margay::api::runtime
