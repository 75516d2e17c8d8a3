// Blurs a row of pixels. It has a bug that a GPU would run without complaint.
#include <cstdio>
#include <vector>

__device__ float average_around(const float* pixels, int i, int count) {
  const float left = i > 0 ? pixels[i - 1] : pixels[i];
  const float right = i < count ? pixels[i + 1] : pixels[i];
  return (left + pixels[i] + right) / 3;
}

__global__ void blur(const float* pixels, float* blurred, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) blurred[i] = average_around(pixels, i, count);
}

int main() {
  constexpr int kCount = 1000;
  constexpr size_t kBytes = kCount * sizeof(float);
  std::vector<float> row(kCount, 0.5f);

  float* pixels;
  float* blurred;
  cudaMalloc(&pixels, kBytes);
  cudaMalloc(&blurred, kBytes);
  cudaMemcpy(pixels, row.data(), kBytes, cudaMemcpyHostToDevice);

  blur<<<(kCount + 255) / 256, 256>>>(pixels, blurred, kCount);

  const cudaError_t status = cudaMemcpy(row.data(), blurred, kBytes, cudaMemcpyDeviceToHost);
  if (status == cudaSuccess) {
    std::printf("the last pixel is %g\n", row.back());
  } else {
    std::printf("the blur failed: %s\n", cudaGetErrorString(status));
  }
  cudaFree(pixels);
  cudaFree(blurred);
}
