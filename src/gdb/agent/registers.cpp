#include "gdb/agent/registers.h"

#include <algorithm>
#include <bit>
#include <cctype>

#include "debug/inspect.h"
#include "gdb/agent/wording.h"
#include "gdb/remote/packets.h"
#include "gdb/remote/text.h"
#include "machine/registers.h"
#include "support/error.h"

namespace margay::gdb {
namespace {

// As gdb's variables spell it: %rd3 is RD3.
std::string plain_name(std::string_view name) {
  std::string plain;
  for (const u8 letter : name) {
    if (letter != '%' && letter != '$') plain += static_cast<char>(std::toupper(letter));
  }
  return plain;
}

std::string value_text(ir::Type type, u64 bits) {
  switch (type) {
    case ir::Type::Pred: return bits != 0 ? "true" : "false";
    case ir::Type::F32: return fmt::format("{}", std::bit_cast<float>(static_cast<u32>(bits)));
    case ir::Type::F64: return fmt::format("{}", std::bit_cast<double>(bits));
    default: break;
  }
  if (!ir::is_integer(type) || ir::size_of(type) > sizeof bits) return "";
  const u32 spare = 64 - 8 * ir::size_of(type);
  return std::to_string(static_cast<s64>(bits << spare) >> spare);
}

const machine::Frame& frame_at(const machine::Thread& thread, u64 address) {
  const machine::Frame* frame = &debug::frame_of(thread);
  while (shadow::is_in_register(address) && frame->depth > shadow::depth_of(address)) {
    frame = &thread.warp.frames[frame->caller];
  }
  return *frame;
}

}  // namespace

std::string host_registers(const Gpu& gpu) {
  constexpr u32 kRdx = 3;
  constexpr u32 kXmm0Offset = 276;
  const shadow::HostRegisters registers = gpu.registers();
  std::string digits(2 * kXmm0Offset, '0');
  for (const auto& [number, value] : {std::pair(0U, registers.rax),
                                      {kRdx, registers.rdx},
                                      {kRsp, registers.rsp},
                                      {kRip, registers.rip}}) {
    digits.replace(16 * number, 16, word_to_hex(value));
  }
  return digits + word_to_hex(registers.xmm0);
}

Table register_table(const Gpu& gpu, u64 frame_address, std::string_view names) {
  const machine::Thread thread = require_focus(gpu);
  const machine::Frame& frame = frame_at(thread, frame_address);
  const std::vector<ir::Register>& all = frame.code->body().registers;

  Table table{"Registers",
              {{"name", "Register", 0, true}, {"bits", "Bits"}, {"value", "Value", 0, true}}};
  const auto add = [&](const ir::Register& each) {
    const u128 bits = machine::read_register(thread, frame, each);
    table.rows.push_back({false,
                          "",
                          {'$' + plain_name(each.name),
                           fmt::format("{:#0{}x}", bits, 2 + 2 * ir::size_of(each.type)),
                           value_text(each.type, bits)}});
  };
  if (names.empty()) std::ranges::for_each(all, add);
  for (Cursor words(names); !words.at_end();) {
    const std::string_view name = words.field(' ');
    const auto found = std::ranges::find(
        all, plain_name(name), [](const ir::Register& each) { return plain_name(each.name); });
    if (found != all.end()) {
      add(*found);
    } else if (!name.empty()) {
      throw Error("This function has no register {}.", name);
    }
  }
  return table;
}

}  // namespace margay::gdb
