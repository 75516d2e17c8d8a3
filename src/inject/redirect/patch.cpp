#include "inject/redirect/patch.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstring>

#include "inject/redirect/refusal.h"
#include "inject/text.h"

namespace margay::inject {
namespace {

#ifndef __x86_64__
#error "the patch is written for x86-64 only"
#endif

// An indirect jump or call through the address that follows it. It needs no register.
struct [[gnu::packed]] Patch {
  static constexpr u16 kJump = 0x25FF;
  static constexpr u16 kCall = 0x15FF;

  u16 opcode;
  u32 displacement = 0;
  const void* target;
};

bool is_named_like_entry(std::string_view name) {
  if (name.starts_with("__")) name.remove_prefix(2);
  return name.starts_with("cuda") && name.size() > 4 && std::isupper(name[4]);
}

// The shim's exports, which are the list of cudart's entry points.
class Targets {
 public:
  explicit Targets(const LoadedObject& shim) : shim_(shim), table_(shim.elf().symbols(SHT_DYNSYM)) {
    for (const Elf64_Sym& symbol : table_.symbols) {
      if (is_defined_function(symbol) && count_ < sorted_.size()) sorted_[count_++] = &symbol;
    }
    std::ranges::sort(std::span(sorted_).first(count_), {}, name_of());
  }

  const void* find(std::string_view name) const {
    const auto known = std::span(sorted_).first(count_);
    const auto found = std::ranges::lower_bound(known, name, {}, name_of());
    return found != known.end() && name_of()(*found) == name ? shim_.address_of(**found) : nullptr;
  }

 private:
  struct NameOf {
    const binary::SymbolTable* table;
    std::string_view operator()(const Elf64_Sym* symbol) const { return table->name(*symbol); }
  };
  NameOf name_of() const { return {&table_}; }

  const LoadedObject& shim_;
  binary::SymbolTable table_;
  std::array<const Elf64_Sym*, 1024> sorted_;
  size_t count_ = 0;
};

// Stands in for the entry points of a cudart newer than the shim's list. It is reached by a call,
// so that the return address tells which one it was.
[[noreturn, gnu::force_align_arg_pointer]] void unknown_entry() {
  const u8* entry = static_cast<u8*>(__builtin_return_address(0)) - offsetof(Patch, target);
  Dl_info info{};
  link_map* map = nullptr;
  dladdr1(entry, &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  std::string_view name = "a CUDA runtime function";
  const auto object = LoadedObject::open(*map);
  const binary::SymbolTable table = object ? object->symbols() : binary::SymbolTable{};
  for (const Elf64_Sym& symbol : table.symbols) {
    if (is_defined_function(symbol) && object->address_of(symbol) == entry) {
      name = table.name(symbol);
    }
  }
  refuse(
      Text("the program calls %.*s, which is newer than this margay; only code that does "
           "without it can run",
           static_cast<int>(name.size()), name.data()));
}

// Some entry points are shorter than a patch, and rely on the padding before the next function.
bool has_room(const Elf64_Sym& entry, const binary::SymbolTable& table) {
  if (entry.st_size >= sizeof(Patch)) return true;
  return entry.st_value % 16 == 0 && std::ranges::none_of(table.symbols, [&](const auto& other) {
           return is_defined_function(other) && other.st_value > entry.st_value &&
                  other.st_value < entry.st_value + sizeof(Patch);
         });
}

bool is_named_like_internal(std::string_view name) {
  return name.starts_with("libcudart_static_") || name.starts_with("__cudart");
}

// cudart's entry points lie amid its internal functions, in one stretch that no other function
// interrupts. Outside it, even a function with an entry point's very name is the program's own.
std::span<u8> code_of_cudart(const LoadedObject& object) {
  const binary::SymbolTable table = object.symbols();
  const auto for_each_function = [&](const auto& visit) {
    for (const Elf64_Sym& symbol : table.symbols) {
      if (is_defined_function(symbol)) visit(object.address_of(symbol), table.name(symbol));
    }
  };
  u8* const inside = object.address_of(*table.find(kOnlyInRealCudart));

  u8* foreign_before = nullptr;
  auto* foreign_after = reinterpret_cast<u8*>(UINTPTR_MAX);
  for_each_function([&](u8* function, std::string_view name) {
    if (is_named_like_entry(name) || is_named_like_internal(name)) return;
    if (function < inside) foreign_before = std::max(foreign_before, function);
    if (function > inside) foreign_after = std::min(foreign_after, function);
  });

  // NVIDIA's shared library shows only its entry points.
  const auto is_bound = object.is_stripped() ? is_named_like_entry : is_named_like_internal;
  u8* first = inside;
  u8* last = inside;
  for_each_function([&](u8* function, std::string_view name) {
    if (function <= foreign_before || function >= foreign_after || !is_bound(name)) return;
    first = std::min(first, function);
    last = std::max(last, function);
  });
  return {first, last + sizeof(Patch)};
}

[[noreturn]] void refuse_layout(const LoadedObject& object) {
  refuse(
      Text("the CUDA runtime in %s is not laid out as margay expects; link it with -cudart shared",
           object.name()));
}

void protect(const LoadedObject& object, std::span<u8> code, int protection) {
  const size_t into_page = reinterpret_cast<std::uintptr_t>(code.data()) % getpagesize();
  if (mprotect(code.data() - into_page, code.size() + into_page, protection) != 0) {
    refuse(Text("cannot redirect the CUDA runtime in %s: %s; link it with -cudart shared",
                object.name(), std::strerror(errno)));
  }
}

}  // namespace

void redirect_cudart(const LoadedObject& object, const LoadedObject& shim) {
  const Targets targets(shim);
  const binary::SymbolTable table = object.symbols();
  const std::span<u8> code = code_of_cudart(object);
  const auto in_cudart = [&](const Elf64_Sym& symbol) {
    return object.address_of(symbol) >= &code.front() && object.address_of(symbol) <= &code.back();
  };
  if (!in_cudart(*table.find(kUsedForEveryFatbin))) refuse_layout(object);

  protect(object, code, PROT_READ | PROT_WRITE);
  for (const Elf64_Sym& symbol : table.symbols) {
    if (!is_defined_function(symbol) || !in_cudart(symbol)) continue;
    if (!is_named_like_entry(table.name(symbol))) continue;
    if (!has_room(symbol, table)) refuse_layout(object);
    const void* target = targets.find(table.name(symbol));
    const Patch patch{.opcode = target ? Patch::kJump : Patch::kCall,
                      .target = target ? target : reinterpret_cast<void*>(&unknown_entry)};
    std::memcpy(object.address_of(symbol), &patch, sizeof patch);
  }
  protect(object, code, PROT_READ | PROT_EXEC);
}

}  // namespace margay::inject
