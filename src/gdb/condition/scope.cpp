#include "gdb/condition/scope.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include <span>

#include "gdb/remote/packets.h"
#include "support/error.h"

namespace margay::gdb::condition {
namespace {

std::optional<u64> number_in(Dwarf_Die die, u32 name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value) != 0) return {};
  return value;
}

std::optional<Dwarf_Die> referred_to(Dwarf_Die die, u32 name) {
  Dwarf_Attribute attribute;
  if (!dwarf_formref_die(dwarf_attr_integrate(&die, name, &attribute), &die)) return {};
  return die;
}

// Without typedefs and qualifiers.
Dwarf_Die type_entry_of(Dwarf_Die die) {
  std::optional<Dwarf_Die> type = referred_to(die, DW_AT_type);
  if (!type || dwarf_peel_type(&*type, &*type) != 0) throw Error("it uses a value with no type");
  return *type;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  for (bool more = dwarf_child(&die, &die) == 0; more; more = dwarf_siblingof(&die, &die) == 0) {
    children.push_back(die);
  }
  return children;
}

bool is_named(Dwarf_Die die, std::string_view name) {
  const char* own = dwarf_diename(&die);
  return own && own == name;
}

Type describe(Dwarf_Die die, u32 dimension = 0) {
  using enum Type::Kind;
  Type type{.size = number_in(die, DW_AT_byte_size).value_or(8), .entry = dwarf_dieoffset(&die)};
  switch (dwarf_tag(&die)) {
    case DW_TAG_base_type: {
      const auto encoding = number_in(die, DW_AT_encoding);
      type.kind = encoding == DW_ATE_float ? Real : Integer;
      type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
      return type;
    }
    case DW_TAG_pointer_type: return {Pointer, 8, false, type.entry};
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: return {Record, type.size, false, type.entry};
    case DW_TAG_array_type: {
      const std::vector<Dwarf_Die> ranges = children_of(die);
      const Type element = describe(type_entry_of(die));
      if (dimension > 0 && dimension >= ranges.size()) return element;
      u64 size = element.size;
      for (const Dwarf_Die& range : std::span(ranges).subspan(dimension)) {
        size *= number_in(range, DW_AT_count)
                    .value_or(number_in(range, DW_AT_upper_bound).value_or(-1) + 1);
      }
      return {Array, size, false, type.entry, dimension};
    }
    default: throw Error("it uses a type that margay does not compute with");
  }
}

// A variable or member, once the code has found it.
Operand operand_of(Dwarf_Die die, Code code, bool is_in_memory) {
  Dwarf_Die type = type_entry_of(die);
  const int tag = dwarf_tag(&type);
  if (tag != DW_TAG_reference_type && tag != DW_TAG_rvalue_reference_type) {
    return {std::move(code), describe(type), is_in_memory};
  }
  if (is_in_memory) code.push_back({Op::Load64});
  return {std::move(code), describe(type_entry_of(type)), true};
}

void add_offset(Code& code, u64 offset) {
  code.insert(code.end(), {{Op::Constant64, offset}, {Op::Add}});
}

Operand locate(Dwarf_Die variable, u64 address) {
  Dwarf_Attribute location;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocation_addr(dwarf_attr_integrate(&variable, DW_AT_location, &location), address,
                             &operations, &count, 1) != 1) {
    throw Error("{} has no value there", dwarf_diename(&variable));
  }

  Code code;
  bool is_in_memory = true;
  for (const Dwarf_Op& operation : std::span(operations, count)) {
    switch (operation.atom) {
      case DW_OP_addr:
      case DW_OP_consts:
      case DW_OP_constu: code.push_back({Op::Constant64, operation.number}); break;
      case DW_OP_breg7: code.push_back({Op::Register, kRsp}); [[fallthrough]];
      case DW_OP_plus_uconst: add_offset(code, operation.number); break;
      case DW_OP_plus: code.push_back({Op::Add}); break;
      case DW_OP_deref: code.push_back({Op::Load64}); break;
      case DW_OP_stack_value: is_in_memory = false; break;
      default: throw Error("margay cannot tell where {} is", dwarf_diename(&variable));
    }
  }
  Operand operand = operand_of(variable, std::move(code), is_in_memory);
  if (!operand.is_in_memory && operand.type.kind != Type::Kind::Integer) {
    throw Error("{} is not kept anywhere", dwarf_diename(&variable));
  }
  return operand;
}

// DWARF 2 writes the offset as an expression, which libdw makes of the later form too.
u64 offset_of(Dwarf_Die member) {
  Dwarf_Attribute location;
  if (!dwarf_attr(&member, DW_AT_data_member_location, &location)) return 0;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocation(&location, &operations, &count) != 0 || count != 1) {
    throw Error("it uses a virtual base class");
  }
  return operations->number;
}

