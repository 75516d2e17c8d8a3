// libmargay.so: the emulator, put together inside the program's process.

#include "api/startup.h"

#include "checks/checks.h"
#include "console/attach.h"
#include "gdb/agent/agent.h"

namespace margay::inject {
namespace {

void equip(device::Device& device) {
  checks::install(device);
  console::attach(device);
  if (device.options().command == Command::Gdb) gdb::install_agent(device);
}

[[gnu::constructor]] void on_load() { api::on_device_created(equip); }

}  // namespace
}  // namespace margay::inject
