#pragma once

#include <span>
#include <string_view>

#include "ir/body.h"

namespace margay::sass {

class Module;

// `listing` has the text of each of the function's instructions.
ir::Body lower_code(const Module& module, ir::FunctionId function,
                    std::span<const std::string_view> listing);

// A stand-in for a function that the driver supplies: one instruction that does its work.
ir::Body lower_external(const Module& module, ir::FunctionId function);

}  // namespace margay::sass
