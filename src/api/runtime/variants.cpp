// The other names of entry points. Code built for per-thread default streams calls NAME_ptds or
// NAME_ptsz, and where there is a NAME_cuda12, a CUDA 12 program is given that.

#include <utility>

#include "api/runtime/undeclared.h"

using namespace margay::api::runtime;

namespace {

constexpr Dialect kPerThread{.per_thread_stream = true};
constexpr Dialect kCuda12{.cuda12 = true};
constexpr Dialect kPerThreadCuda12{true, true};

template <auto kEntry, Dialect kDialect>
struct Variant;

template <class... Arguments, cudaError_t (*kEntry)(Arguments...), Dialect kDialect>
struct Variant<kEntry, kDialect> {
  static cudaError_t call(Arguments... arguments) {
    const Dialect outer = std::exchange(this_thread.dialect, kDialect);
    const cudaError_t status = kEntry(arguments...);
    this_thread.dialect = outer;
    return status;
  }
};

}  // namespace

// Exports `name` as `entry` in a dialect. An indirect function is how a template gets a C name.
// NOLINTBEGIN(bugprone-macro-parentheses): it expands to declarations.
#define MARGAY_VARIANT(name, entry, dialect)                                      \
  extern "C" auto* resolve_##name() { return &Variant<&(entry), dialect>::call; } \
  [[gnu::ifunc("resolve_" #name)]] void variant_##name() MARGAY_EXPORT_AS(#name)
// NOLINTEND(bugprone-macro-parentheses)

#define MARGAY_PER_THREAD(entry, suffix) MARGAY_VARIANT(entry##suffix, entry, kPerThread)
#define MARGAY_CUDA12(entry) MARGAY_VARIANT(entry##_cuda12, entry, kCuda12)

MARGAY_PER_THREAD(cudaMemcpy, _ptds);
MARGAY_PER_THREAD(cudaMemcpyAsync, _ptsz);
MARGAY_PER_THREAD(cudaMemcpy2D, _ptds);
MARGAY_PER_THREAD(cudaMemcpy2DAsync, _ptsz);
MARGAY_PER_THREAD(cudaMemcpy3D, _ptds);
MARGAY_PER_THREAD(cudaMemcpy3DAsync, _ptsz);
MARGAY_PER_THREAD(cudaMemset, _ptds);
MARGAY_PER_THREAD(cudaMemsetAsync, _ptsz);
MARGAY_PER_THREAD(cudaMemset2D, _ptds);
MARGAY_PER_THREAD(cudaMemset2DAsync, _ptsz);
MARGAY_PER_THREAD(cudaMemset3D, _ptds);
MARGAY_PER_THREAD(cudaMemset3DAsync, _ptsz);
MARGAY_PER_THREAD(cudaMemcpyToSymbol, _ptds);
MARGAY_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz);
MARGAY_PER_THREAD(cudaMemcpyFromSymbol, _ptds);
MARGAY_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz);

MARGAY_PER_THREAD(cudaMallocAsync, _ptsz);
MARGAY_PER_THREAD(cudaMallocFromPoolAsync, _ptsz);
MARGAY_PER_THREAD(cudaFreeAsync, _ptsz);
MARGAY_PER_THREAD(cudaStreamAttachMemAsync, _ptsz);
MARGAY_PER_THREAD(cudaStreamSynchronize, _ptsz);
MARGAY_PER_THREAD(cudaStreamQuery, _ptsz);
MARGAY_PER_THREAD(cudaStreamWaitEvent, _ptsz);
MARGAY_PER_THREAD(cudaStreamGetFlags, _ptsz);
MARGAY_PER_THREAD(cudaStreamGetPriority, _ptsz);
MARGAY_PER_THREAD(cudaStreamGetId, _ptsz);
MARGAY_PER_THREAD(cudaStreamAddCallback, _ptsz);
MARGAY_PER_THREAD(cudaLaunchHostFunc, _ptsz);
MARGAY_PER_THREAD(cudaEventRecord, _ptsz);
MARGAY_PER_THREAD(cudaEventRecordWithFlags, _ptsz);
MARGAY_PER_THREAD(cudaStreamBeginCapture, _ptsz);
MARGAY_PER_THREAD(cudaStreamEndCapture, _ptsz);
MARGAY_PER_THREAD(cudaStreamIsCapturing, _ptsz);
MARGAY_PER_THREAD(cudaGraphLaunch, _ptsz);
MARGAY_PER_THREAD(cudaGraphUpload, _ptsz);
MARGAY_PER_THREAD(cudaLaunchKernel, _ptsz);
MARGAY_PER_THREAD(cudaLaunchKernelExC, _ptsz);
MARGAY_PER_THREAD(cudaLaunchCooperativeKernel, _ptsz);
MARGAY_VARIANT(__cudaLaunchKernel_ptsz, launch_from_stub, kPerThread);
MARGAY_VARIANT(cudaMemPrefetchAsync_ptsz, prefetch, kPerThread);

MARGAY_CUDA12(cudaRuntimeGetVersion);
MARGAY_CUDA12(cudaFuncGetAttributes);
MARGAY_CUDA12(cudaFuncSetAttribute);
MARGAY_CUDA12(cudaLaunchKernel);
MARGAY_CUDA12(cudaLaunchKernelExC);
MARGAY_VARIANT(__cudaLaunchKernel_cuda12, launch_from_stub, kCuda12);
MARGAY_VARIANT(__cudaLaunchKernel_ptsz_cuda12, launch_from_stub, kPerThreadCuda12);
MARGAY_VARIANT(cudaLaunchKernel_ptsz_cuda12, cudaLaunchKernel, kPerThreadCuda12);
MARGAY_VARIANT(cudaLaunchKernelExC_ptsz_cuda12, cudaLaunchKernelExC, kPerThreadCuda12);
MARGAY_VARIANT(cudaMemPrefetchAsync_ptsz_cuda12, prefetch_12, kPerThreadCuda12);

// Names that only CUDA 12 has.
MARGAY_VARIANT(cudaMemPrefetchAsync_v2, prefetch, kCuda12);
MARGAY_VARIANT(cudaMemPrefetchAsync_v2_ptsz, prefetch, kPerThreadCuda12);
MARGAY_VARIANT(cudaMemAdvise_v2, advise, kCuda12);
MARGAY_VARIANT(cudaEventElapsedTime_v2, cudaEventElapsedTime, kCuda12);
MARGAY_VARIANT(cudaThreadSynchronize, cudaDeviceSynchronize, kCuda12);
MARGAY_VARIANT(cudaThreadExit, cudaDeviceReset, kCuda12);
