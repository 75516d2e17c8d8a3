#include "sass/registers.h"

#include <fmt/core.h>

#include <algorithm>

namespace margay::sass {
namespace {

constexpr u32 kMostGeneral = 255;
constexpr std::array<std::string_view, 4> kPrefixes{"R", "UR", "P", "UP"};

}  // namespace

Registers::Registers(ir::Builder& builder, u32 arch, u32 general, bool shared) : builder_(builder) {
  const std::array<u32, 4> sizes{std::min(general, kMostGeneral), arch >= 100 ? 80U : 63U,
                                 kPredicates, kPredicates};
  for (size_t file = 0; file < files_.size(); ++file) {
    files_[file].resize(sizes[file]);
    if (!shared && static_cast<File>(file) == File::Uniform) continue;
    for (std::optional<ir::Row>& slot : files_[file]) allocate(slot);
  }
  if (!shared) return;
  for (std::optional<ir::Row>& slot : hidden_) allocate(slot);
}

ir::Row Registers::allocate(std::optional<ir::Row>& slot) {
  if (!slot) slot = builder_.new_row();
  return *slot;
}

ir::Row Registers::row(RegisterName name, u32 after) {
  if (name.is_fixed()) return builder_.truth(name.is_predicate());
  const auto file = static_cast<size_t>(name.file);
  const u32 index = name.index + after;
  if (index >= files_[file].size()) {
    throw ir::NotModelled{
        fmt::format("{}{}, which the function does not have,", kPrefixes[file], index)};
  }
  return allocate(files_[file][index]);
}

void Registers::publish() {
  for (size_t file = 0; file < files_.size(); ++file) {
    const bool predicates = RegisterName{static_cast<File>(file)}.is_predicate();
    for (size_t index = 0; index < files_[file].size(); ++index) {
      if (!files_[file][index]) continue;
      builder_.body().registers.push_back({fmt::format("{}{}", kPrefixes[file], index),
                                           predicates ? ir::Type::Pred : ir::Type::U32,
                                           {*files_[file][index]}});
    }
  }
}

}  // namespace margay::sass
