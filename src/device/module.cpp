#include "device/module.h"

#include "binary/host_symbols.h"
#include "device/code_choice.h"
#include "device/device.h"
#include "support/demangle.h"
#include "support/error.h"

namespace margay::device {

Module::Module(Device& device, const void* origin)
    : device_(device), origin_(origin), host_object_(binary::object_containing(origin)) {
  try {
    fatbin_ = binary::read_registered_fatbin(origin);
  } catch (const Error& error) {
    throw Error("{}: {}", host_object_, error.what());
  }
}

machine::Program& Module::program() {
  // A debugger asks while host threads are stopped, perhaps with the lock.
  if (loaded_) return *program_;

  const u32 arch = device_.description().arch;
  const std::scoped_lock lock(mutex_);
  if (!loaded_) {
    auto code = load_module(fatbin_, device_.options(), arch, host_object_);
    if (!code) {
      throw Refusal(Status::NoCodeForDevice, "{} has no code that an sm_{} device can run",
                    host_object_, arch);
    }
    program_ = std::make_unique<machine::Program>(std::move(code), device_.machine().memory);
    loaded_ = true;
    device_.tell(&Listener::module_loaded, *this);
  }
  return *program_;
}

Function& Module::function(const std::string& symbol) {
  machine::Program& loaded = program();
  const std::scoped_lock lock(mutex_);
  if (const auto known = functions_.find(symbol); known != functions_.end()) return known->second;

  const std::optional<ir::FunctionId> id = loaded.find_function(symbol);
  if (!id) {
    throw Refusal(Status::InvalidFunction, "{} has no device code for {}", loaded.module().name,
                  demangle(symbol));
  }
  Function function{*this, loaded.kernel(*id), demangle(symbol),
                    device_.kernel_filter().matches(symbol)};
  return functions_.emplace(symbol, std::move(function)).first->second;
}

const machine::Allocation& Module::variable(const std::string& symbol) {
  const machine::Allocation* variable = program().find_variable(symbol);
  if (!variable) {
    throw Refusal(Status::InvalidSymbol, "{} has no device variable {}", program().module().name,
                  demangle(symbol));
  }
  return *variable;
}

void Module::unload() {
  const std::scoped_lock lock(mutex_);
  if (!loaded_) return;
  device_.tell(&Listener::module_unloading, *this);
  loaded_ = false;
  functions_.clear();
  program_.reset();
}

}  // namespace margay::device
