// libmargay.so: the emulator, put together inside the program's process.

#include "api/startup.h"

#include "checks/checks.h"
#include "compare/compare.h"
#include "console/attach.h"
#include "gdb/agent/agent.h"
#include "trace/trace.h"

namespace margay::inject {
namespace {

void equip(device::Device& device) {
  const Command command = device.options().command;
  // First, so that a launch's last instructions come before the report on its fault.
  if (command == Command::Trace) trace::install(device);
  checks::install(device);
  if (command == Command::Compare) compare::install(device);
  console::attach(device);
  if (command == Command::Gdb) gdb::install_agent(device);
}

[[gnu::constructor]] void on_load() { api::on_device_created(equip); }

}  // namespace
}  // namespace margay::inject
