#include "machine/program.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "support/error.h"

namespace margay::machine {
namespace {

// Function pointers lie above all memory, and differ between programs so that one carried into
// another module is caught.
constexpr u64 kCodeWindow = u64{1} << 48;
constexpr u64 kFunctionSpacing = 256;
constexpr u32 kDynamicSharedAlignment = 16;

u64 next_code_base() {
  static std::atomic<u64> programs = 0;
  return kCodeWindow + (programs++ << 32);
}

// Gathers what a kernel can reach.
class Linker {
 public:
  Linker(Program& program, Kernel& kernel)
      : program_(program), kernel_(kernel), seen_(program.module().variables.size()) {}

  void link(ir::FunctionId entry) {
    reach_function(entry);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is scanned.
    for (size_t next = 0; next < kernel_.functions.size(); ++next) {
      for (const ir::Instruction& instruction : kernel_.functions[next]->body().instructions) {
        for (const ir::Op& op : instruction.ops) scan(op);
      }
    }
  }

 private:
  void scan(const ir::Op& op) {
    if (const auto* use = std::get_if<ir::VariableAddress>(&op)) {
      if (!seen_[use->variable] &&
          program_.module().variables[use->variable].space == ir::Space::Shared) {
        kernel_.shared_variables.push_back(use->variable);
      }
      seen_[use->variable] = true;
    } else if (const auto* pointer = std::get_if<ir::FunctionAddress>(&op)) {
      if (!program_.module().functions[pointer->function].address_taken) {
        reach_function(pointer->function);
      }
    } else if (const auto* read = std::get_if<ir::ReadSpecial>(&op)) {
      kernel_.uses_reserved_shared |= read->special == ir::Special::ReservedShared;
    } else if (const auto* call = std::get_if<ir::Call>(&op)) {
      const auto* callee = std::get_if<ir::FunctionId>(&call->callee);
      callee ? reach_function(*callee) : reach_every_function();
    }
  }

  void reach_function(ir::FunctionId id) {
    if (kernel_.callees.empty()) kernel_.callees.resize(program_.module().functions.size());
    if (kernel_.callees[id] != nullptr) return;
    kernel_.functions.push_back(&program_.code(id));
    kernel_.callees[id] = kernel_.functions.back();
  }

  // Another kernel may have left a pointer to any function in memory.
  void reach_every_function() {
    if (std::exchange(calls_indirectly_, true)) return;
    const std::vector<ir::Function>& functions = program_.module().functions;
    for (ir::FunctionId id = 0; id < functions.size(); ++id) {
      if (!functions[id].is_kernel && functions[id].address_taken) reach_function(id);
    }
  }

