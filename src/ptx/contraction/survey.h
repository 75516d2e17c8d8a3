#pragma once

#include <vector>

#include "ir/body.h"

namespace margay::ptx {

// What a whole function does with a row.
struct Usage {
  u32 writes = 0;
  bool read_first = false;      // Before any write, in the order of the text.
  bool crosses_blocks = false;  // Some block reads it without having written it.
  bool fixed = false;           // Its one write is of a constant, or from constant memory.
  ir::Row constant;             // That constant, if it is one.
};

// A function as ptxas sees it when it fuses.
struct Survey {
  explicit Survey(const ir::Body& body);

  std::vector<bool> starts_block;  // By instruction, and for the end.
  std::vector<Usage> rows;
};

}  // namespace margay::ptx
