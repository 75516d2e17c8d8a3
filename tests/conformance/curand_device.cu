// nvcc:
// cuRAND's device generators: raw bits, uniform floats and skipping ahead.
#include <curand_kernel.h>

#include "harness.h"

constexpr int THREADS = 32, DRAWS = 8, N = THREADS * DRAWS;

template <class State> __global__ void seed(State* states) { curand_init(2024, threadIdx.x, 5, &states[threadIdx.x]); }

template <class State> __global__ void draw(State* states, unsigned* bits, float* uniform) {
  State s = states[threadIdx.x];
  for (int i = threadIdx.x; i < N; i += THREADS) {
    bits[i] = curand(&s);
    uniform[i] = curand_uniform(&s);
  }
  skipahead(1000ull, &s);
  states[threadIdx.x] = s;
}

template <class State> void run(const char* name) {
  State* states = zeros<State>(THREADS);
  unsigned* bits = zeros<unsigned>(N);
  float* uniform = zeros<float>(N);
  seed<<<1, THREADS>>>(states);
  draw<<<1, THREADS>>>(states, bits, uniform);
  printf("%s bits: %08x\n", name, fnv(download(bits, N).data(), N * 4));
  printf("%s uniform: %08x\n", name, fnv(download(uniform, N).data(), N * 4));
  draw<<<1, THREADS>>>(states, bits, uniform);
  printf("%s after skipahead: %08x\n", name, fnv(download(bits, N).data(), N * 4));
}

int main() {
  run<curandStateXORWOW_t>("xorwow");
  run<curandStatePhilox4_32_10_t>("philox");
  run<curandStateMRG32k3a_t>("mrg32k3a");
}
