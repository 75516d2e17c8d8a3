#pragma once

#include <string_view>

#include "gdb/condition/scope.h"

namespace margay::gdb::condition {

// Compiles a C expression without side effects, calls or `?:`. Throws as Scope does.
Code compile(std::string_view condition, const Scope& scope);

}  // namespace margay::gdb::condition
