#pragma once

#include "ptx/unit.h"

namespace margay::ptx {

ir::Body lower_function(const LinkedModule& module, ir::FunctionId id);

std::map<std::string, u32> labels_of(const LinkedModule& module, ir::FunctionId id);

}  // namespace margay::ptx
