// Launches a kernel once for each "good" or "bad" argument, and acts on the others.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>

__global__ void store(int* values, int index) { values[index] = 1; }

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string step = argv[i];
    if (step == "good" || step == "bad") {
      int* values;
      cudaMalloc(&values, sizeof(int));
      store<<<1, 1>>>(values, step == "bad");
      cudaDeviceSynchronize();
    }
    if (step == "fork" && fork() != 0) return wait(nullptr) < 0;
    if (step == "fail") return 7;
    if (step == "abort") std::abort();
    if (step == "kill") raise(SIGKILL);
  }
}
