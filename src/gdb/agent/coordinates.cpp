#include "gdb/agent/coordinates.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>

#include "report/finding.h"
#include "support/error.h"

namespace margay::gdb {
namespace {

using enum Axis;

constexpr Axis kAxes[] = {Kernel, Grid, Block, Thread, Device, Sm, Warp, Lane};

std::string_view name_of(Axis axis) { return kAxisNames[static_cast<u8>(axis)]; }
bool has_three_parts(Axis axis) { return axis == Block || axis == Thread; }

Seat seat_of(const Gpu& gpu, const machine::Thread& thread) {
  const std::vector<Seat> seats = seats_of(gpu);
  return *std::ranges::find(seats, &thread.warp, &Seat::warp);
}

// Words and commas. Brackets are only for the eye.
std::vector<std::string> tokens_in(std::string_view text) {
  std::vector<std::string> tokens;
  bool is_in_word = false;
  for (const char letter : text) {
    const bool is_gap = std::isspace(static_cast<u8>(letter)) || letter == '(' || letter == ')';
    if (!is_gap && (!is_in_word || letter == ',')) tokens.emplace_back();
    if (!is_gap) tokens.back() += letter;
    is_in_word = !is_gap && letter != ',';
  }
  return tokens;
}

std::optional<u32> part_from(const std::string& token, Axis axis) {
  if (token == "*" || token == "any") return std::nullopt;
  u32 number = 0;
  const char* end = token.data() + token.size();
  const auto result = std::from_chars(token.data(), end, number);
  if (result.ptr != end || result.ec != std::errc()) {
    throw Error("\"{}\" is not a coordinate of a {}.", token, name_of(axis));
  }
  return number;
}

device::Launch& launch_for(const Gpu& gpu, const Coordinates& wanted) {
  if (!wanted.fixes(Kernel) && !wanted.fixes(Grid)) return *gpu.session.launch();
  for (device::Launch* launch : gpu.launches) {
    const u32 number = kernel_number(launch->grid->launch());
    if (wanted.allows(Kernel, {number}) && wanted.allows(Grid, {number + 1})) return *launch;
  }
  throw Error("no such kernel is running");
}

// The thread that the coordinates allow and that keeps most of the present position.
std::optional<std::pair<Seat, u32>> nearest(const Gpu& gpu, const Coordinates& wanted,
                                            const Position& now) {
  std::optional<std::pair<Seat, u32>> best;
  s64 most_kept = -1;
  for (const Seat& seat : seats_of(gpu)) {
    for (const u32 lane : machine::EachLane(seat.warp->live)) {
      const Position position(seat, lane);
      if (!wanted.allows(position)) continue;
      const s64 kept =
          std::ranges::count_if(kAxes, [&](Axis axis) { return position[axis] == now[axis]; });
      if (kept > most_kept) std::tie(best, most_kept) = std::pair(std::pair(seat, lane), kept);
    }
  }
  return best;
}

}  // namespace

std::vector<Seat> seats_of(const Gpu& gpu) {
  std::vector<Seat> seats;
  std::map<u32, u32> taken;  // By SM.
  for (device::Launch* launch : gpu.launches) {
    std::vector<machine::Block*> blocks = launch->grid->resident_blocks();
    std::ranges::sort(blocks, {}, &machine::Block::index);
    for (machine::Block* block : blocks) {
      for (machine::Warp& warp : block->warps) {
        seats.push_back({launch, block, &warp, taken[block->sm]++});
      }
    }
  }
  return seats;
}

Position::Position(const Seat& seat, u32 lane) {
  const u32 kernel = kernel_number(seat.launch->grid->launch());
  values_ = {Dim3{kernel}, {kernel + 1},     seat.block->position, seat.thread(lane).position(),
             {0},          {seat.block->sm}, {seat.number},        {lane}};
}

Position::Position(const Gpu& gpu, const machine::Thread& thread)
    : Position(seat_of(gpu, thread), thread.lane) {}

std::string Position::text(Axis axis) const {
  return has_three_parts(axis) ? report::to_text((*this)[axis]) : std::to_string((*this)[axis].x);
}

Coordinates::Coordinates(std::string_view text, const std::optional<Position>& focus) {
  std::optional<Axis> axis;
  u32 part = 0;
  for (const std::string& token : tokens_in(text)) {
    if (const Axis* named = std::ranges::find(kAxes, token, name_of); named != std::end(kAxes)) {
      axis = *named;
      values_[static_cast<u8>(*axis)].emplace();
      part = 0;
      continue;
    }
    if (!axis) {
      throw Error("\"{}\" is not kernel, grid, block, thread, device, sm, warp or lane.", token);
    }
    Value& value = *values_[static_cast<u8>(*axis)];
    if (token == "current") {
      if (!focus) throw Error("Focus not set on any active CUDA kernel.");
      fix(*axis, (*focus)[*axis]);
    } else if (token == "," ? ++part == (has_three_parts(*axis) ? 3 : 1)
                            : value[part].has_value()) {
      throw Error("Too many coordinates for a {}, at \"{}\".", name_of(*axis), token);
    } else if (token != ",") {
      value[part] = part_from(token, *axis);
    }
  }
}

bool Coordinates::fixes(Axis axis) const {
  return names(axis) && *values_[static_cast<u8>(axis)] != Value{};
}

bool Coordinates::fixes_any() const {
  return std::ranges::any_of(kAxes, [&](Axis axis) { return fixes(axis); });
}

Dim3 Coordinates::resolve(Axis axis, Dim3 otherwise) const {
  const auto [x, y, z] = values_[static_cast<u8>(axis)].value_or(Value{});
  return {x.value_or(otherwise.x), y.value_or(otherwise.y), z.value_or(otherwise.z)};
}

bool Coordinates::allows(const Position& position) const {
  return std::ranges::all_of(kAxes, [&](Axis axis) { return allows(axis, position[axis]); });
}

std::string describe(const Position& position, const Coordinates& named) {
  const bool all = std::ranges::none_of(kAxes, [&](Axis axis) { return named.names(axis); });
  std::string text;
  for (const Axis axis : kAxes) {
    if (!all && !named.names(axis)) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name_of(axis), position.text(axis));
  }
  return text;
}

