#include "gdb/shadow/die_writer.h"

#include <array>

namespace margay::gdb::shadow {
namespace {

// In the order of Die::Value.
constexpr std::array<u8, std::variant_size_v<Die::Value>> kForms{
    DW_FORM_flag_present, DW_FORM_udata,      DW_FORM_sdata,     DW_FORM_addr,
    DW_FORM_sec_offset,   DW_FORM_strp,       DW_FORM_block,     DW_FORM_ref4,
    DW_FORM_exprloc,      DW_FORM_sec_offset, DW_FORM_sec_offset};

// Knows the operations that the translation makes.
Block encode(const Expression& expression) {
  ByteWriter out;
  for (const Operation& operation : expression) {
    const u64 operand = operation.operand;
    out.byte(operation.code);
    switch (operation.code) {
      case DW_OP_addr: out.put<u64>(operand); break;
      case DW_OP_breg7:
      case DW_OP_consts: out.sleb(operand); break;
      case DW_OP_constu:
      case DW_OP_plus_uconst: out.uleb(operand); break;
    }
  }
  return out.take();
}

}  // namespace

void DieWriter::add_unit(Die& unit) {
  offsets_.clear();
  references_.clear();
  for (const Die* die : unit.subtree()) offsets_[die] = 0;

  const size_t start = info_.size();
  info_.with_length([&] {
    info_.put<u16>(4);
    info_.put<u32>(0);  // All units share one table of abbreviations.
    info_.byte(sizeof(u64));
    write(unit);
  });
  for (const auto& [at, target] : references_) info_.put_at<u32>(at, offsets_[target] - start);
}

void DieWriter::finish(ElfWriter& elf) {
  abbreviations_.byte(0);
  elf.add_section(".debug_info", info_.bytes());
  elf.add_section(".debug_abbrev", abbreviations_.bytes());
  elf.add_section(".debug_str", strings_.bytes());
  elf.add_section(".debug_loc", locations_.bytes());
  elf.add_section(".debug_ranges", ranges_.bytes());
}

void DieWriter::write(const Die& die) {
  offsets_[&die] = info_.size();
  info_.uleb(abbreviation(die));
  for (const Die::Attribute& attribute : die.attributes) {
    if (!is_written(attribute)) continue;
    std::visit([this](const auto& value) { write_value(value); }, attribute.value);
  }
  for (const Die* child : die.children) write(*child);
  if (!die.children.empty()) info_.byte(0);
}

bool DieWriter::is_written(const Die::Attribute& attribute) const {
  Die* const* target = std::get_if<Die*>(&attribute.value);
  return !target || offsets_.contains(*target);
}

u32 DieWriter::abbreviation(const Die& die) {
  ByteWriter shape;
  shape.uleb(die.tag);
  shape.byte(die.children.empty() ? DW_CHILDREN_no : DW_CHILDREN_yes);
  for (const Die::Attribute& attribute : die.attributes) {
    if (!is_written(attribute)) continue;
    shape.uleb(attribute.name);
    shape.uleb(kForms[attribute.value.index()]);
  }
  shape.put<u16>(0);

  const auto [entry, is_new] =
      abbreviation_codes_.try_emplace(shape.take(), abbreviation_codes_.size() + 1);
  if (is_new) {
    abbreviations_.uleb(entry->second);
    abbreviations_.append(entry->first);
  }
  return entry->second;
}

void DieWriter::write_value(const std::string& text) {
  const auto [entry, is_new] = string_offsets_.try_emplace(text, strings_.size());
  if (is_new) strings_.string(text);
  info_.put<u32>(entry->second);
}

void DieWriter::write_value(const Block& block) {
  info_.uleb(block.size());
  info_.append(block);
}

void DieWriter::write_value(const Die* target) {
  references_.emplace_back(info_.size(), target);
  info_.put<u32>(0);
}

void DieWriter::write_value(const Expression& expression) { write_value(encode(expression)); }

// In both kinds of list, addresses count from the unit's DW_AT_low_pc, which is zero.
void DieWriter::write_value(const LocationList& list) {
  info_.put<u32>(locations_.size());
  for (const LocationEntry& entry : list) {
    const Block encoded = encode(entry.expression);
    locations_.put<AddressRange>(entry.range);
    locations_.put<u16>(encoded.size());
    locations_.append(encoded);
  }
  locations_.put<AddressRange>({});
}

void DieWriter::write_value(const RangeList& list) {
  info_.put<u32>(ranges_.size());
  for (const AddressRange& range : list) ranges_.put<AddressRange>(range);
  ranges_.put<AddressRange>({});
}

}  // namespace margay::gdb::shadow
