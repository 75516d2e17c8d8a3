// Prints {code, "name", "text"} for every error that the toolkit's runtime library knows.

#include <cuda_runtime_api.h>

#include <iomanip>
#include <iostream>
#include <string_view>

int main() {
  for (int code = 0; code <= cudaErrorApiFailureBase; ++code) {
    const auto error = static_cast<cudaError_t>(code);
    const std::string_view name = cudaGetErrorName(error);
    if (!name.starts_with("cuda")) continue;
    std::cout << '{' << code << ", " << std::quoted(name) << ", "
              << std::quoted(cudaGetErrorString(error)) << "},\n";
  }
}
