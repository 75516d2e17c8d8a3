#pragma once

#include <string_view>

#include "support/integers.h"

namespace margay::ir {

// Global and Constant addresses are 64 bits wide and equal to their generic form. The other three
// are 32-bit offsets, whose generic form has the space's window as its high word.
enum class Space : u8 {
  Generic,
  Global,
  Constant,
  Shared,
  Local,
  Parameter,  // The launch's parameter buffer.
};

// The windows lie where Linux maps nothing unasked, so that no host pointer looks like one.
inline constexpr u32 kSharedWindow = 0x1f10;
inline constexpr u32 kLocalWindow = 0x1f20;
inline constexpr u32 kParameterWindow = 0x1f30;

// As on hardware, the first kilobyte of a block's shared memory is not the program's.
inline constexpr u32 kSharedBase = 0x400;

// The high word of the space's generic addresses; zero if it has no window.
constexpr u32 window_of(Space space) {
  switch (space) {
    case Space::Shared: return kSharedWindow;
    case Space::Local: return kLocalWindow;
    case Space::Parameter: return kParameterWindow;
    default: return 0;
  }
}

// The space whose window holds a generic address, or else Global.
constexpr Space space_of(u64 generic_address) {
  switch (generic_address >> 32) {
    case kSharedWindow: return Space::Shared;
    case kLocalWindow: return Space::Local;
    case kParameterWindow: return Space::Parameter;
    default: return Space::Global;
  }
}

constexpr std::string_view name_of(Space space) {
  switch (space) {
    case Space::Generic: return "generic";
    case Space::Global: return "global";
    case Space::Constant: return "constant";
    case Space::Shared: return "shared";
    case Space::Local: return "local";
    case Space::Parameter: return "parameter";
  }
  return {};
}

}  // namespace margay::ir