// Bases and anonymous members come after the record's own.
std::optional<Operand> find_member(Dwarf_Die record, const std::string& name, const Code& code) {
  const auto at = [&](Dwarf_Die member) {
    Code moved = code;
    add_offset(moved, offset_of(member));
    return moved;
  };
  std::vector<Dwarf_Die> children = children_of(record);
  for (Dwarf_Die& child : children) {
    if (!is_named(child, name)) continue;
    if (dwarf_tag(&child) != DW_TAG_member || dwarf_hasattr(&child, DW_AT_bit_size) ||
        dwarf_hasattr(&child, DW_AT_declaration)) {
      throw Error("{} is not a plain member", name);
    }
    return operand_of(child, at(child), true);
  }
  for (Dwarf_Die& child : children) {
    const int tag = dwarf_tag(&child);
    if (tag != DW_TAG_inheritance && (tag != DW_TAG_member || dwarf_diename(&child))) continue;
    if (auto found = find_member(type_entry_of(child), name, at(child))) return found;
  }
  return std::nullopt;
}

std::optional<Dwarf_Die> find_variable(Dwarf_Die scope, std::string_view name) {
  for (Dwarf_Die child : children_of(scope)) {
    const int tag = dwarf_tag(&child);
    if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) && is_named(child, name)) {
      return child;
    }
  }
  return std::nullopt;
}

// The blocks around an address, innermost first and out to its function.
void find_blocks(Dwarf_Die scope, u64 address, std::vector<Dwarf_Die>& blocks) {
  for (Dwarf_Die child : children_of(scope)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_namespace) find_blocks(child, address, blocks);
    if (dwarf_haspc(&child, address) != 1) continue;
    if (tag != DW_TAG_lexical_block) blocks.clear();
    blocks.insert(blocks.begin(), child);
    find_blocks(child, address, blocks);
  }
}

}  // namespace

struct Scope::File {
  explicit File(const std::string& path)
      : fd(open(path.c_str(), O_RDONLY | O_CLOEXEC)), dwarf(dwarf_begin(fd, DWARF_C_READ)) {}
  ~File() {
    dwarf_end(dwarf);
    close(fd);
  }

  Dwarf_Die entry(u64 offset) const {
    Dwarf_Die die;
    dwarf_offdie(dwarf, offset, &die);
    return die;
  }

  int fd;
  Dwarf* dwarf;
  std::vector<Dwarf_Die> blocks;
  std::vector<Dwarf_Die> units;
};

Scope::Scope(const std::string& shadow, u64 address)
    : file_(std::make_unique<File>(shadow)), address_(address) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  while (dwarf_get_units(file_->dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
    file_->units.push_back(die);
    find_blocks(die, address, file_->blocks);
  }
}

Scope::~Scope() = default;

Operand Scope::variable(const std::string& name) const {
  const std::vector<Dwarf_Die>& blocks = file_->blocks;
  for (const Dwarf_Die& block : blocks) {
    if (const auto local = find_variable(block, name)) return locate(*local, address_);
  }
  if (const auto self = blocks.empty() ? std::nullopt : find_variable(blocks.back(), "this")) {
    Operand pointer = locate(*self, address_);
    pointer.code.push_back({Op::Load64});
    const Dwarf_Die record = file_->entry(element_of(pointer.type).entry);
    if (auto member = find_member(record, name, pointer.code)) return *std::move(member);
  }
  for (const Dwarf_Die& unit : file_->units) {
    if (const auto global = find_variable(unit, name)) return locate(*global, address_);
  }
  throw Error("{} is not a variable of the device code", name);
}

Operand Scope::member(const Operand& record, const std::string& name) const {
  std::optional<Operand> found;
  if (record.type.kind == Type::Kind::Record) {
    found = find_member(file_->entry(record.type.entry), name, record.code);
  }
  if (!found) throw Error("there is no member {}", name);
  return *std::move(found);
}

std::string_view Scope::name_of(const Type& type) const {
  if (type.kind != Type::Kind::Record) return {};
  Dwarf_Die record = file_->entry(type.entry);
  const char* name = dwarf_diename(&record);
  return name ? name : "";
}

Type Scope::element_of(const Type& pointer_or_array) const {
  const auto& [kind, size, is_signed, entry, dimension] = pointer_or_array;
  if (kind == Type::Kind::Array) return describe(file_->entry(entry), dimension + 1);
  if (kind == Type::Kind::Pointer) return describe(type_entry_of(file_->entry(entry)));
  throw Error("it follows something that is not a pointer");
}

}  // namespace margay::gdb::condition
