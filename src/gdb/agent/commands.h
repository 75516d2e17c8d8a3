#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gdb/agent/coordinates.h"

namespace margay::gdb {

// What `set cuda` sets.
struct Settings {
  enum class Scope : u8 { None, Application, All };  // All takes in copies and fills.

  Scope break_on_launch = Scope::None;
  Scope kernel_events = Scope::None;
};

// What has happened since the user last saw a stop. gdb goes on from most stops by itself.
struct News {
  struct Passed {
    u64 address;
    u64 hits;
    std::string first;
  };

  u64 steps = 0;
  std::vector<std::string> lines;
  std::vector<Passed> passed;
  std::set<std::string> shadows;
};

// The agent's side of the extension's requests; see proxy/requests.h.
class Commands {
 public:
  explicit Commands(Gpu& gpu) : gpu_(gpu) {}

  std::string answer(std::string_view request);

  Settings settings;
  News news;
  std::string exception;  // The kind of fault, while stopped at one.

 private:
  class Request;

  Gpu& gpu_;
  std::optional<Position> announced_;
  std::string divergence_;  // As last told.
};

}  // namespace margay::gdb
