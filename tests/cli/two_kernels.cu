__global__ void first(int* values) { values[0] = 1; }
__global__ void second(int* values) { values[1] = 2; }

int main() {
  int* values;
  cudaMalloc(&values, sizeof(int));  // One too few for the second kernel, but within its padding.
  first<<<1, 1>>>(values);
  second<<<1, 1>>>(values);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
