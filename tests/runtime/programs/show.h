// These programs print one fact a line. Each NAME.expected is what an H100 printed.
#pragma once

#include <cstdio>

inline void show(const char* call, cudaError_t status) {
  printf("%s: %s\n", call, cudaGetErrorName(status));
  cudaGetLastError();
}

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) ((__VA_ARGS__), show(#__VA_ARGS__, cudaGetLastError()))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))
