#include "gdb/shadow/types.h"

#include <unordered_map>

namespace margay::gdb::shadow {
namespace {

// gdb has arithmetic for two of the formats that CUDA wraps in classes, and knows them by name.
std::string_view float_behind(const Die& type) {
  const u64* bytes = type.find<u64>(DW_AT_byte_size);
  if (!is_class(&type) || !bytes || *bytes != 2 || type.parent->parent) return {};
  if (type.name() == "__half") return "_Float16";
  if (type.name() == "__nv_bfloat16") return "__bf16";
  return {};
}

bool is_void(const Die& type) {
  return type.tag == DW_TAG_unspecified_type && type.name() == "void";
}

}  // namespace

Die& add_base_type(Die& unit, DieTree& tree, std::string_view name, u64 bytes, u64 encoding) {
  return tree.add(
      &unit, DW_TAG_base_type,
      {{DW_AT_name, std::string(name)}, {DW_AT_byte_size, bytes}, {DW_AT_encoding, encoding}});
}

void adapt_types(Die& unit, DieTree& tree) {
  const std::vector<Die*> dies = unit.subtree();
  std::unordered_map<const Die*, Die*> floats;
  for (Die* die : dies) {
    // `finish` then finds any class through rax, and not spread over x86 registers by member type.
    if (is_class(die)) die->set(DW_AT_calling_convention, u64{DW_CC_pass_by_reference});

    // An array of unknown size, such as dynamic shared memory.
    const u64* count = die->find<u64>(DW_AT_count);
    if (count && *count == 0) die->erase(DW_AT_count);

    if (const std::string_view name = float_behind(*die); !name.empty()) {
      floats[die] = &tree.add(&unit, DW_TAG_typedef,
                              {{DW_AT_name, std::string(die->name())},
                               {DW_AT_type, &add_base_type(unit, tree, name, 2, DW_ATE_float)}});
    }
  }
  for (Die* die : dies) {
    Die* const* type = die->find<Die*>(DW_AT_type);
    if (!type || die->tag == DW_TAG_inheritance) continue;
    if (is_void(**type)) {
      die->erase(DW_AT_type);
    } else if (const auto number = floats.find(*type); number != floats.end()) {
      die->set(DW_AT_type, number->second);
    }
  }
}

}  // namespace margay::gdb::shadow
