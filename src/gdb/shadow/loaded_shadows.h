#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "gdb/shadow/shadow.h"
#include "machine/program.h"

namespace margay::gdb::shadow {

// A function of a running program, joined to its part of the shadow.
struct ShadowedCode {
  ShadowedCode(const machine::Code& code, const Shadow& shadow);

  u64 address_of(u32 instruction) const { return address + u64{instruction} * kInstructionBytes; }
  const ir::Register* find(RegisterName name) const;

  const FunctionRecord& record;
  u64 address;
  std::span<const Home> homes;
  std::span<const Save> saves;
  std::unordered_map<RegisterName, const ir::Register*> registers;
};

// The programs that gdb has been told of.
class LoadedShadows {
 public:
  struct Entry {
    machine::Program& program;
    Shadow shadow;
    mutable std::vector<std::unique_ptr<ShadowedCode>> code;  // Each is made when first needed.
  };

  const Entry& add(machine::Program& program);
  void remove(const machine::Program& program);

  const std::vector<std::unique_ptr<Entry>>& entries() const { return entries_; }

  // Both throw Error if the program has not been added.
  const Entry& of(const machine::Program& program) const;
  const ShadowedCode& of(const machine::Code& code) const;

 private:
  const Entry* find(const machine::Program& program) const;

  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace margay::gdb::shadow
