#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/body.h"
#include "support/dim3.h"

namespace margay::ir {

enum class Isa : u8 { Ptx, Sass };

// Part of a variable's initial value that is an address: `size` bytes of it, from `first_byte`.
struct Relocation {
  enum class Target : u8 { Variable, Function };
  u64 offset;
  Target target;
  u32 id;
  s64 addend = 0;
  u8 first_byte = 0;
  u8 size = 8;
};

struct Variable {
  std::string name;
  Space space;  // Global, Constant or Shared.
  u64 size = 0;
  u32 alignment = 1;
  bool managed = false;
  bool dynamic = false;            // Shared, and sized by the launch.
  std::vector<std::byte> initial;  // The rest is zero.
  std::vector<Relocation> relocations;

  // Only a name for some of an earlier variable's bytes.
  struct Part {
    VariableId whole;
    u32 offset;
  };
  std::optional<Part> part_of;
};

// The addresses of a kernel's static shared memory. Dynamic shared memory follows.
struct SharedLayout {
  u32 begin = kSharedBase;
  u32 end = kSharedBase;
};

struct Parameter {
  std::string name;
  u32 offset;  // In the Parameter space.
  u32 size;
};

// What is known of a function without lowering it.
struct Function {
  std::string name;
  bool is_kernel = false;
  bool address_taken = true;  // False if no pointer to it can be in memory.

  std::vector<Parameter> parameters;  // These and the rest: kernels only.
  std::optional<u32> max_threads;
  std::optional<Dim3> required_block;
  std::optional<Dim3> required_cluster;
  std::optional<u32> registers;        // Hardware registers for each thread, where the code says.
  std::optional<SharedLayout> shared;  // Where the code has fixed it.
};

// A unit of device code, in either instruction set. Functions are lowered when first needed.
class Module {
 public:
  virtual ~Module() = default;

  // Throws Error if the code is malformed. What is only not modelled becomes Unsupported.
  virtual Body lower(FunctionId function) const = 0;

  std::string name;  // For messages.
  Isa isa = Isa::Ptx;
  u32 arch = 0;         // 90 for sm_90.
  u32 source_arch = 0;  // What the source was compiled for: 75 for compute_75.
  bool debug = false;   // Built with -G.
  std::vector<Function> functions;
  std::vector<Variable> variables;
};

}  // namespace margay::ir
