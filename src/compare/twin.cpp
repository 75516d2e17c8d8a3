#include "compare/twin.h"

#include <algorithm>

#include "device/code_choice.h"
#include "support/error.h"

namespace margay::compare {
namespace {

std::shared_ptr<const ir::Module> load_ptx(device::Device& device, const device::Module& module) {
  Options options = device.options();
  options.isa = Isa::Ptx;
  return device::load_module(module.fatbin(), options, device.description().arch,
                             module.host_object());
}

// A table of functions means something only to the code that it came with.
bool points_to_code(const ir::Variable& variable) {
  return std::ranges::count(variable.relocations, ir::Relocation::Target::Function,
                            &ir::Relocation::target) != 0;
}

bool uses_heap(const ir::Op& op) {
  const auto* service = std::get_if<ir::Service>(&op);
  return service &&
         (service->kind == ir::Service::Kind::Malloc || service->kind == ir::Service::Kind::Free);
}

ir::Row add_constant(ir::Body& body, u32 bits) {
  body.constants.push_back(bits);
  return {ir::Row::Bank::Constants, static_cast<u32>(body.constants.size() - 1)};
}

}  // namespace

bool has_op(const machine::Kernel& kernel, bool (*is_wanted)(const ir::Op&)) {
  for (const machine::Code* code : kernel.functions) {
    for (const ir::Instruction& instruction : code->body().instructions) {
      if (std::ranges::any_of(instruction.ops, is_wanted)) return true;
    }
  }
  return false;
}

// A module whose code takes another program's variables for its own.
class Twin::SharingModule final : public ir::Module {
 public:
  SharingModule(std::shared_ptr<const ir::Module> module, const machine::Program& owner)
      : ir::Module(*module), module_(std::move(module)) {
    for (const ir::Variable& variable : variables) {
      const bool shares = variable.space != ir::Space::Shared && !points_to_code(variable);
      const machine::Allocation* theirs = shares ? owner.find_variable(variable.name) : nullptr;
      shared_addresses_.push_back(theirs ? theirs->address : 0);
    }
  }

  ir::Body lower(ir::FunctionId function) const override {
    ir::Body body = module_->lower(function);
    for (ir::Instruction& instruction : body.instructions) {
      for (ir::Op& op : instruction.ops) {
        const auto* use = std::get_if<ir::VariableAddress>(&op);
        const u64 address = use ? shared_addresses_[use->variable] : 0;
        if (address == 0) continue;
        op = ir::Compute{{ir::Opcode::Move, ir::Type::U64},
                         {use->result},
                         {{add_constant(body, address), add_constant(body, address >> 32)}}};
      }
    }
    return body;
  }

 private:
  std::shared_ptr<const ir::Module> module_;
  std::vector<u64> shared_addresses_;  // By VariableId; zero for those that are not shared.
};

Twin::Twin(device::Device& device, device::Module& module)
    : module_(std::make_shared<SharingModule>(load_ptx(device, module), module.program())),
      program_(module_, device.machine().memory) {}

machine::Launch Twin::mirror(const machine::Launch& launch) {
  const ir::Function& original = launch.kernel->function();
  const std::optional<ir::FunctionId> id = program_.find_function(original.name);
  if (!id) throw Error("the PTX has no such kernel");

  machine::Launch mirrored = launch;
  mirrored.kernel = &program_.kernel(*id);
  if (has_op(*mirrored.kernel, uses_heap)) {
    throw Error("it calls malloc or free, which cannot be undone for a second run");
  }

  const std::vector<ir::Parameter>& parameters = mirrored.kernel->function().parameters;
  if (!std::ranges::equal(parameters, original.parameters, {}, &ir::Parameter::size,
                          &ir::Parameter::size)) {
    throw Error("its parameters differ between the two");
  }
  mirrored.parameters.assign(mirrored.kernel->parameter_bytes, std::byte{});
  for (size_t i = 0; i < parameters.size(); ++i) {
    std::copy_n(&launch.parameters[original.parameters[i].offset], parameters[i].size,
                &mirrored.parameters[parameters[i].offset]);
  }
  return mirrored;
}

bool Twin::is_own_address(u64 value) const {
  if (ir::space_of(value) != ir::Space::Global || program_.function_at(value)) return true;
  for (ir::VariableId id = 0; id < module_->variables.size(); ++id) {
    const machine::Allocation* variable = program_.variable(id);
    if (variable && variable->contains(value, 0)) return true;
  }
  return false;
}

}  // namespace margay::compare
