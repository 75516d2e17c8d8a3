#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gdb/shadow/address_map.h"

namespace margay::gdb::shadow {

// A register's name as a number, which means the same in every function and module. Only the
// names that NVIDIA's compilers give have one. PTX's %r8 and SASS's R8 share theirs.
enum class RegisterName : u32 {};

std::optional<RegisterName> parse_register_name(std::string_view name);
std::optional<RegisterName> register_named(std::string_view family, u32 number);

// The R registers' names are their numbers.
inline constexpr RegisterName kStackPointer{1};

// SASS returns up to this much in the registers from R4 on. Anything larger goes through a pointer
// that is not kept.
inline constexpr u32 kFirstResultRegister = 4;
inline constexpr u32 kMostResultBytes = 48;

// The variable that shows a register in gdb.
struct RegisterVariable {
  std::string name;  // "$RD3"
  std::string_view type;
  u32 bytes;
  bool is_float;
};
RegisterVariable variable_for(RegisterName name);

// Each register has a cell, at a fixed distance from the rsp of its call.
inline constexpr u32 kRegisterCellBytes = 8;

constexpr u64 distance_from_frame(RegisterName name) {
  return start_of(Region::Registers) - start_of(Region::Frames) +
         static_cast<u32>(name) * kRegisterCellBytes;
}
constexpr RegisterName register_at(u64 address) {
  return RegisterName{static_cast<u32>(address % kFrameBytes / kRegisterCellBytes)};
}

}  // namespace margay::gdb::shadow
