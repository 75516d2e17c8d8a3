// Each line that assigns a variable also copies it to `mirror`, so that at the start of any line a
// debugger's idea of the variable can be checked against the program's.
struct Mirror {
  int a, b, c, i, j;
  long long wide;
  float real;
  short half;
  bool flag;
};
__device__ Mirror mirror;

#define SET(name, value) (name = (value), mirror.name = name)

__device__ int hash(int x) { return (x * 37 + 11) % 23; }

__global__ void wander(int seed, int* out) {
  int a, b, c, i, j;
  long long wide;
  float real;
  short half;
  bool flag;
  SET(a, seed);
  SET(b, 7);
  SET(wide, 1LL << 33);
  SET(real, 0.5F);
  SET(half, -3);
  for (SET(i, 0); i < 6; SET(i, i + 1)) {
    SET(flag, hash(a + i) % 2 == 0);
    if (flag) {
      SET(a, a + b);
      SET(real, real * 3);
    } else {
      SET(b, hash(b));
      SET(half, half * 2);
    }
    switch (hash(i + seed) % 4) {
      case 0:  //
        SET(c, a);
        break;
      case 1:  //
        SET(c, b - a);
        SET(wide, wide * 3 + c);
        continue;
      default:  //
        SET(c, 5);
    }
    SET(j, 0);
    while (j < 3) {
      SET(j, j + 1);
      if (j == c % 3) break;
      SET(a, a ^ j);
    }
    SET(b, b + c + j);
  }
  *out = a + b + wide + real + half;
}

int main() {
  int* out = nullptr;
  cudaMalloc(&out, sizeof(int));
  wander<<<1, 1>>>(3, out);
  return cudaDeviceSynchronize();
}
