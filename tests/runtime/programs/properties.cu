// The device's attributes, properties and limits.
#include <cstddef>
#include <cstring>
#include <initializer_list>

#include "show.h"

// Where the card sits differs from one machine to the next.
bool is_about_the_machine(int attribute) {
  for (int one : {cudaDevAttrPciBusId, cudaDevAttrPciDeviceId, cudaDevAttrPciDomainId,
                  cudaDevAttrHostNumaId}) {
    if (attribute == one) return true;
  }
  return false;
}

int main() {
  for (int attribute = 0; attribute < 150; ++attribute) {
    if (is_about_the_machine(attribute)) continue;
    int value = 0;
    const cudaError_t status = cudaDeviceGetAttribute(&value, cudaDeviceAttr(attribute), 0);
    printf("attribute %d: %d %s\n", attribute, value, status ? cudaGetErrorName(status) : "ok");
  }

  cudaDeviceProp p;
  memset(&p, 0, sizeof p);
  SHOW(cudaGetDeviceProperties(&p, 0));
  p.pciBusID = p.pciDeviceID = p.pciDomainID = 0;
#if CUDART_VERSION >= 13000
  p.hostNumaId = 0;
#endif
  const size_t first = offsetof(cudaDeviceProp, totalGlobalMem);
  for (size_t offset = first; offset < sizeof p; offset += 4) {
    int word;
    memcpy(&word, reinterpret_cast<char*>(&p) + offset, 4);
    if (word) printf("property at %zu: %d\n", offset, word);
  }

  for (int limit = 0; limit < 8; ++limit) {
    size_t value = 0;
    const cudaError_t status = cudaDeviceGetLimit(&value, cudaLimit(limit));
    printf("limit %d: %zu %s\n", limit, value, cudaGetErrorName(status));
  }
  int least, greatest, count;
  SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  VALUE(least);
  VALUE(greatest);
  SHOW(cudaGetDeviceCount(&count));
  VALUE(count);
  unsigned flags;
  SHOW(cudaGetDeviceFlags(&flags));
  VALUE(flags);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  SHOW(cudaGetDeviceFlags(&flags));
  VALUE(flags);
  SHOW(cudaSetDeviceFlags(0xff00));
  SHOW(cudaGetDeviceProperties(&p, 1));
  SHOW(cudaDeviceGetAttribute(&count, cudaDevAttrWarpSize, 1));
  SHOW(cudaDeviceCanAccessPeer(&count, 0, 0));
  VALUE(count);
  SHOW(cudaDeviceCanAccessPeer(&count, 0, 1));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  size_t value;
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 5000));
  cudaDeviceGetLimit(&value, cudaLimitStackSize);
  VALUE(value);
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  cudaDeviceGetLimit(&value, cudaLimitMallocHeapSize);
  VALUE(value);
  SHOW(cudaDeviceSetLimit(cudaLimit(99), 1));
  puts(cudaGetErrorString(cudaErrorIllegalAddress) == cudaGetErrorString(cudaErrorAssert)
           ? "same"
           : "distinct");
  puts(cudaGetErrorName(cudaError_t(12345)));
}
