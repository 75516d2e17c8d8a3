#include "gdb/proxy/host_objects.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "binary/elf.h"
#include "gdb/remote/text.h"
#include "support/error.h"
#include "support/mapped_file.h"

namespace margay::gdb {
namespace {

u64 link_address_of(const std::string& path) {
  const MappedFile file = MappedFile::open(path);
  const auto elf = binary::ElfFile::try_open(file.bytes());
  const Elf64_Shdr* code = elf ? elf->section(".text") : nullptr;
  return code ? code->sh_addr - code->sh_offset : 0;
}

}  // namespace

const shadow::HostObject& HostObjects::describe(const std::string& path) {
  knows_places_ = false;
  Object object{shadow::describe_host_object(path, options_), link_address_of(path)};
  return (objects_[std::filesystem::canonical(path)] = std::move(object)).contents;
}

void HostObjects::forget_places(pid_t process) {
  process_ = process;
  knows_places_ = false;
}

void HostObjects::find_places() {
  if (std::exchange(knows_places_, true)) return;
  for (auto& [path, object] : objects_) object.bias.reset();

  // The emulator maps whole files to read them, so only a mapping of code shows a loaded object.
  std::ifstream maps(fmt::format("/proc/{}/maps", process_));
  for (std::string line; std::getline(maps, line);) {
    Cursor fields(line);
    const u64 begin = fields.number();
    fields.number();
    const bool is_code = fields.field(' ').find('x') != std::string_view::npos;
    const u64 offset = fields.number();
    const auto object = objects_.find(line.substr(std::min(line.find('/'), line.size())));
    if (is_code && object != objects_.end() && !object->second.bias) {
      object->second.bias = begin - offset - object->second.link_address;
    }
  }
}

template <class Range>
std::optional<Range> HostObjects::find(std::vector<Range> shadow::HostObject::* ranges,
                                       u64 address) {
  for (const auto& [path, object] : objects_) {
    if ((object.contents.*ranges).empty()) continue;
    find_places();
    if (!object.bias) continue;
    const u64 linked = address - *object.bias;
    const auto found = std::ranges::find_if(object.contents.*ranges, [&](const Range& range) {
      return range.begin <= linked && linked < range.end;
    });
    if (found == (object.contents.*ranges).end()) continue;
    Range placed = *found;
    placed.begin += *object.bias;
    placed.end += *object.bias;
    return placed;
  }
  return std::nullopt;
}

std::optional<shadow::Stub> HostObjects::stub_at(u64 address) {
  return find(&shadow::HostObject::stubs, address);
}

std::optional<shadow::Twin> HostObjects::twin_at(u64 address) {
  return find(&shadow::HostObject::twins, address);
}

std::optional<HostObjects::Owner> HostObjects::owner_of(shadow::ModuleNumber module) const {
  for (const auto& [path, object] : objects_) {
    for (const shadow::ShadowFile& file : object.contents.shadows) {
      if (file.module == module) return Owner{path, file.path};
    }
  }
  return std::nullopt;
}

}  // namespace margay::gdb
