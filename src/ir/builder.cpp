#include "ir/builder.h"

namespace margay::ir {

Row Builder::constant(u32 bits) {
  const auto [entry, added] = constants_.try_emplace(bits, body_.constants.size());
  if (added) body_.constants.push_back(bits);
  return {Row::Bank::Constants, entry->second};
}

}  // namespace margay::ir
