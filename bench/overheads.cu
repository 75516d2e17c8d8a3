// usage: overheads BLOCKS LAUNCHES
#include <cstdlib>

__global__ void count(unsigned* total) {
  if (threadIdx.x == 0) atomicAdd(total, 1);
}

int main(int, char** argv) {
  const unsigned blocks = std::atoi(argv[1]);
  const unsigned launches = std::atoi(argv[2]);
  if (launches == 0) return 0;

  unsigned* total;
  cudaMalloc(&total, sizeof *total);
  cudaMemset(total, 0, sizeof *total);
  for (unsigned i = 0; i < launches; ++i) count<<<blocks, 128>>>(total);
  unsigned counted = 0;
  cudaMemcpy(&counted, total, sizeof counted, cudaMemcpyDeviceToHost);
  return counted != blocks * launches;
}
