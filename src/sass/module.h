#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"
#include "sass/cubin.h"
#include "sass/disassembler.h"
#include "sass/line_table.h"

namespace margay::sass {

// A cubin as a module. Safe on any thread.
//
// Every function symbol is an ir::Function, so a kernel's private copies of its subroutines are
// too, and several may have one name. Instruction n of a body is at byte 16 n of its Placement.
//
// CALL is an ir::Call and RET an ir::Return, so Warp::frames has each caller's pc. As on hardware,
// all of a thread's frames share one set of registers and one stack (Body::shares_frame): what a
// caller had in R1 or in a callee-saved register is wherever .debug_frame says it is.
class Module final : public ir::Module {
 public:
  // Decodes nothing. Throws Error if the cubin is malformed.
  Module(std::vector<u8> cubin, std::string module_name);

  // Also throws Error if nvdisasm is missing or fails.
  ir::Body lower(ir::FunctionId function) const override;

  const Cubin& cubin() const { return cubin_; }

  // What lower() puts in Body::locations, at no cost in decoding.
  Lines lines(ir::FunctionId function) const;

 private:
  const std::string& listing_of(const CodeSection& section) const;
  bool has_listing(const CodeSection& section) const;
  void decode(std::span<const CodeSection* const> batch) const;
  std::vector<const CodeSection*> batch_for(const CodeSection& section) const;

  Cubin cubin_;

  mutable std::mutex mutex_;
  mutable std::optional<Disassembler> disassembler_;
  mutable std::map<u32, std::string> listings_;  // These two are by ELF index.
  mutable std::map<u32, std::string> failures_;
  mutable std::optional<LineTable> line_table_;
};

}  // namespace margay::sass
