#include "gdb/shadow/translate.h"

#include <algorithm>

#include "gdb/shadow/call_frames.h"
#include "gdb/shadow/cpp_scopes.h"
#include "gdb/shadow/die_writer.h"
#include "gdb/shadow/locations.h"
#include "gdb/shadow/made_up_dies.h"
#include "support/error.h"

namespace margay::gdb::shadow {
namespace {

// An instruction's address then ends in the same digits as its offset in a SASS listing.
constexpr u64 kFunctionAlignment = 0x1000;

// On x86-64, gdb's `step` takes the end of a prologue from the line table only for a producer
// whose name starts like this. For any other it looks for x86 instructions.
constexpr std::string_view kProducer = "clang conventions, by margay";

struct Unit {
  Die* root;
  std::vector<Definition> definitions;
  LineTable lines;
};

// Restates what gdb would mistake.
void adapt_type(Die& die) {
  const Die* type = die.type();
  if (type && type->tag == DW_TAG_unspecified_type && type->name() == "void") die.erase(DW_AT_type);

  // An array of unknown size, such as dynamic shared memory.
  if (const u64* count = die.find<u64>(DW_AT_count); count && *count == 0) die.erase(DW_AT_count);

  // `finish` then finds any class through rax, and not spread over x86 registers by member type.
  if (is_class(&die)) die.set(DW_AT_calling_convention, u64{DW_CC_pass_by_reference});
}

void renumber_files(Die& die, const InputUnit& input, LineTable& lines) {
  for (const u32 attribute : {DW_AT_decl_file, DW_AT_call_file}) {
    const u64* number = die.find<u64>(attribute);
    const auto file = number ? input.files.find(*number) : input.files.end();
    die.erase(attribute);
    if (file != input.files.end()) die.set(attribute, lines.file_number(file->second));
  }
}

class Translation {
 public:
  Translation(const ir::Module& module, ModuleNumber number, const Source& source)
      : module_(module), number_(number), source_(source) {}

  std::vector<u8> run() {
    lay_out_code();
    if (module_.debug) {
      for (const DebugSections& sections : source_.debug_sections(number_, functions_)) {
        for (const InputUnit& input : read_units(sections, tree_)) adopt(input);
      }
    }
    describe_the_rest();

    write_code();
    write_units();
    write_tables();
    return elf_.finish();
  }

 private:
  void lay_out_code() {
    const u64 start = start_of(Region::Code, number_);
    functions_.reserve(module_.functions.size());
    for (ir::FunctionId id = 0; id < module_.functions.size(); ++id) {
      Outline& function = functions_.emplace_back(module_, id, source_.body(id));
      function.address = start + code_bytes_;
      // With a gap, so that a call at the very end does not return into the next function.
      code_bytes_ = align_up(function.range().end + 1 - start, kFunctionAlignment);
    }
    if (code_bytes_ >= kMaxCodeBytes) throw Error("it has more than 4 GB of code");
    is_described_.resize(functions_.size());
  }

  Outline* function_at(u64 address) {
    const auto found = std::ranges::lower_bound(functions_, address, {}, &Outline::address);
    return found != functions_.end() && found->address == address ? &*found : nullptr;
  }

  void adopt(const InputUnit& input) {
    Unit& unit = units_.emplace_back(Unit{input.root});
    for (Die* die : unit.root->subtree()) {
      adapt_type(*die);
      renumber_files(*die, input, unit.lines);

      const auto* entry = die->find<Address>(DW_AT_low_pc);
      if (die->tag != DW_TAG_subprogram || !entry) continue;
      // Of a function that several units define, the linker keeps one copy.
      Outline* function = function_at(static_cast<u64>(*entry));
      if (function && !is_described_[function->id]) {
        die->set(DW_AT_high_pc, Address{function->range().end});
        // `finish` then says that it cannot show the result.
        if (module_.isa == ir::Isa::Sass && size_of(die->type()) > kMostResultBytes) {
          die->set(DW_AT_calling_convention, u64{DW_CC_nocall});
        }
        unit.definitions.push_back({function, die});
        is_described_[function->id] = true;
      } else {
        die->erase(DW_AT_low_pc);
        die->erase(DW_AT_high_pc);
      }
    }
    translate_locations(*unit.root, unit.definitions, source_);
  }

