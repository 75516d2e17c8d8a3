#pragma once

#include <unordered_map>

#include "ir/body.h"

namespace margay::ir {

// Helps a front end to fill in a body.
class Builder {
 public:
  Body& body() { return body_; }

  Row constant(u32 bits);
  Row new_row() { return {Row::Bank::Registers, body_.rows++}; }

  // Adds to the latest instruction.
  void emit(Op op) { body_.instructions.back().ops.push_back(std::move(op)); }

 private:
  Body body_;
  std::unordered_map<u32, u32> constants_{{0, 0}};
};

}  // namespace margay::ir
