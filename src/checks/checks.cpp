#include "checks/checks.h"

#include "checks/checkers.h"

namespace margay::checks {

void install(device::Device& device) {
  const Checks& wanted = device.options().checks;
  explain_faults(device);
  if (wanted.api || wanted.memory) check_api_calls(device);
  if (wanted.memory) check_host_accesses(device);
  if (wanted.leak) check_leaks(device);
}

}  // namespace margay::checks
