#pragma once

#include <vector>

#include "ir/op.h"

namespace margay::ir {

// The register rows that an operation names.
struct RowsUsed {
  std::vector<Row> read;
  std::vector<Row> written;
};

RowsUsed rows_used(const Op& op);

}  // namespace margay::ir
