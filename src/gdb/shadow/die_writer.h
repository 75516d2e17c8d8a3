#pragma once

#include <map>
#include <string_view>
#include <unordered_map>

#include "gdb/shadow/die.h"
#include "gdb/shadow/elf_writer.h"

namespace margay::gdb::shadow {

// Writes trees as DWARF 4. They must outlive the writer.
class DieWriter {
 public:
  // References that lead out of the unit are left out.
  void add_unit(Die& unit);
  void finish(ElfWriter& elf);

 private:
  void write(const Die& die);
  u32 abbreviation(const Die& die);
  bool is_written(const Die::Attribute& attribute) const;

  void write_value(Flag /*flag*/) {}
  void write_value(u64 number) { info_.uleb(number); }
  void write_value(s64 number) { info_.sleb(number); }
  void write_value(Address address) { info_.put<Address>(address); }
  void write_value(SectionOffset offset) { info_.put<SectionOffset>(offset); }
  void write_value(const std::string& text);
  void write_value(const Block& block);
  void write_value(const Die* target);
  void write_value(const Expression& expression);
  void write_value(const LocationList& list);
  void write_value(const RangeList& list);

  ByteWriter info_;
  ByteWriter abbreviations_;
  ByteWriter strings_;
  ByteWriter locations_;
  ByteWriter ranges_;
  std::map<std::vector<u8>, u32> abbreviation_codes_;
  std::unordered_map<std::string_view, u32> string_offsets_;

  // For the unit being written.
  std::unordered_map<const Die*, size_t> offsets_;
  std::vector<std::pair<size_t, const Die*>> references_;
};

}  // namespace margay::gdb::shadow
