// C++ values of every kind, in every address space. Thread t's values follow from t.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdio>

namespace shapes {

struct Named {
  char initial;
};
struct Sized {
  int width;
};
struct Box : Named, Sized {
  double depth;
  unsigned corners : 4;
  int tilt : 5;

  __device__ double area() const {
    return width * depth;  // in_method
  }
};

template <class T, int N>
struct Row {
  T cells[N];
  __device__ T& operator[](int index) { return cells[index]; }
};

enum class Colour : char { Red, Green = -3 };
__device__ int made = 11;

__device__ Box make_box(int width) {
  Box box;
  box.initial = 'b';
  box.width = width;
  box.depth = 2.5;
  box.corners = 8;
  box.tilt = -4;
  return box;  // in_namespace
}

}  // namespace shapes

struct Pair {
  int first;
  double second;
};

__device__ int counter = 40;
static __device__ long long hidden = -7;
__constant__ float weights[3] = {0.5F, 1.5F, 2.5F};
__managed__ int managed = 21;
extern __shared__ short spare[];

__device__ __forceinline__ int twice(int given) {
  int doubled = given * 2;
  return doubled;  // in_inlined
}

__device__ float mix(Pair pair, int& target, char letter, bool flag, double scale) {
  float sum = pair.first + pair.second;  // in_mix
  target += twice(letter);
  return sum * scale + flag;
}

__device__ int add_up(Pair pair, int more) { return pair.first + more; }

template <int N>
__global__ void inspect(int* out, Pair pair, int bias) {
  __shared__ int tile[N][3];
  static int calls = 5;
  int t = threadIdx.x;  // first_line
  for (int column = 0; column < 3; ++column) tile[t][column] = 10 * t + column;
  spare[t] = -t;
  __syncthreads();

  short small = -100 - t;
  long long large = (1LL << 40) + t;
  __int128 huge = static_cast<__int128>(large) << 40;
  double real = 0.25 + t;
  const int fixed = 9;
  int array[3] = {t, t + 1, t + 2};
  int total = t;
  int& alias = total;
  int* to_shared = &tile[t][1];
  int* to_local = &array[2];
  int* to_global = &counter;
  shapes::Colour colour = t ? shapes::Colour::Green : shapes::Colour::Red;
  shapes::Box box = shapes::make_box(t + 2);
  shapes::Row<float, 2> row = {{1.5F, -2.0F}};
  auto add_total = [&](int more) {
    return total + more;  // in_lambda
  };

  __half half = __float2half(1.5F + t);
  __half2 halves = __floats2half2_rn(0.25F, -8.0F);
  __nv_bfloat16 brain = __float2bfloat16(-384.0F);
  __nv_fp8_e4m3 quarter(-0.875F);
  __nv_fp8x2_e5m2 quarters(make_float2(57344.0F, 0.5F));
  float4 vector = make_float4(1, 2, 3, t);
  uchar4 pixel = make_uchar4(65, 0, 255, t);
  char2 offsets = make_char2(-1, 66);

  float mixed = mix(pair, alias, 'a', true, 2.0);  // all_set
  int more = add_up(pair, 4) + add_total(1) + box.area() + row[1];
  out[blockIdx.y * N + t] = small + bias + tile[t][0] + counter + array[0];  // last_line
  out[8] = large + static_cast<int>(huge) + real + fixed + *to_shared + *to_local + *to_global +
           static_cast<int>(colour) + static_cast<float>(half) + __low2float(halves) +
           static_cast<float>(brain) + quarter.__x + quarters.__x + vector.x + pixel.x + offsets.x +
           mixed + more + calls + hidden + weights[t % 3] + managed + shapes::made + spare[0];
}

__device__ int factorial(int n) {
  int square = n * n;
  if (n == 1) {
    return 1;  // deepest
  }
  int below = factorial(n - 1);
  return below * square / n;
}

__global__ void recurse(int* out) {
  int start = 4;
  *out = factorial(start) + start;
}

int main() {
  int* out = nullptr;
  int results[5];
  cudaMalloc(&out, 9 * sizeof(int));
  inspect<4><<<dim3(1, 2), 4, 4 * sizeof(short)>>>(out, {3, 0.5}, 1000);
  recurse<<<1, 1>>>(out + 4);
  cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
  std::printf("results %d %d %d\n", results[0], results[1], results[4]);  // on_host
}
