#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "gdb/proxy/host_objects.h"
#include "gdb/remote/packets.h"

namespace margay::gdb {

// gdb sends a breakpoint bare when it cannot compile the condition, and then tests each stop
// itself, a thousand or so a second. The extension tells the proxy those conditions, so that the
// agent can leave out the threads that fail them.
class Filters {
 public:
  using Conditions = std::map<u64, std::vector<std::string>>;  // By address.

  // Returns the notice for the agent.
  std::string set(const Conditions& conditions, const HostObjects& objects);

  void note_breakpoint(const TrapPacket& trap);

  // For conditions that neither could compile. Each is given once.
  std::string take_warnings();

 private:
  std::multimap<u64, std::string> warnings_;
  std::set<u64> bare_;
  std::set<std::string> given_;
};

}  // namespace margay::gdb
