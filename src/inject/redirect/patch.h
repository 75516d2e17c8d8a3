#pragma once

#include <string_view>

#include "inject/redirect/loaded_object.h"

namespace margay::inject {

// An object that defines both of these has a cudart inside it.
constexpr std::string_view kUsedForEveryFatbin = "__cudaUnregisterFatBinary";
constexpr std::string_view kOnlyInRealCudart = "cudaGetExportTable";  // Not in the emulator.

// Sends every entry point of the cudart inside `object` to the shim's function of the same name,
// by writing a jump over its first bytes. None of the object's code may have run yet.
void redirect_cudart(const LoadedObject& object, const LoadedObject& shim);

}  // namespace margay::inject
