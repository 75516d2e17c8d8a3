#pragma once

#include <memory>
#include <span>
#include <string>

#include "device/work.h"

namespace margay::trace {

// An instruction that some lanes of a warp have completed.
struct Executed {
  u64 launch;
  Dim3 block;
  u32 warp;
  machine::Pc pc;
  machine::LaneMask here;
  machine::LaneMask lanes;  // Those whose guard held.

  struct Write {
    const ir::Register* name;
    std::array<u128, machine::kWarpSize> values;
  };
  std::span<const Write> writes;
  std::span<const machine::Access> accesses;
};

// Each appends one line.
class Format {
 public:
  virtual ~Format() = default;

  virtual void launch(std::string& out, const device::Launch& launch) = 0;
  virtual void copy(std::string& out, const device::Copy& copy, std::string_view api,
                    u64 stream) = 0;
  virtual void fill(std::string& out, const device::Fill& fill, std::string_view api,
                    u64 stream) = 0;
  virtual void instruction(std::string& out, const Executed& executed) = 0;
};

std::unique_ptr<Format> text_format();
std::unique_ptr<Format> json_lines_format();

inline std::string_view name_of(machine::AccessKind kind) {
  constexpr std::array kNames = {"read", "write", "atomic"};
  return kNames[static_cast<size_t>(kind)];
}

inline bool is_ptx(const machine::Code& code) {
  return code.program().module().isa == ir::Isa::Ptx;
}

}  // namespace margay::trace
