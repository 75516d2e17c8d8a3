#pragma once

#include <string>

#include "gdb/agent/commands.h"
#include "gdb/agent/traps.h"

namespace margay::gdb {

// Serves the packets that the proxy passes on: all that do not resume the device.
class Target {
 public:
  Target(Gpu& gpu, Traps& traps, Commands& commands)
      : gpu_(gpu), traps_(traps), commands_(commands) {}

  // Whether a running kernel has to be stopped first.
  static bool needs_focus(std::string_view question);

  std::string answer(std::string_view packet);

  // Gives the program's code and variables their addresses. Throws.
  void add(machine::Program& program);

 private:
  std::string access_memory(MemoryPacket access, const std::optional<Twin>& twin) const;
  void load_modules(const std::string& host_object);

  Gpu& gpu_;
  Traps& traps_;
  Commands& commands_;
};

}  // namespace margay::gdb
