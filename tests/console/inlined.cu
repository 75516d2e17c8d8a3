// nvcc: -arch=sm_90 -lineinfo
// Optimised code with two inlined copies of one function. It is also built as a library.

__device__ float scaled(const volatile float* value, float factor) { return *value * factor; }

__device__ float data[64];

__global__ void blend(float factor) {
  float low = scaled(&data[threadIdx.x], factor);            // one use
  float high = scaled(&data[threadIdx.x + 32], 2 * factor);  // another use
  data[threadIdx.x] = fmaxf(low, high);
}

extern "C" int run() {
  blend<<<1, 32>>>(3);
  return cudaDeviceSynchronize();
}

int main() { return run(); }
