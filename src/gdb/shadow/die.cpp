#include "gdb/shadow/die.h"

#include <algorithm>
#include <unordered_set>

#include "support/error.h"

namespace margay::gdb::shadow {
namespace {

bool is_alias(u32 tag) {
  return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
         tag == DW_TAG_restrict_type;
}

bool is_alias_or_pointer(u32 tag) {
  return is_alias(tag) || tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
         tag == DW_TAG_rvalue_reference_type;
}

Die* look_through(Die* type, bool (*is_transparent)(u32 tag)) {
  constexpr u32 kLongestChain = 1000;
  for (u32 links = 0; type && is_transparent(type->tag); type = type->type()) {
    if (++links > kLongestChain) throw Error("the type '{}' is defined by itself", type->name());
  }
  return type;
}

}  // namespace

const Die::Value* Die::value_of(u32 name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &found->value;
}

void Die::set(u32 name, Value value) {
  erase(name);
  attributes.push_back({name, std::move(value)});
}

void Die::erase(u32 name) {
  std::erase_if(attributes, [&](const Attribute& attribute) { return attribute.name == name; });
}

std::string_view Die::name() const {
  const auto* text = find<std::string>(DW_AT_name);
  return text ? *text : std::string_view();
}

Die* Die::type() const {
  Die* const* origin = find<Die*>(DW_AT_abstract_origin);
  Die* const* type = (origin ? *origin : this)->find<Die*>(DW_AT_type);
  return type ? *type : nullptr;
}

std::vector<Die*> Die::subtree() {
  std::vector<Die*> dies{this};
  for (size_t next = 0; next < dies.size(); ++next) {
    const std::vector<Die*>& below = dies[next]->children;
    dies.insert(dies.end(), below.begin(), below.end());
  }
  return dies;
}

Die& DieTree::add(Die* parent, u32 tag, std::vector<Die::Attribute> attributes) {
  dies_.push_back({tag, parent, std::move(attributes)});
  if (parent) parent->children.push_back(&dies_.back());
  return dies_.back();
}

void DieTree::move(const std::vector<Move>& moves) {
  std::unordered_set<Die*> old_parents;
  for (const auto& [die, parent] : moves) {
    if (die->parent == parent) continue;
    old_parents.insert(die->parent);
    die->parent = parent;
    parent->children.push_back(die);
  }
  for (Die* old : old_parents) {
    std::erase_if(old->children, [&](const Die* child) { return child->parent != old; });
  }
}

bool is_class(const Die* type) {
  return type && (type->tag == DW_TAG_structure_type || type->tag == DW_TAG_class_type ||
                  type->tag == DW_TAG_union_type);
}

std::vector<Die*> parameters_of(const Die& function) {
  std::vector<Die*> parameters = function.children;
  std::erase_if(parameters, [](const Die* die) { return die->tag != DW_TAG_formal_parameter; });
  return parameters;
}

Die* plain_type(Die* type) { return look_through(type, is_alias); }
Die* pointed_type(Die* type) { return look_through(type, is_alias_or_pointer); }

u64 size_of(Die* type) {
  const Die* plain = plain_type(type);
  const u64* size = plain ? plain->find<u64>(DW_AT_byte_size) : nullptr;
  return size ? *size : sizeof(u64);
}

}  // namespace margay::gdb::shadow
