// Every kind of memory, copies and fills, and what is refused.
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "show.h"

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factor = 3;
__managed__ int tally = 5;

__global__ void scale(int* values) { values[threadIdx.x] *= factor; }
__global__ void add_table() { tally += table[0] + table[3]; }

void describe(const char* label, const void* pointer) {
  cudaPointerAttributes a{};
  const cudaError_t status = cudaPointerGetAttributes(&a, pointer);
  printf("%s: %s, type %d, device %d, on device %d, on host %d\n", label, cudaGetErrorName(status),
         a.type, a.device, a.devicePointer == pointer, a.hostPointer == pointer);
}

int sum(const int* values, int count) {
  int host[64], total = 0;
  cudaMemcpy(host, values, count * sizeof(int), cudaMemcpyDefault);
  for (int i = 0; i < count; ++i) total += host[i] * (i + 1);
  return total;
}

void kinds() {
  int *device, *pinned, *managed, *alias, *own = static_cast<int*>(aligned_alloc(4096, 8192));
  unsigned flags = 99;
  cudaMalloc(&device, 64);
  cudaHostAlloc(&pinned, 64, cudaHostAllocPortable);
  cudaMallocManaged(&managed, 64);
  describe("unregistered", own);
  SHOW(cudaHostGetDevicePointer(&alias, own, 0));
  SHOW(cudaHostUnregister(own));
  SHOW(cudaHostRegister(own, 4096, cudaHostRegisterMapped));
  SHOW(cudaHostRegister(own + 4, 16, 0));
  SHOW(cudaHostRegister(nullptr, 16, 0));
  SHOW(cudaHostRegister(pinned, 16, 0));
  SHOW(cudaHostGetDevicePointer(&alias, own + 1, 0));
  VALUE(alias - own);
  SHOW(cudaHostGetDevicePointer(&alias, device, 0));
  SHOW(cudaHostGetFlags(&flags, pinned));
  VALUE(flags);
  SHOW(cudaHostGetFlags(&flags, device));
  describe("device", device + 1);
  describe("pinned", pinned + 1);
  describe("managed", managed + 1);
  describe("registered", own + 1);
  describe("null", nullptr);
  describe("managed variable", &tally);
  for (int* values : {pinned, managed, own}) {
    for (int i = 0; i < 16; ++i) values[i] = i;
    scale<<<1, 16>>>(values);
    cudaDeviceSynchronize();
    VALUE(values[15]);
  }
#if CUDART_VERSION >= 13000
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, absent{cudaMemLocationTypeDevice, 7};
  const auto prefetch = [](void* p, cudaMemLocation to) {
    return cudaMemPrefetchAsync(p, 64, to, 0);
  };
#else
  const int gpu = 0, absent = 7;
  const auto prefetch = [](void* p, int to) { return cudaMemPrefetchAsync(p, 64, to); };
#endif
  SHOW(prefetch(managed, gpu));
  SHOW(prefetch(managed, absent));
  SHOW(prefetch(device, gpu));
  SHOW(cudaMemAdvise(managed, 64, cudaMemAdviseSetPreferredLocation, gpu));
  SHOW(cudaMemAdvise(managed, 64, cudaMemAdviseSetReadMostly, absent));
  SHOW(cudaMemAdvise(device, 64, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaStreamAttachMemAsync(0, managed));
  SHOW(cudaMemset(pinned, 1, 64));
  VALUE(pinned[15]);
  SHOW(cudaFree(pinned));
  SHOW(cudaFree(own));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(own));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaHostUnregister(own + 1));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaHostUnregister(own));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFree(managed));
  SHOW(cudaFree(device));
  SHOW(cudaFree(device));
}

void allocation() {
  int* p = reinterpret_cast<int*>(8);
  size_t pitch = 1, before, after, total;
  SHOW(cudaMalloc(&p, 0));
  VALUE(p == nullptr);
  SHOW(cudaMallocHost(&p, 0));
  VALUE(p == nullptr);
  SHOW(cudaMallocManaged(&p, 0));
  SHOW(cudaMallocManaged(&p, 16, 0));
  SHOW(cudaHostAlloc(&p, 16, 0x100));
  SHOW(cudaMalloc(static_cast<void**>(nullptr), 16));
  SHOW(cudaMalloc(&p, size_t{90} << 30));
  SHOW(cudaMallocPitch(&p, &pitch, 0, 4));
  VALUE(pitch);
  SHOW(cudaMallocPitch(&p, &pitch, 513, 4));
  VALUE(pitch);
  SHOW(cudaMallocPitch(&p, &pitch, size_t{1} << 30, size_t{1} << 40));
  cudaMemGetInfo(&before, &total);
  SHOW(cudaMalloc(&p, size_t{1} << 30));
  cudaMemGetInfo(&after, &total);
  VALUE((before - after) >> 20);
  VALUE(total);
  SHOW(cudaFreeAsync(p, 0));
  SHOW(cudaMallocAsync(&p, 0, 0));
  VALUE(p == nullptr);
  SHOW(cudaFreeAsync(nullptr, 0));
  SHOW(cudaMallocAsync(&p, 64, 0));
  SHOW(cudaMemsetAsync(p, 1, 64));
  VALUE(sum(p, 2));
  SHOW(cudaFree(p));
  cudaMemPool_t pool;
  unsigned long long threshold = 1 << 20, seen = 0;
  SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &seen));
  VALUE(seen);
  SHOW(cudaMemPoolTrimTo(pool, 0));
}