  Program& program_;
  Kernel& kernel_;
  std::vector<bool> seen_;
  bool calls_indirectly_ = false;
};

void lay_out_shared_memory(const ir::Module& module, Kernel& kernel) {
  if (const std::optional<ir::SharedLayout>& fixed = kernel.function().shared) {
    kernel.static_shared_address = fixed->begin;
    kernel.static_shared_bytes = fixed->end - fixed->begin;
    kernel.dynamic_shared_address = fixed->end;
    return;
  }
  std::ranges::sort(kernel.shared_variables);
  u64 end = ir::kSharedBase;
  u32 dynamic_alignment = kDynamicSharedAlignment;
  for (const ir::VariableId id : kernel.shared_variables) {
    const ir::Variable& variable = module.variables[id];
    if (variable.dynamic) {
      dynamic_alignment = std::max(dynamic_alignment, variable.alignment);
    } else {
      kernel.addresses[id] = align_up(end, variable.alignment);
      end = kernel.addresses[id] + variable.size;
    }
  }
  if (align_up(end, dynamic_alignment) > std::numeric_limits<s32>::max()) {
    throw Error("{}: kernel {} declares {} bytes of shared memory, more than any device has",
                module.name, kernel.function().name, end - ir::kSharedBase);
  }
  kernel.static_shared_bytes = end - ir::kSharedBase;
  kernel.dynamic_shared_address = align_up(end, dynamic_alignment);
  for (const ir::VariableId id : kernel.shared_variables) {
    if (module.variables[id].dynamic) kernel.addresses[id] = kernel.dynamic_shared_address;
  }
}

Allocation::Kind kind_of(const ir::Variable& variable) {
  if (variable.managed) return Allocation::Kind::Managed;
  return variable.space == ir::Space::Constant ? Allocation::Kind::Constant
                                               : Allocation::Kind::Variable;
}

}  // namespace

Program::Program(std::shared_ptr<const ir::Module> module, Memory& memory)
    : module_(std::move(module)),
      memory_(memory),
      code_base_(next_code_base()),
      code_(module_->functions.size()) {
  for (ir::FunctionId id = 0; id < module_->functions.size(); ++id) {
    function_ids_.emplace(module_->functions[id].name, id);
  }
  for (const ir::Variable& variable : module_->variables) {
    const bool shared = variable.space == ir::Space::Shared;
    variables_.push_back(shared ? nullptr : place(variable));
    if (!shared && variables_.back() == nullptr) {
      throw Error("{}: no room for the {} bytes of variable {}", module_->name, variable.size,
                  variable.name);
    }
  }
  for (ir::VariableId id = 0; id < variables_.size(); ++id) {
    if (variables_[id] != nullptr) initialise(id);
  }
}

Program::~Program() {
  for (ir::VariableId id = 0; id < variables_.size(); ++id) {
    if (variables_[id] != nullptr && !module_->variables[id].part_of) memory_.free(*variables_[id]);
  }
}

const Allocation* Program::place(const ir::Variable& variable) {
  if (!variable.part_of) {
    return memory_.allocate(kind_of(variable), variable.size, {}, variable.name);
  }
  const Allocation& whole = *variables_[variable.part_of->whole];
  const u32 offset = variable.part_of->offset;
  return &parts_.emplace_back(Allocation{whole.address + offset, variable.size,
                                         whole.bytes + offset, whole.kind, variable.name});
}

void Program::initialise(ir::VariableId id) {
  const ir::Variable& variable = module_->variables[id];
  const auto put = [&](u64 offset, const void* bytes, u64 size) {
    if (!variables_[id]->contains(variables_[id]->address + offset, size)) {
      throw Error("{}: the initial value of {} is longer than its {} bytes", module_->name,
                  variable.name, variable.size);
    }
    std::copy_n(static_cast<const std::byte*>(bytes), size, variables_[id]->bytes + offset);
  };

  put(0, variable.initial.data(), variable.initial.size());
  for (const ir::Relocation& relocation : variable.relocations) {
    const bool is_function = relocation.target == ir::Relocation::Target::Function;
    if (!is_function && variables_[relocation.id] == nullptr) {
      throw Error("{}: {} is initialised with the address of shared variable {}", module_->name,
                  variable.name, module_->variables[relocation.id].name);
    }
    const u64 target = is_function ? address_of(relocation.id) : variables_[relocation.id]->address;
    const u64 bits = (target + relocation.addend) >> (8 * relocation.first_byte);
    put(relocation.offset, &bits, relocation.size);
  }
}

std::optional<ir::FunctionId> Program::find_function(std::string_view name) const {
  const auto found = function_ids_.find(name);
  return found == function_ids_.end() ? std::nullopt : std::optional(found->second);
}

const Allocation* Program::find_variable(std::string_view name) const {
  const auto found = std::ranges::find_if(
      variables_, [&](const Allocation* variable) { return variable && variable->name == name; });
  return found == variables_.end() ? nullptr : *found;
}

const Kernel& Program::kernel(ir::FunctionId id) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = kernels_.find(id); known != kernels_.end()) return known->second;

  Kernel kernel{.code = &code(id)};
  Linker(*this, kernel).link(id);
  for (const Allocation* variable : variables_) {
    kernel.addresses.push_back(variable ? variable->address : 0);
  }
  lay_out_shared_memory(*module_, kernel);
  for (const ir::Parameter& parameter : kernel.function().parameters) {
    kernel.parameter_bytes = std::max(kernel.parameter_bytes, parameter.offset + parameter.size);
  }
  // Machine code reads parameters up to 16 bytes at a time, whatever their size.
  if (module_->isa == ir::Isa::Sass) kernel.parameter_bytes = align_up(kernel.parameter_bytes, 16);
  for (const Code* function : kernel.functions) {
    kernel.local_bytes += align_up(function->body().local_bytes, function->body().local_alignment);
  }
  return kernels_.emplace(id, std::move(kernel)).first->second;
}

Code& Program::code(ir::FunctionId id) {
  const std::scoped_lock lock(mutex_);
  if (!code_[id]) code_[id] = std::make_unique<Code>(*this, id);
  return *code_[id];
}

u64 Program::address_of(ir::FunctionId id) const { return code_base_ + id * kFunctionSpacing; }

std::optional<ir::FunctionId> Program::function_at(u64 address) const {
  const u64 id = (address - code_base_) / kFunctionSpacing;
  if (id >= code_.size() || address != address_of(id)) return std::nullopt;
  return id;
}

}  // namespace margay::machine
