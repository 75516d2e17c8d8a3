// nvcc: -arch=sm_90 -g -G
// Small kernels, one for each thing that run control can get wrong. The argument picks one.
#include <cstdio>
#include <cstring>

__device__ int total = 7;

__device__ int exchange(int* cells, int value) {
  cells[threadIdx.x] = value;
  __syncthreads();
  return cells[blockDim.x - 1 - threadIdx.x];  // after the barrier
}

__global__ void mirror(int* out) {
  __shared__ int cells[64];
  int mine = blockIdx.x * 100 + threadIdx.x;
  int theirs = exchange(cells, mine);  // call
  int local[4] = {0, 0, 0, 0};         // after the call
  local[theirs % 4] = theirs;          // local write
  float ratio = mine / 8.0f;
  out[blockIdx.x * 64 + threadIdx.x] = local[theirs % 4] + (ratio < 0);  // store
  if (mine == 205) total = 42;
}

__global__ void count_for_ever(volatile unsigned* counter) {
  while (true)
    *counter += 1;  // count
}

__global__ void await_host(volatile int* flag) {
  int before = 1;        // before the wait
  while (*flag == 0) {}  // wait
  *flag = before + 1;    // after the wait
}

int main(int argc, char** argv) {
  int* out;
  cudaMalloc(&out, 4 * 64 * sizeof(int));
  cudaMemset(out, 0, 4 * 64 * sizeof(int));  // fill
  const char* mode = argc > 1 ? argv[1] : "";
  if (strcmp(mode, "for-ever") == 0) count_for_ever<<<1, 32>>>((unsigned*)out);
  if (strcmp(mode, "too-wide") == 0) {
    mirror<<<1, 2000>>>(out);  // refused launch
  }
  if (strcmp(mode, "handshake") == 0) {
    int* flag;
    cudaMallocManaged(&flag, sizeof(int));
    *flag = 0;  // clear
    await_host<<<1, 1>>>(flag);
    *flag = 1;  // answer
    cudaDeviceSynchronize();
    printf("flag %d\n", *flag);
  }
  if (strcmp(mode, "in-turn") == 0) {
    int* flag;
    cudaMallocManaged(&flag, sizeof(int));
    *flag = 0;  // first turn
    *flag = 1;
    await_host<<<1, 1>>>(flag);
    cudaDeviceSynchronize();
  }
  mirror<<<4, 64>>>(out);  // launch
  int results[4 * 64];
  cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);  // copy
  printf("first %d last %d\n", results[0], results[255]);            // end
}
