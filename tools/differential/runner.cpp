// usage: runner INPUTS < LAUNCHES > RESULTS
//
// Each line of LAUNCHES is `fatbin kernel blocks threads argument bytes`. The kernel is given the
// contents of INPUTS, `bytes` of zeros and the argument, and what it leaves there is written out.
// Fatbins are registered as nvcc's start-up code does it, so one build serves every test.

#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** module);
void __cudaRegisterFunction(void** module, const char* stub, const char* symbol, const char* name,
                            int thread_limit, void*, void*, void*, void*, void*);
}

namespace {

constexpr size_t kLargestResult = 1 << 20;

struct Launch {
  std::string fatbin;
  std::string kernel;
  unsigned blocks;
  unsigned threads;
  unsigned argument;
  size_t bytes;
};

std::istream& operator>>(std::istream& in, Launch& launch) {
  return in >> launch.fatbin >> launch.kernel >> launch.blocks >> launch.threads >>
         launch.argument >> launch.bytes;
}

std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

// The address of a kernel's name stands for its host stub.
struct Module {
  void register_from(const std::string& path) {
    fatbin = contents_of(path);
    wrapper.fatbin = fatbin.data();
    void** handle = __cudaRegisterFatBinary(&wrapper);
    for (const std::string& kernel : kernels) {
      const char* name = kernel.c_str();
      __cudaRegisterFunction(handle, name, name, name, -1, {}, {}, {}, {}, {});
    }
    __cudaRegisterFatBinaryEnd(handle);
  }

  std::set<std::string> kernels;
  std::string fatbin;
  struct {
    int magic = 0x466243b1;
    int version = 1;
    const void* fatbin = nullptr;
    const void* linked_from = nullptr;
  } wrapper;
};

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::vector<Launch> launches(std::istream_iterator<Launch>(std::cin), {});
  auto& modules = *new std::map<std::string, Module>;  // The runtime reads them until it exits.
  for (const Launch& launch : launches) modules[launch.fatbin].kernels.insert(launch.kernel);
  for (auto& [path, module] : modules) module.register_from(path);

  const std::string table = contents_of(argv[1]);
  void* inputs = nullptr;
  void* outputs = nullptr;
  check(cudaMalloc(&inputs, table.size()));
  check(cudaMalloc(&outputs, kLargestResult));
  check(cudaMemcpy(inputs, table.data(), table.size(), cudaMemcpyHostToDevice));

  for (Launch launch : launches) {
    const char* stub = modules[launch.fatbin].kernels.find(launch.kernel)->c_str();
    void* arguments[] = {&inputs, &outputs, &launch.argument};
    std::string result(launch.bytes, '\0');
    check(cudaMemset(outputs, 0, launch.bytes));
    check(cudaLaunchKernel(stub, launch.blocks, launch.threads, arguments, 0, nullptr));
    check(cudaMemcpy(result.data(), outputs, launch.bytes, cudaMemcpyDeviceToHost));
    std::cout << result << std::flush;
  }
}