  Die& new_unit(const std::string& name) {
    return tree_.add(nullptr, DW_TAG_compile_unit,
                     {{DW_AT_name, name}, {DW_AT_language, u64{DW_LANG_C_plus_plus}}});
  }

  void describe_the_rest() {
    if (units_.empty()) {
      const auto has_lines = [](const Outline& function) { return !function.lines.empty(); };
      const auto first = std::ranges::find_if(functions_, has_lines);
      units_.push_back(
          {&new_unit(first == functions_.end() ? "<device code>" : first->location_of(0).file)});
    }
    Unit& unit = units_.front();
    for (Outline& function : functions_) {
      if (is_described_[function.id] || function.lines.empty()) continue;
      unit.definitions.push_back(
          {&function, &add_function(*unit.root, tree_, function, unit.lines)});
    }
  }

  void write_code() {
    elf_.add_code(".idle", kIdlePc, kInstructionBytes);
    elf_.add_function("gpu_idle", kIdlePc, kInstructionBytes);
    elf_.add_code(".text", start_of(Region::Code, number_), code_bytes_);
    for (const Outline& function : functions_) {
      elf_.add_function(function.function.name, function.address,
                        function.range().end - function.address);
    }
    elf_.add_section(".debug_frame", call_frame_section(functions_));
  }

  void write_units() {
    DieWriter dies;
    ByteWriter lines;
    for (Unit& unit : units_) {
      RangeList ranges;
      for (const Definition& definition : unit.definitions) {
        ranges.push_back(definition.outline->range());
        unit.lines.add(*definition.outline);
      }
      Die& root = *unit.root;
      restore_cpp(root, tree_);
      add_builtins(root, tree_);
      root.erase(DW_AT_high_pc);
      root.set(DW_AT_low_pc, Address{0});
      root.set(DW_AT_ranges, std::move(ranges));
      root.set(DW_AT_producer, std::string(kProducer));
      root.set(DW_AT_stmt_list, SectionOffset(lines.size()));
      unit.lines.write(lines);
      dies.add_unit(root);
    }

    // In a unit of their own, so that they are not listed with a function's globals.
    Die& registers = new_unit("<device registers>");
    add_registers(registers, tree_, source_.register_names(functions_));
    dies.add_unit(registers);

    dies.finish(elf_);
    elf_.add_section(".debug_line", lines.bytes());
  }

  void write_tables() {
    std::vector<const Definition*> definitions(functions_.size());
    for (const Unit& unit : units_) {
      for (const Definition& known : unit.definitions) definitions[known.outline->id] = &known;
    }
    ByteWriter records;
    ByteWriter homes;
    ByteWriter saves;
    for (const Outline& function : functions_) {
      const Unwinding unwinding = source_.unwinding(function.id);
      FunctionRecord record{.offset = static_cast<u32>(function.address),
                            .instructions = function.size,
                            .first_home = static_cast<u32>(homes.size() / sizeof(Home)),
                            .first_save = static_cast<u32>(saves.size() / sizeof(Save)),
                            .saves = static_cast<u32>(unwinding.saves.size()),
                            .preserved = unwinding.preserved,
                            .prologue_end = function.prologue_end};
      for (const Save& save : unwinding.saves) saves.put<Save>(save);
      if (const Definition* definition = definitions[function.id]) {
        for (const Home& home : definition->homes) homes.put<Home>(home);
        record.homes = definition->homes.size();
        record.returns_class = is_class(plain_type(definition->die->type()));
      }
      records.put<FunctionRecord>(record);
    }
    elf_.add_section(kFunctionsSection, records.bytes());
    elf_.add_section(kHomesSection, homes.bytes());
    elf_.add_section(kSavesSection, saves.bytes());
  }

  const ir::Module& module_;
  const ModuleNumber number_;
  const Source& source_;

  std::vector<Outline> functions_;  // These two by ir::FunctionId.
  std::vector<bool> is_described_;
  u64 code_bytes_ = 0;
  DieTree tree_;
  std::vector<Unit> units_;
  ElfWriter elf_;
};

}  // namespace

std::vector<u8> translate(const ir::Module& module, ModuleNumber number, const Source& source) {
  return Translation(module, number, source).run();
}

}  // namespace margay::gdb::shadow
