// What the conformance programs share: moving data, and hashing results.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(call)                                              \
  do {                                                           \
    cudaError_t err_ = (call);                                   \
    if (err_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(err_)); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

inline unsigned fnv(const void* data, size_t bytes) {
  unsigned h = 2166136261u;
  for (size_t i = 0; i < bytes; ++i) h = (h ^ static_cast<const unsigned char*>(data)[i]) * 16777619u;
  return h;
}

__host__ __device__ inline unsigned mix(unsigned x) {
  x = (x + 0x3c6ef372u) * 0x2c1b3c6du;
  x = (x ^ (x >> 15)) * 0x297a2d39u;
  return x ^ (x >> 14);
}

template <class To, class From> __host__ __device__ To bit_cast(From v) {
  static_assert(sizeof(To) == sizeof(From), "sizes differ");
  To r;
  memcpy(static_cast<void*>(&r), &v, sizeof r);
  return r;
}

template <class T> __host__ __device__ u64 raw_bits(T v) {
  u64 r = 0;
  memcpy(&r, &v, sizeof v);
  return r;
}

template <class T> T* zeros(size_t n) {
  T* p;
  CHECK(cudaMalloc(&p, n * sizeof(T)));
  CHECK(cudaMemset(p, 0, n * sizeof(T)));
  return p;
}

template <class T> T* upload(const std::vector<T>& v) {
  T* p;
  CHECK(cudaMalloc(&p, v.size() * sizeof(T)));
  CHECK(cudaMemcpy(p, v.data(), v.size() * sizeof(T), cudaMemcpyHostToDevice));
  return p;
}

template <class T, class F> std::vector<T> tabulate(int n, F f) {
  std::vector<T> v(n);
  for (int i = 0; i < n; ++i) v[i] = static_cast<T>(f(i));
  return v;
}

template <class T> std::vector<T> download(const T* p, size_t n) {
  std::vector<T> v(n);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(v.data(), p, n * sizeof(T), cudaMemcpyDeviceToHost));
  return v;
}

template <class T> void print_hash(const char* label, const T* device, size_t n) {
  printf("%s: %08x\n", label, fnv(download(device, n).data(), n * sizeof(T)));
}