void switch_focus(Gpu& gpu, const Coordinates& wanted) {
  const Position now(gpu, *gpu.focus());
  if (!wanted.allows(Device, {0})) throw Error("there is only device 0");

  device::Launch& launch = launch_for(gpu, wanted);
  const bool stays = &launch == gpu.session.launch();
  const Dim3 block = wanted.resolve(Block, stays ? now[Block] : Dim3{});
  const Dim3 thread = wanted.resolve(Thread, stays ? now[Thread] : Dim3{});
  const Dim3 grid = launch.grid->launch().grid;
  const bool is_resident =
      grid.contains(block) && launch.grid->resident_block(grid.index_of(block));
  const bool is_physical = wanted.fixes(Sm) || wanted.fixes(Warp) || wanted.fixes(Lane);

  // This starts a block whose turn has not come, and says exactly why a thread cannot be had.
  if ((wanted.fixes(Block) && !is_resident) || (wanted.fixes(Thread) && !is_physical)) {
    gpu.session.set_focus(launch, block, thread);
    if (!is_physical) return;
  }

  // What was left out is kept where it must be, and otherwise where it can be.
  Coordinates narrowed = wanted;
  if (wanted.fixes(Block)) narrowed.fix(Block, block);
  if (!wanted.fixes(Block) && !wanted.fixes(Kernel) && !wanted.fixes(Grid) && !wanted.fixes(Sm)) {
    narrowed.fix(Sm, now[Sm]);
    if (!wanted.fixes(Warp)) narrowed.fix(Warp, now[Warp]);
  }
  const auto found = nearest(gpu, narrowed, now);
  if (!found) throw Error("no live thread is there");
  const auto& [seat, lane] = *found;
  gpu.session.set_focus(*seat.launch, seat.block->position, seat.thread(lane).position());
}

}  // namespace margay::gdb
