#pragma once

#include <memory>
#include <set>
#include <span>
#include <string_view>

#include "gdb/shadow/die_reader.h"
#include "gdb/shadow/outline.h"
#include "gdb/shadow/tables.h"

namespace margay::gdb::shadow {

// DWARF puts variables in PTX's registers, even in a cubin.
struct PtxRegister {
  std::vector<u32> writers;  // Instructions, in order.
  std::vector<Home> homes;
};

// How a function's DWARF addresses memory.
struct FrameLayout {
  u32 parameter_base = 0;  // What its addresses of kernel parameters count from.
  u32 frame_base = 0;      // DW_OP_fbreg's origin, from FrameHeader::local_memory.
  Span valid;              // Where that pointer is the function's own.
};

// How to find a caller's registers, where calls share them.
struct Unwinding {
  std::vector<Save> saves;
  RegisterSet preserved;
};

// All that the translation needs to know of PTX or of cubins.
class Source {
 public:
  virtual ~Source() = default;

  // The bytes that the module was made from.
  virtual std::vector<std::string_view> contents() const = 0;

  // It need have operations only if the module was built with -G.
  virtual ir::Body body(ir::FunctionId function) const = 0;

  // A reference to code becomes its address; one to a variable, its cell; one to a function's
  // local memory or a kernel's parameter, that offset in the space's window; any other, kUnknown.
  static constexpr u64 kUnknown = start_of(Region::NoRegisters);
  virtual std::vector<DebugSections> debug_sections(ModuleNumber number,
                                                    std::span<const Outline> functions) const = 0;

  virtual std::set<RegisterName> register_names(std::span<const Outline> functions) const = 0;
  virtual PtxRegister ptx_register(const Outline& function, RegisterName name) const = 0;
  virtual FrameLayout frame_layout(const Outline& function) const = 0;
  virtual Unwinding unwinding(ir::FunctionId function) const = 0;
};

// The module must outlive its source.
std::unique_ptr<Source> ptx_source(const ir::Module& module);
std::unique_ptr<Source> cubin_source(const ir::Module& module);

}  // namespace margay::gdb::shadow
