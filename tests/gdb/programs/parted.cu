// Lane 0 calls a function while lane 1 waits for it at a barrier.
__device__ int triple(int given) { return given * 3; }

__global__ void part(int* out) {
  int lane = threadIdx.x + 11;
  if (lane == 11) {
    __syncwarp();
    *out = triple(lane);
  } else {
    __syncwarp();
  }
  __syncwarp();
  out[1] = lane;
}

int main() {
  int* out = nullptr;
  cudaMalloc(&out, 2 * sizeof(int));
  part<<<1, 2>>>(out);
  return cudaDeviceSynchronize();
}
