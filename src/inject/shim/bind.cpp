// The shims, libcudart.so.12 and libcudart.so.13, are preloaded into every process of a run, so
// they need only libc. The emulator is loaded at the first CUDA call, and privately: a shell pays
// nothing for it, and the libraries that it needs never shadow the program's own.

#include <dlfcn.h>

#include <atomic>
#include <cstring>

#include "inject/text.h"
#include "support/log.h"

namespace margay::inject {

// Laid out by trampolines.S. The entry point's name follows it.
struct Slot {
  std::atomic<void*> target;

  const char* name() const { return reinterpret_cast<const char*>(this + 1); }
};

namespace {

void* load_emulator() {
  Dl_info shim{};
  dladdr(reinterpret_cast<void*>(&load_emulator), &shim);
  const int folder_length = std::strrchr(shim.dli_fname, '/') - shim.dli_fname;
  void* emulator = dlopen(Text("%.*s/libmargay.so", folder_length, shim.dli_fname).c_str(),
                          RTLD_NOW | RTLD_LOCAL);
  if (!emulator) give_up(Text("cannot load the emulator: %s", dlerror()));
  return emulator;
}

// Takes no lock of its own: a caller inside a library's constructor already holds the loader's.
void* emulator() {
  static std::atomic<void*> handle;
  if (!handle) handle = load_emulator();
  return handle;
}

}  // namespace

extern "C" void* margay_bind(Slot& slot) {
  // A function whose meaning changed between major versions has a twin such as NAME_cuda12.
  void* target = dlsym(emulator(), Text("%s_cuda%d", slot.name(), MARGAY_CUDA_MAJOR).c_str());
  if (!target) target = dlsym(emulator(), slot.name());
  if (!target) {
    give_up(
        Text("the program calls %s, which margay does not emulate yet; only code that does "
             "without it can run",
             slot.name()));
  }
  return slot.target = target;
}

}  // namespace margay::inject
