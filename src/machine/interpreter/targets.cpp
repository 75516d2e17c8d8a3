#include "machine/interpreter/targets.h"

#ifdef __x86_64__

// glibc's view of the processor can be narrowed with GLIBC_TUNABLES, which lets tests run the
// older targets on a newer machine.
#define _Bool bool  // NOLINT(*-reserved-identifier): the header is written for C.
#include <sys/platform/x86.h>

namespace margay::machine {

Target host_target() {
  const bool avx2 = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) &&
                    CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(F16C) &&
                    CPU_FEATURE_ACTIVE(LZCNT) && CPU_FEATURE_ACTIVE(MOVBE);
  const bool avx512 = CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) &&
                      CPU_FEATURE_ACTIVE(AVX512CD) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
                      CPU_FEATURE_ACTIVE(AVX512VL);
  if (!avx2) return Target::Baseline;
  return avx512 ? Target::Avx512 : Target::Avx2;
}

}  // namespace margay::machine

#endif