void copies() {
  int host[64], other[64] = {}, *a, *b;
  for (int i = 0; i < 64; ++i) host[i] = i;
  cudaMalloc(&a, 256);
  cudaMalloc(&b, 256);
  cudaMemset(b, 0, 256);
  SHOW(cudaMemcpyAsync(a, host, 256, cudaMemcpyHostToDevice));
  host[0] = 1000;  // A pageable source has been read by now.
  VALUE(sum(a, 64));
  SHOW(cudaMemcpyAsync(other, a, 256, cudaMemcpyDeviceToHost));
  VALUE(other[63]);  // And a pageable destination written.
  SHOW(cudaMemcpy(a, host, 256, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(other, a, 256, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(a, host, 256, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(other, a, 256, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(other, host, 256, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(other, host, 256, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(other, host, 256, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(b, a, 256, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(b, a, 256, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(b, a, 256, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(a, host, 256, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(a, host, 256, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy(a + 1, host, 256, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(other, a + 1, 256, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(a, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, a, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemset(a, 0, 257));
  SHOW(cudaMemset(other, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 0));
  cudaMemcpy(a, host, 256, cudaMemcpyHostToDevice);
  SHOW(cudaMemcpyPeer(b, 0, a, 0, 256));
  SHOW(cudaMemcpyPeer(b, 1, a, 0, 256));
  SHOW(cudaMemcpy2D(b, 32, a, 64, 16, 4, cudaMemcpyDeviceToDevice));
  VALUE(sum(b, 64));
  SHOW(cudaMemcpy2D(b, 8, a, 64, 16, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy2D(b, 8, a, 8, 16, 1, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy2D(b, 64, a, 64, 16, 5, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy2D(b, 64, a, 64, 0, 5, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemset2D(b, 64, 0, 8, 4));
  SHOW(cudaMemset2D(b, 4, 0, 8, 4));
  SHOW(cudaMemset2D(b, 4, 0, 8, 1));
  VALUE(sum(b, 64));
  SHOW(cudaMemset3D(make_cudaPitchedPtr(a, 16, 16, 4), 0, make_cudaExtent(8, 2, 3)));
  VALUE(sum(a, 64));
  cudaMemcpy3DParms box{};
  box.srcPtr = make_cudaPitchedPtr(host, 16, 16, 4);
  box.dstPtr = make_cudaPitchedPtr(b, 32, 32, 2);
  box.srcPos = make_cudaPos(4, 1, 1);
  box.dstPos = make_cudaPos(8, 0, 2);
  box.extent = make_cudaExtent(12, 2, 2);
  box.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3DAsync(&box));
  VALUE(sum(b, 64));
  box.extent = make_cudaExtent(12, 3, 2);
  SHOW(cudaMemcpy3D(&box));
  box.extent = make_cudaExtent(20, 2, 2);
  SHOW(cudaMemcpy3D(&box));
  box.extent = make_cudaExtent(16, 2, 2);
  SHOW(cudaMemcpy3D(&box));
}

void symbols() {
  int value = 10, *address;
  size_t size;
  SHOW(cudaMemcpyToSymbol(table, &value, 4, 12));
  SHOW(cudaMemcpyToSymbol(table, &value, 4, 16));
  SHOW(cudaMemcpyToSymbol(table, &value, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(&value, table, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyFromSymbol(&value, factor, 4));
  VALUE(value);
  SHOW(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), table));
  VALUE(sum(address, 4));
  describe("variable", address);
  SHOW(cudaFree(address));
  SHOW(cudaGetSymbolSize(&size, table));
  VALUE(size);
  SHOW(cudaGetSymbolSize(&size, value));
  tally += 100;
  add_table<<<1, 1>>>();
  SHOW(cudaMemcpyFromSymbol(&value, tally, 4));
  VALUE(value);
  VALUE(tally);
  SHOW(cudaDeviceReset());
  SHOW(cudaMemcpyFromSymbol(&value, table, 4, 12));
  VALUE(value);
}

int main() {
  kinds();
  allocation();
  copies();
  symbols();
}
