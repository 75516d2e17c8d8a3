#include "sass/assembler.h"

#include "sass/tool.h"
#include "support/error.h"

namespace margay::sass {

std::vector<u8> assemble(std::string_view ptx, std::string_view target, bool debug) {
  const std::optional<Tool> ptxas = Tool::find("ptxas");
  if (!ptxas) throw Error("ptxas was not found: it comes with nvcc; put it on PATH");

  // Line information changes no instruction, and is left out where the PTX has none.
  const std::string information = debug ? "--device-debug" : "--generate-line-info";
  const std::string cubin = ptxas->run_once(
      {fmt::format("--gpu-name={}", target), information, "-o", "/dev/stdout", "/dev/stdin"}, ptx);
  return {cubin.begin(), cubin.end()};
}

}  // namespace margay::sass
