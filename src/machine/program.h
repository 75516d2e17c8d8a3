#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "machine/code.h"
#include "machine/memory.h"

namespace margay::machine {

// A kernel with everything that it can reach.
struct Kernel {
  const Code* code = nullptr;
  std::vector<Code*> functions;      // The kernel's own first.
  std::vector<const Code*> callees;  // The same by FunctionId; null for the rest.
  std::vector<u64> addresses;        // By VariableId, each in its own space.
  std::vector<ir::VariableId> shared_variables;
  u32 static_shared_address = ir::kSharedBase;
  u32 static_shared_bytes = 0;
  u32 dynamic_shared_address = 0;
  bool uses_reserved_shared = false;  // What lies below ir::kSharedBase.
  u32 parameter_bytes = 0;
  u32 local_bytes = 0;  // Enough for any chain of calls that does not recurse.

  const ir::Function& function() const { return code->function(); }
};

// A module loaded into memory. Safe on any thread.
class Program {
 public:
  // Allocates and initialises the module's variables; the destructor frees them.
  Program(std::shared_ptr<const ir::Module> module, Memory& memory);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const ir::Module& module() const { return *module_; }

  std::optional<ir::FunctionId> find_function(std::string_view name) const;
  const Allocation* find_variable(std::string_view name) const;
  const Allocation* variable(ir::VariableId id) const { return variables_[id]; }  // Null if shared.

  // Both lower on first use, and throw Error for malformed code.
  const Kernel& kernel(ir::FunctionId id);
  Code& code(ir::FunctionId id);

  // What device code sees as a function pointer.
  u64 address_of(ir::FunctionId id) const;
  std::optional<ir::FunctionId> function_at(u64 address) const;

 private:
  const Allocation* place(const ir::Variable& variable);
  void initialise(ir::VariableId id);

  std::shared_ptr<const ir::Module> module_;
  Memory& memory_;
  u64 code_base_;
  std::vector<const Allocation*> variables_;
  std::deque<Allocation>
      parts_;  // For variables that lie inside others; Memory does not have them.
  std::unordered_map<std::string_view, ir::FunctionId> function_ids_;

  std::recursive_mutex mutex_;
  std::vector<std::unique_ptr<Code>> code_;
  std::map<ir::FunctionId, Kernel> kernels_;
};

}  // namespace margay::machine
