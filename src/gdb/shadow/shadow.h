#pragma once

#include <span>

#include "gdb/shadow/host_object.h"
#include "gdb/shadow/tables.h"
#include "ir/module.h"
#include "support/cache.h"

namespace margay::gdb::shadow {

// A module's shadow, from the cache. It is written first if it is missing or damaged.
class Shadow {
 public:
  explicit Shadow(const ir::Module& module);  // Throws, naming the module.

  const ShadowFile& file() const { return file_; }
  std::span<const FunctionRecord> functions() const { return functions_; }
  std::span<const Home> homes() const { return homes_; }
  std::span<const Save> saves() const { return saves_; }

 private:
  ShadowFile file_;
  std::optional<Cache::Entry> entry_;
  std::span<const FunctionRecord> functions_;
  std::span<const Home> homes_;
  std::span<const Save> saves_;
};

}  // namespace margay::gdb::shadow
