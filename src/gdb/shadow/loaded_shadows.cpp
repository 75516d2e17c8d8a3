#include "gdb/shadow/loaded_shadows.h"

#include "support/error.h"

namespace margay::gdb::shadow {

ShadowedCode::ShadowedCode(const machine::Code& code, const Shadow& shadow)
    : record(shadow.functions()[code.id()]),
      address(start_of(Region::Code, shadow.file().module) + record.offset),
      homes(shadow.homes().subspan(record.first_home, record.homes)),
      saves(shadow.saves().subspan(record.first_save, record.saves)) {
  for (const ir::Register& known : code.body().registers) {
    if (const auto name = parse_register_name(known.name)) registers.try_emplace(*name, &known);
  }
}

const ir::Register* ShadowedCode::find(RegisterName name) const {
  const auto found = registers.find(name);
  return found == registers.end() ? nullptr : found->second;
}

const LoadedShadows::Entry& LoadedShadows::add(machine::Program& program) {
  if (const Entry* known = find(program)) return *known;
  auto added = std::make_unique<Entry>(Entry{program, Shadow(program.module())});
  added->code.resize(program.module().functions.size());

  const ShadowFile& file = added->shadow.file();
  for (const auto& other : entries_) {
    if (other->shadow.file().module == file.module && other->shadow.file().path != file.path) {
      throw Error("by rare chance, {} and {} have one address in gdb: change either and rebuild",
                  other->program.module().name, program.module().name);
    }
  }
  return *entries_.emplace_back(std::move(added));
}

void LoadedShadows::remove(const machine::Program& program) {
  std::erase_if(entries_, [&](const auto& entry) { return &entry->program == &program; });
}

const LoadedShadows::Entry* LoadedShadows::find(const machine::Program& program) const {
  for (const auto& entry : entries_) {
    if (&entry->program == &program) return entry.get();
  }
  return nullptr;
}

const LoadedShadows::Entry& LoadedShadows::of(const machine::Program& program) const {
  const Entry* entry = find(program);
  if (!entry) throw Error("{} has not been described to gdb", program.module().name);
  return *entry;
}

const ShadowedCode& LoadedShadows::of(const machine::Code& code) const {
  const Entry& entry = of(code.program());
  std::unique_ptr<ShadowedCode>& known = entry.code[code.id()];
  if (!known) known = std::make_unique<ShadowedCode>(code, entry.shadow);
  return *known;
}

}  // namespace margay::gdb::shadow
