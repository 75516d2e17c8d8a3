#include "gdb/shadow/die_reader.h"

#include <elfutils/libdw.h>

#include <memory>
#include <unordered_map>

#include "gdb/shadow/elf_writer.h"
#include "support/error.h"

namespace margay::gdb::shadow {
namespace {

// Far past any real nesting, and well within the stack.
constexpr u32 kDeepestNesting = 1000;

Expression expression_of(std::span<const Dwarf_Op> operations) {
  Expression expression;
  for (const Dwarf_Op& operation : operations) {
    expression.push_back({operation.atom, operation.number, operation.number2});
  }
  return expression;
}

class Reader {
 public:
  explicit Reader(DieTree& tree) : tree_(tree) {}

  Die& read_unit(Dwarf_Die& input) {
    dies_.clear();
    links_.clear();
    Die& unit = read(input, nullptr, 0);
    check(unit.tag == DW_TAG_compile_unit, "it is not a compilation unit");
    for (const Link& link : links_) {
      offset_ = link.source;
      const auto target = dies_.find(link.target);
      check(target != dies_.end(), "it refers to no entry of its unit");
      dies_[link.source]->set(link.attribute, target->second);
    }
    return unit;
  }

 private:
  struct Link {
    u64 source;
    u32 attribute;
    u64 target;
  };

  void check(bool holds, const char* flaw = nullptr) const {
    if (holds) return;
    throw Error("the entry at {:#x} in .debug_info is malformed: {}", offset_,
                flaw ? flaw : dwarf_errmsg(-1));
  }

  Die& read(Dwarf_Die& input, Die* parent, u32 depth) {
    offset_ = dwarf_dieoffset(&input);
    check(depth < kDeepestNesting, "it is nested too deeply");
    const int tag = dwarf_tag(&input);
    check(tag > 0);
    Die& die = tree_.add(parent, tag);
    check(dies_.emplace(offset_, &die).second, "it is its own sibling");
    read_attributes(input, die);

    Dwarf_Die child;
    int status = dwarf_child(&input, &child);
    for (; status == 0; status = dwarf_siblingof(&child, &child)) read(child, &die, depth + 1);
    check(status == 1);
    return die;
  }

  void read_attributes(Dwarf_Die& input, Die& die) {
    attributes_.clear();
    const auto collect = [](Dwarf_Attribute* attribute, void* list) {
      static_cast<std::vector<Dwarf_Attribute>*>(list)->push_back(*attribute);
      return int{DWARF_CB_OK};
    };
    check(dwarf_getattrs(&input, collect, &attributes_, 0) == 1);

    for (Dwarf_Attribute& attribute : attributes_) {
      switch (attribute.code) {
        case DW_AT_sibling:
        case DW_AT_stmt_list:
        case DW_AT_macro_info:
        case DW_AT_frame_base: break;
        case DW_AT_location: die.set(attribute.code, location(attribute)); break;
        case DW_AT_data_member_location: die.set(attribute.code, member_offset(attribute)); break;
        case DW_AT_ranges: die.set(attribute.code, ranges(input)); break;
        case DW_AT_high_pc: die.set(attribute.code, high_pc(input)); break;
        case DW_AT_MIPS_linkage_name: die.set(DW_AT_linkage_name, text(attribute)); break;
        default: read_by_form(attribute, die);
      }
    }
  }

  void read_by_form(Dwarf_Attribute& attribute, Die& die) {
    switch (attribute.form) {
      case DW_FORM_addr: return die.set(attribute.code, Address{get(dwarf_formaddr, attribute)});
      case DW_FORM_string:
      case DW_FORM_strp: return die.set(attribute.code, text(attribute));
      case DW_FORM_sdata: return die.set(attribute.code, get(dwarf_formsdata, attribute));
      case DW_FORM_flag:
      case DW_FORM_flag_present:
        if (get(dwarf_formflag, attribute)) die.set(attribute.code, Flag{});
        return;
      case DW_FORM_block:
      case DW_FORM_block1:
      case DW_FORM_block2:
      case DW_FORM_block4:
      case DW_FORM_exprloc:
        // Any other block is an expression for the GPU, such as a variable array's bound.
        if (attribute.code == DW_AT_const_value) {
          const Dwarf_Block block = get(dwarf_formblock, attribute);
          die.set(attribute.code, Block(block.data, block.data + block.length));
        }
        return;
      case DW_FORM_ref1:
      case DW_FORM_ref2:
      case DW_FORM_ref4:
      case DW_FORM_ref8:
      case DW_FORM_ref_udata:
      case DW_FORM_ref_addr: {
        Dwarf_Die target;
        check(dwarf_formref_die(&attribute, &target));
        return links_.push_back({offset_, attribute.code, dwarf_dieoffset(&target)});
      }
      default: return die.set(attribute.code, get(dwarf_formudata, attribute));
    }
  }

