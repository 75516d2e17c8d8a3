#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "kernel.h"
#include "support/error.h"

namespace margay::numerics::h100 {
namespace {

// The result replaces the first operand.
std::string ptx_for(const Instruction& instruction, std::string_view opcode) {
  const auto width = [](Type type) { return std::max(type.bits, 16); };
  std::string loads;
  std::string sources;
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    loads += fmt::format(".reg .b{0} x{1}; ld.global.b{0} x{1}, [at + {2}];\n",
                         width(instruction.operands[i]), i, i * Kernel::kMaxCases * sizeof(u64));
    sources += fmt::format(", x{}", i);
  }
  return fmt::format(R"(.version 8.8
.target sm_90
.address_size 64
.entry probe(.param .u64 columns) {{
  .reg .b32 block, size, index;
  .reg .b64 at, wide;
  .reg .b{width} y;
  mov.u32 block, %ctaid.x;
  mov.u32 size, %ntid.x;
  mov.u32 index, %tid.x;
  mad.lo.u32 index, block, size, index;
  ld.param.u64 at, [columns];
  mad.wide.u32 at, index, 8, at;
  {loads}
  {opcode} y{sources};
  cvt.u64.u{bits} wide, y;
  st.global.b64 [at], wide;
  ret;
}})",
                     fmt::arg("width", width(instruction.result)), fmt::arg("loads", loads),
                     fmt::arg("opcode", opcode), fmt::arg("sources", sources),
                     fmt::arg("bits", instruction.result.bits));
}

std::string run_ptxas(const std::string& ptx) {
  std::string folder = std::filesystem::temp_directory_path() / "margay-probe-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw Error("cannot make {}", folder);
  std::ofstream(folder + "/probe.ptx") << ptx;
  const std::string command = "cd '" + folder + "' && ptxas -arch=sm_90 probe.ptx -o probe.cubin";
  const int status = std::system(command.c_str());
  std::ifstream file(folder + "/probe.cubin", std::ios::binary);
  std::string cubin(std::istreambuf_iterator<char>(file), {});
  std::filesystem::remove_all(folder);
  if (status != 0) throw Error("ptxas failed on:\n{}", ptx);
  return cubin;
}

// Machine instructions are 16 bytes, of which the patches below change only the first 8.
constexpr std::size_t kInstructionSize = 16;

u64 word_at(const std::string& cubin, std::size_t offset) {
  u64 word = 0;
  std::memcpy(&word, &cubin[offset], sizeof word);
  return word;
}

void set_word(std::string& cubin, std::size_t offset, u64 word) {
  std::memcpy(&cubin[offset], &word, sizeof word);
}

// The first instruction with this opcode and no guard.
std::size_t find_instruction(const std::string& cubin, u16 opcode) {
  for (std::size_t at = 0; at + kInstructionSize <= cubin.size(); at += kInstructionSize) {
    if (static_cast<u16>(word_at(cubin, at)) == (0x7000 | opcode)) return at;
  }
  throw Error("this ptxas did not emit opcode {:#x}, which the probe patches", opcode);
}

// PTX reaches MUFU.SIN and MUFU.COS only through a multiplication by 1/2pi. Make that 1.
std::string without_range_multiply(std::string cubin) {
  constexpr u16 kFmulImmediate = 0x820;
  const std::size_t at = find_instruction(cubin, kFmulImmediate);
  set_word(cubin, at, u64{to_bits(1.0F)} << 32 | static_cast<u32>(word_at(cubin, at)));
  return cubin;
}

// PTX reaches FCHK only as the guard on division's slow path. That path is a move of the return
// address, a call and a copy of the quotient. Make the last two move a mark into the quotient.
std::string with_slow_path_marked(std::string cubin) {
  constexpr u16 kCall = 0x944;
  constexpr u64 kDestination = 0xff0000;
  const std::size_t call = find_instruction(cubin, kCall);
  const std::size_t move = call - kInstructionSize;
  const std::size_t last_fma = move - 2 * kInstructionSize;
  const u64 destination = word_at(cubin, last_fma) & kDestination;
  for (const std::size_t at : {call, call + kInstructionSize}) {
    set_word(cubin, at, u64{kSlowPathMark} << 32 | destination | (word_at(cubin, move) & 0xffff));
    set_word(cubin, at + 8, word_at(cubin, move + 8));
  }
  return cubin;
}

}  // namespace

std::string assemble(const Instruction& instruction) {
  const auto build = [&](std::string_view opcode) {
    return run_ptxas(ptx_for(instruction, opcode));
  };
  if (instruction.name == "MUFU.SIN") return without_range_multiply(build("sin.approx.f32"));
  if (instruction.name == "MUFU.COS") return without_range_multiply(build("cos.approx.f32"));
  if (instruction.name == "FCHK") return with_slow_path_marked(build("div.rn.f32"));
  return build(instruction.name);
}

}  // namespace margay::numerics::h100
