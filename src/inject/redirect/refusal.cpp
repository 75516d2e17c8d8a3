#include "inject/redirect/refusal.h"

#include <dlfcn.h>

#include <cstdio>

#include "support/log.h"

namespace margay::inject {
namespace {

link_map* running_program = nullptr;

}  // namespace

void note_program_started(link_map& executable) { running_program = &executable; }
bool program_has_started() { return running_program != nullptr; }

void refuse(std::string_view message) {
  // An audit library has a libc of its own, whose stdout is not the program's.
  if (running_program) {
    auto* flush = reinterpret_cast<decltype(&fflush)>(dlsym(running_program, "fflush_unlocked"));
    auto* stream = static_cast<FILE**>(dlsym(running_program, "stdout"));
    if (flush && stream) flush(*stream);
  }
  give_up(message);
}

}  // namespace margay::inject
