// Lane 0 leaves at once; lane 1 calls a function while lane 2 waits for it at a barrier.
__device__ int triple(int given) { return given * 3; }

__global__ void part(int* out) {
  int lane = threadIdx.x + 10;
  if (lane == 10) return;
  if (lane == 11) {
    __syncwarp(0b110);
    *out = triple(lane);
  } else {
    __syncwarp(0b110);
  }
  __syncwarp(0b110);
  out[1] = lane;
}

int main() {
  int* out = nullptr;
  cudaMalloc(&out, 2 * sizeof(int));
  part<<<1, 3>>>(out);
  return cudaDeviceSynchronize();
}
