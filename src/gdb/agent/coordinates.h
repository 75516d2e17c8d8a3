#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gdb/agent/gpu.h"

// Names for threads, in cuda-gdb's words.
namespace margay::gdb {

enum class Axis : u8 { Kernel, Grid, Block, Thread, Device, Sm, Warp, Lane };
inline constexpr std::array<std::string_view, 8> kAxisNames = {"kernel", "grid", "block", "thread",
                                                               "device", "sm",   "warp",  "lane"};

// A warp of a resident block. Warps are numbered across the blocks that share an SM.
struct Seat {
  machine::Thread thread(u32 lane) const { return {*launch->grid, *block, *warp, lane}; }

  device::Launch* launch;
  machine::Block* block;
  machine::Warp* warp;
  u32 number;
};

std::vector<Seat> seats_of(const Gpu& gpu);  // By launch, block and warp.

// Where a thread is on every axis. Those that have one number keep it in x.
class Position {
 public:
  Position(const Seat& seat, u32 lane);
  Position(const Gpu& gpu, const machine::Thread& thread);

  Dim3 operator[](Axis axis) const { return values_[static_cast<u8>(axis)]; }
  std::string text(Axis axis) const;
  bool operator==(const Position&) const = default;

 private:
  std::array<Dim3, kAxisNames.size()> values_;
};

// Words such as "block (1,2,0) thread 5". An axis may also be named with no value.
class Coordinates {
 public:
  // Throws Error. "current" stands for the value in `focus`.
  Coordinates(std::string_view text, const std::optional<Position>& focus);

  bool names(Axis axis) const { return values_[static_cast<u8>(axis)].has_value(); }
  bool fixes(Axis axis) const;
  bool fixes_any() const;
  void fix(Axis axis, Dim3 at) { values_[static_cast<u8>(axis)] = {at.x, at.y, at.z}; }

  // The value, with what was left out taken from `otherwise`.
  Dim3 resolve(Axis axis, Dim3 otherwise) const;
  bool allows(Axis axis, Dim3 value) const { return resolve(axis, value) == value; }
  bool allows(const Position& position) const;

 private:
  using Value = std::array<std::optional<u32>, 3>;

  std::array<std::optional<Value>, kAxisNames.size()> values_;
};

// "kernel 0, block (0,0,0)": the axes that are named, or all if none is.
std::string describe(const Position& position, const Coordinates& named = {"", {}});

// Throws Error, and leaves the focus alone, if there is no such live thread.
void switch_focus(Gpu& gpu, const Coordinates& wanted);

}  // namespace margay::gdb
