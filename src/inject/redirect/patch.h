#pragma once

#include "inject/redirect/loaded_object.h"

namespace margay::inject {

// Sends every entry point of the cudart inside `object` to the shim's function of the same name,
// by writing a jump over its first bytes. None of the object's code may have run yet.
void redirect_cudart(const LoadedObject& object, const LoadedObject& shim);

}  // namespace margay::inject
