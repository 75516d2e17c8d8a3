// nvcc: -arch=sm_90 -O3 -lineinfo
// Optimised code, with a call that is inlined.

__device__ int squared(int x) {
  return x * x;
}

__global__ void fill(int* out) {
  out[threadIdx.x] = squared(threadIdx.x);
}

int main() {
  int* out;
  cudaMalloc(&out, 32 * sizeof(int));
  fill<<<1, 32>>>(out);
  return cudaDeviceSynchronize();
}
