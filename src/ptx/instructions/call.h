#pragma once

#include "ptx/instructions/context.h"

namespace margay::ptx {

void call(Context& c);

// A call to a function with no body: a Service if the device's runtime has it, else Unsupported.
ir::Op call_undefined(std::string_view name, std::span<const Row> results,
                      std::span<const Row> arguments);

}  // namespace margay::ptx
