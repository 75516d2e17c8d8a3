#pragma once

#include <algorithm>

#include "ir/op.h"

namespace margay::ir {

// Calls `take` with each row that an operation writes, and with kZero for those not wanted.
template <class Take>
void for_each_result(const Op& op, Take take) {
  const auto take_value = [&](Value value) {
    take(value.low);
    take(value.high);
  };
  std::visit(
      [&](const auto& kind) {
        if constexpr (requires { kind.result; }) take_value(kind.result);
        if constexpr (requires { kind.results; }) std::ranges::for_each(kind.results, take_value);
      },
      op);
}

}  // namespace margay::ir
