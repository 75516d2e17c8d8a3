#include "gdb/condition/bytecode.h"

#include <algorithm>

#include "support/error.h"

namespace margay::gdb::condition {
namespace {

constexpr u64 kMaxBytes = 0xffff;  // As far as a jump reaches.

bool is_jump(Op op) { return op == Op::Jump || op == Op::JumpIf; }

u32 operand_bytes(Op op) {
  using enum Op;
  switch (op) {
    case SignExtend:
    case ZeroExtend:
    case Pick:
    case Constant8: return 1;
    case JumpIf:
    case Jump:
    case Register:
    case Constant16: return 2;
    case Constant32: return 4;
    case Constant64: return 8;
    default: return 0;
  }
}

// Where each instruction starts, and then where the last ends.
std::vector<u64> offsets_in(const Code& code) {
  std::vector<u64> offsets{0};
  for (const Instruction& each : code)
    offsets.push_back(offsets.back() + 1 + operand_bytes(each.op));
  return offsets;
}

}  // namespace

std::optional<Code> decode(std::string_view bytes) {
  Code code;
  while (!bytes.empty()) {
    Instruction& instruction = code.emplace_back(Instruction{static_cast<Op>(bytes.front())});
    const u32 size = operand_bytes(instruction.op);
    if (bytes.size() <= size) return std::nullopt;
    for (const u8 byte : bytes.substr(1, size))
      instruction.operand = instruction.operand << 8 | byte;
    bytes.remove_prefix(1 + size);
  }

  const std::vector<u64> offsets = offsets_in(code);
  for (size_t i = 0; i < code.size(); ++i) {
    if (!is_jump(code[i].op)) continue;
    const auto next = offsets.begin() + i + 1;
    const auto target = std::find(next, offsets.end(), code[i].operand);
    if (target == offsets.end()) return std::nullopt;
    code[i].operand = target - next;
  }
  return code;
}

std::string encode(const Code& code) {
  const std::vector<u64> offsets = offsets_in(code);
  if (offsets.back() > kMaxBytes) throw Error("it is too long");
  std::string bytes;
  for (size_t i = 0; i < code.size(); ++i) {
    const auto [op, given] = code[i];
    const u64 operand = is_jump(op) ? offsets.at(i + 1 + given) : given;
    bytes += static_cast<char>(op);
    for (u32 left = operand_bytes(op); left-- > 0;) bytes += static_cast<char>(operand >> 8 * left);
  }
  return bytes;
}

}  // namespace margay::gdb::condition
