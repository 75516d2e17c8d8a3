#include "api/runtime/registry.h"

#include "api/runtime/call.h"
#include "api/startup.h"

namespace margay::api::runtime {

void Registry::add_kernel(const void* stub, Symbol symbol) {
  const std::scoped_lock lock(mutex_);
  kernels_.emplace(stub, std::move(symbol));  // A template has one stub for all its copies.
}

void Registry::add_variable(const void* twin, Symbol symbol) {
  const std::scoped_lock lock(mutex_);
  variables_.emplace(twin, std::move(symbol));
}

void Registry::add_managed_variable(void** pointer, Symbol symbol) {
  const std::scoped_lock lock(mutex_);
  managed_.push_back({pointer, std::move(symbol)});
}

void Registry::remove(const device::Module& module) {
  const std::scoped_lock lock(mutex_);
  const auto is_its = [&](const auto& entry) { return entry.second.module == &module; };
  std::erase_if(kernels_, is_its);
  std::erase_if(variables_, is_its);
  std::erase_if(managed_, [&](const Managed& entry) { return entry.symbol.module == &module; });
}

std::optional<Symbol> Registry::find(const Symbols& symbols, const void* address) const {
  const std::scoped_lock lock(mutex_);
  const auto found = symbols.find(address);
  return found == symbols.end() ? std::nullopt : std::optional(found->second);
}

void Registry::bind_managed_variables(const device::Module& module) {
  const std::scoped_lock lock(mutex_);
  for (Managed& managed : managed_) {
    if (managed.symbol.module == &module) bind(managed);
  }
}

void Registry::rebind_managed_variables() {
  const std::scoped_lock lock(mutex_);
  for (Managed& managed : managed_) {
    if (managed.bound_to) bind(managed);
  }
}

void Registry::bind(Managed& managed) {
  variables_.erase(managed.bound_to);
  managed.bound_to = pointer_to(managed.symbol.module->variable(managed.symbol.name).address);
  *managed.pointer = managed.bound_to;
  variables_.insert_or_assign(managed.bound_to, managed.symbol);
}

// ---- What nvcc's start-up code calls. Trailing arguments that say nothing new are left off. ----

using device::Module;

Module* register_fatbin(const void* wrapper) MARGAY_EXPORT_AS("__cudaRegisterFatBinary");
Module* register_fatbin(const void* wrapper) {
  Module* module = nullptr;
  serve([&](Call& call) { module = &call.device.add_module(wrapper); }, Needs::Nothing);
  return module;
}

// A module is loaded when it is first used, so there is nothing to finish.
void finish_fatbin() MARGAY_EXPORT_AS("__cudaRegisterFatBinaryEnd");
void finish_fatbin() {}

void unregister_fatbin(Module* module) MARGAY_EXPORT_AS("__cudaUnregisterFatBinary");
void unregister_fatbin(Module* module) {
  if (was_forked_in_use()) return;
  the_runtime().registry.remove(*module);
  the_device().remove_module(*module);
}

void register_kernel(Module* module, const void* stub, const char* /*unused*/, const char* name)
    MARGAY_EXPORT_AS("__cudaRegisterFunction");
void register_kernel(Module* module, const void* stub, const char* /*unused*/, const char* name) {
  the_runtime().registry.add_kernel(stub, {module, name});
}

void register_variable(Module* module, const void* twin, const char* /*unused*/, const char* name)
    MARGAY_EXPORT_AS("__cudaRegisterVar");
void register_variable(Module* module, const void* twin, const char* /*unused*/, const char* name) {
  the_runtime().registry.add_variable(twin, {module, name});
}

void register_managed(Module* module, void** pointer, const char* /*unused*/, const char* name)
    MARGAY_EXPORT_AS("__cudaRegisterManagedVar");
void register_managed(Module* module, void** pointer, const char* /*unused*/, const char* name) {
  the_runtime().registry.add_managed_variable(pointer, {module, name});
}

// Called before the host first uses a __managed__ variable.
char initialise_module(Module* module) MARGAY_EXPORT_AS("__cudaInitModule");
char initialise_module(Module* module) {
  return answer([&](Call& call) { call.runtime.registry.bind_managed_variables(*module); },
                "the use of a __managed__ variable") == cudaSuccess;
}

}  // namespace margay::api::runtime
