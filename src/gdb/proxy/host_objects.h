#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

#include "gdb/shadow/host_object.h"

namespace margay::gdb {

// The executables and libraries that hold device code, and where the program has them.
class HostObjects {
 public:
  explicit HostObjects(Options options) : options_(std::move(options)) {}

  // Reads the file, or reads it again. Throws.
  const shadow::HostObject& describe(const std::string& path);

  // Call whenever the program has run, since it may have loaded or unloaded libraries.
  void forget_places(pid_t process);

  // These take and give addresses in the program.
  std::optional<shadow::Stub> stub_at(u64 address);
  std::optional<shadow::Twin> twin_at(u64 address);

  struct Owner {
    std::string object;
    std::string shadow;
  };
  std::optional<Owner> owner_of(shadow::ModuleNumber module) const;

 private:
  struct Object {
    shadow::HostObject contents;
    u64 link_address = 0;  // Of its code, less the offset of that code in the file.
    std::optional<u64> bias;
  };

  void find_places();
  template <class Range>
  std::optional<Range> find(std::vector<Range> shadow::HostObject::* ranges, u64 address);

  Options options_;
  std::map<std::string, Object> objects_;  // By canonical path.
  pid_t process_ = 0;
  bool knows_places_ = false;
};

}  // namespace margay::gdb
