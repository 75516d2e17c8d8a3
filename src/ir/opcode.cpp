#include "ir/opcode.h"

#include <algorithm>
#include <vector>

#include "ir/meanings.h"

namespace margay::ir {
namespace {

struct Index {
  Index() {
    define_meanings(*this);
    std::ranges::sort(meanings);
  }

  template <auto Function>
  void define(Meaning meaning) {
    meanings.push_back(meaning);
  }

  std::vector<Meaning> meanings;
};

}  // namespace

bool is_defined(Meaning meaning) {
  static const Index& index = *new Index;  // Kernels may be lowered from exit handlers.
  return std::ranges::binary_search(index.meanings, meaning);
}

}  // namespace margay::ir