  template <class Result>
  Result get(int (*form)(Dwarf_Attribute*, Result*), Dwarf_Attribute& attribute) const {
    Result result{};
    check(form(&attribute, &result) == 0);
    return result;
  }

  std::string text(Dwarf_Attribute& attribute) const {
    const char* text = dwarf_formstring(&attribute);
    check(text);
    return text;
  }

  Address high_pc(Dwarf_Die& input) const {
    Dwarf_Addr address = 0;
    check(dwarf_highpc(&input, &address) == 0);
    return Address{address};
  }

  RangeList ranges(Dwarf_Die& input) const {
    RangeList list;
    AddressRange range{};
    Dwarf_Addr base = 0;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(&input, next, &base, &range.begin, &range.end)) > 0) {
      list.push_back(range);
    }
    check(next == 0);
    return list;
  }

  Die::Value location(Dwarf_Attribute& attribute) const {
    LocationList list;
    AddressRange range{};
    Dwarf_Addr base = 0;
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    ptrdiff_t next = 0;
    while ((next = dwarf_getlocations(&attribute, next, &base, &range.begin, &range.end,
                                      &operations, &count)) > 0) {
      if (range.end == ~u64{0}) return expression_of({operations, count});
      list.push_back({range, expression_of({operations, count})});
    }
    check(next == 0);
    return list;
  }

  u64 member_offset(Dwarf_Attribute& attribute) const {
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    check(dwarf_getlocation(&attribute, &operations, &count) == 0);
    check(count == 1 && operations->atom == DW_OP_plus_uconst, "its offset is not a constant");
    return operations->number;
  }

  DieTree& tree_;
  u64 offset_ = 0;  // Of the entry being read.
  std::unordered_map<u64, Die*> dies_;
  std::vector<Link> links_;
  std::vector<Dwarf_Attribute> attributes_;
};

std::map<u32, std::string> files_of_line_table(Dwarf_Die& unit) {
  std::map<u32, std::string> paths;
  Dwarf_Files* files = nullptr;
  size_t count = 0;
  if (dwarf_getsrcfiles(&unit, &files, &count) != 0) {
    throw Error(".debug_line is malformed: {}", dwarf_errmsg(-1));
  }
  for (u32 file = 1; file < count; ++file) {
    paths[file] = dwarf_filesrc(files, file, nullptr, nullptr);
  }
  return paths;
}

}  // namespace

std::vector<InputUnit> read_units(const DebugSections& sections, DieTree& tree) {
  const auto info = sections.contents.find(".debug_info");
  if (info == sections.contents.end() || info->second.empty()) return {};

  // libdw reads only ELF files.
  ElfWriter writer;
  for (const auto& [name, contents] : sections.contents) writer.add_section(name, contents);
  std::vector<u8> image = writer.finish();
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_memory(reinterpret_cast<char*>(image.data()), image.size()), elf_end);
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
      dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  if (!dwarf) throw Error("the DWARF sections are malformed: {}", dwarf_errmsg(-1));

  std::vector<InputUnit> units;
  Reader reader(tree);
  size_t header_size = 0;
  for (Dwarf_Off offset = 0, next = 0; offset < info->second.size(); offset = next) {
    Dwarf_Die root;
    if (dwarf_nextcu(dwarf.get(), offset, &next, &header_size, nullptr, nullptr, nullptr) != 0 ||
        next > info->second.size() || !dwarf_offdie(dwarf.get(), offset + header_size, &root)) {
      throw Error("the header of the unit at {:#x} in .debug_info is malformed", offset);
    }
    Die& unit = reader.read_unit(root);
    const bool has_line_table = sections.contents.contains(".debug_line");
    units.push_back({&unit, has_line_table ? files_of_line_table(root) : sections.files});
  }
  return units;
}

}  // namespace margay::gdb::shadow
