// nvcc links a hidden copy of cudart into each executable and library, out of reach of
// LD_PRELOAD. The loader shows this LD_AUDIT library every object before any of its code runs,
// dlopened ones included; each copy is then redirected to the preloaded shim, and what cannot be
// redirected is refused. It lives in a namespace of its own in every process, so it needs only
// libc.

#include <link.h>

#include <algorithm>

#include "inject/redirect/loaded_object.h"
#include "inject/redirect/patch.h"
#include "inject/redirect/refusal.h"
#include "inject/text.h"

namespace margay::inject {
namespace {

constexpr std::string_view kDriver = "libcuda.so.1";
constexpr std::string_view kGoneSinceCuda12 = "__cudaRegisterTexture";
constexpr std::string_view kGoneSinceCuda13 = "cudaGetDeviceProperties_v2";

// Preloaded in this order.
const link_map* shim_12 = nullptr;
const link_map* shim_13 = nullptr;

bool is_shim(const LoadedObject& object) { return object.elf().section(".margay_slots"); }

bool is_closed_library(const LoadedObject& object) {
  constexpr std::string_view kPrefixes[] = {
      "libcublas",   "libcudnn", "libcufft", "libcurand", "libcusolver", "libcusparse",
      "libcutensor", "libnccl",  "libnpp",   "libnvblas", "libnvjpeg"};
  const std::string_view name = file_name(object.name());
  return object.is_stripped() &&
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

bool defines(const binary::SymbolTable& table, std::string_view name) {
  const Elf64_Sym* symbol = table.find(name);
  return symbol && is_defined_function(*symbol);
}

void redirect(const LoadedObject& object) {
  if (defines(object.symbols(), kGoneSinceCuda12)) {
    refuse(Text("%s comes from CUDA 11 or older; build with CUDA 12 or 13", object.name()));
  }
  const link_map* shim_map = defines(object.symbols(), kGoneSinceCuda13) ? shim_12 : shim_13;
  const auto shim = shim_map ? LoadedObject::open(*shim_map) : std::nullopt;
  if (!shim) {
    refuse(
        Text("%s was started without margay's LD_PRELOAD; whatever sets that variable must "
             "add to it, not replace it",
             object.name()));
  }
  redirect_cudart(object, *shim);
}

[[noreturn]] void refuse_stripped(const LoadedObject& object) {
  refuse(
      Text("%s is stripped, so margay cannot reach the CUDA runtime inside it; keep its "
           "symbols, or link it with -cudart shared",
           object.name()));
}

void admit(const LoadedObject& object) {
  const binary::ElfFile& elf = object.elf();
  if (is_shim(object) || is_closed_library(object)) return;
  if (defines(object.symbols(), kUsedForEveryFatbin) &&
      defines(object.symbols(), kOnlyInRealCudart)) {
    redirect(object);
  } else if (elf.section(".nvFatBinSegment") &&
             !elf.symbols(SHT_DYNSYM).find(kUsedForEveryFatbin)) {
    refuse_stripped(object);
  }
}

// The executable and the user's own preloads are mapped before the shims, and wait for them.
void admit_all_before(const link_map& first, const link_map* end) {
  for (const link_map* map = &first; map != end; map = map->l_next) {
    if (const auto object = LoadedObject::open(*map)) admit(*object);
  }
}

// Later, a plug-in that needs a missing driver just fails to load, which its host may expect.
void refuse_driver_at_start(const LoadedObject& object) {
  if (!program_has_started() && object.elf().needs_library(kDriver)) {
    refuse(
        Text("%s is linked to the CUDA driver API, which margay does not emulate yet; if it "
             "uses only the runtime API, link it without -lcuda",
             object.name()));
  }
}

// A stripped cudart with no device code beside it is not seen until it looks for the driver.
void refuse_if_hidden_cudart(const link_map& seeker) {
  constexpr std::string_view kTellTale = "cudaErrorInsufficientDriver";
  const auto object = LoadedObject::open(seeker);
  if (!object || !object->is_stripped() || is_closed_library(*object)) return;
  const Elf64_Shdr* section = object->elf().section(".rodata");
  const binary::Bytes constants = section ? object->elf().contents(*section) : binary::Bytes();
  if (!std::ranges::search(constants, kTellTale).empty()) refuse_stripped(*object);
}

const link_map& executable_of(const link_map& map) {
  return map.l_prev ? executable_of(*map.l_prev) : map;
}

unsigned on_open(const link_map& map) {
  const auto object = LoadedObject::open(map);
  if (!object) return 0;
  // Being linked to a closed library does no harm, so it is refused only when bound to.
  if (is_closed_library(*object)) return LA_FLG_BINDTO;
  refuse_driver_at_start(*object);
  if (shim_13 || program_has_started()) {
    admit(*object);
  } else if (is_shim(*object)) {
    (shim_12 ? shim_13 : shim_12) = &map;
    if (shim_13) admit_all_before(executable_of(map), &map);
  }
  return LA_FLG_BINDFROM;
}

// An object's cookie is the address of its link_map, with this added for a closed library.
constexpr uintptr_t kClosedMark = 1;

link_map& object_of(const uintptr_t* cookie) {
  return *reinterpret_cast<link_map*>(*cookie & ~kClosedMark);
}

}  // namespace
}  // namespace margay::inject

using namespace margay::inject;

unsigned la_version(unsigned version) { return std::min<unsigned>(version, LAV_CURRENT); }

unsigned la_objopen(link_map* map, Lmid_t, uintptr_t* cookie) {
  const unsigned watched_bindings = on_open(*map);
  if (watched_bindings == LA_FLG_BINDTO) *cookie |= kClosedMark;
  return watched_bindings;
}

char* la_objsearch(const char* name, uintptr_t* seeker, unsigned stage) {
  if (stage == LA_SER_ORIG && name == kDriver) refuse_if_hidden_cudart(object_of(seeker));
  return const_cast<char*>(name);
}

void la_preinit(uintptr_t* cookie) {
  note_program_started(object_of(cookie));
  if (!shim_13) admit_all_before(object_of(cookie), nullptr);
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned, uintptr_t* user, uintptr_t* definer, unsigned*,
                       const char* name) {
  // The loader also reports every dlsym here, whatever on_open asked for.
  if (!(*definer & kClosedMark) || (*user & kClosedMark)) return symbol->st_value;
  refuse(
      Text("the program uses %s from %s, a closed library: its kernels reach the GPU by a "
           "private route that margay cannot stand in for; replace the call with kernels of "
           "your own to run the rest",
           name, file_name(object_of(definer).l_name)));
}
