#include "api/startup.h"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

namespace margay::api {
namespace {

std::atomic<bool> in_use = false;
bool forked_in_use = false;

std::function<void(device::Device&)>& equipment() {
  static std::function<void(device::Device&)> equip;
  return equip;
}

void shut_down() {
  if (in_use && !forked_in_use) the_device().shut_down();
}

// Never destroyed, since calls come from exit handlers too.
device::Device& create_device() {
  auto& device = *new device::Device(options_from_environment());
  if (equipment()) equipment()(device);
  pthread_atfork(nullptr, nullptr, [] { forked_in_use = in_use; });
  std::atexit(shut_down);  // Before the program's own handlers, and so run after them.
  return device;
}

}  // namespace

void on_device_created(std::function<void(device::Device&)> equip) {
  equipment() = std::move(equip);
}

device::Device& the_device() {
  static device::Device& device = create_device();
  return device;
}

void begin_use() {
  if (in_use) return;
  the_device().engine().start();
  in_use = true;
}

bool was_forked_in_use() { return forked_in_use; }

}  // namespace margay::api
