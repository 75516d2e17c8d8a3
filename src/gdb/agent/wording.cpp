#include "gdb/agent/wording.h"

#include <algorithm>
#include <bit>

#include "binary/host_symbols.h"
#include "debug/inspect.h"
#include "report/finding.h"
#include "support/error.h"

namespace margay::gdb {
namespace {

using machine::LaneMask;

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// An instruction with no line of its own belongs to the line that it leads to.
const ir::SourceLocation* next_source(machine::Pc pc) {
  const size_t count = pc.code->body().instructions.size();
  for (size_t left = count; left > 0 && pc.instruction < count; --left) {
    if (const ir::SourceLocation* source = debug::source_of(pc)) return source;
    const auto* jump =
        pc->guard || pc->ops.empty() ? nullptr : std::get_if<ir::Jump>(&pc->ops.back());
    pc.instruction = jump ? jump->target : pc.instruction + 1;
  }
  return nullptr;
}

// "lanes 0-4,9 wait", from "waits" and "wait".
std::string lanes_that(LaneMask lanes, std::string_view one_does, std::string_view many_do) {
  const bool is_one = std::has_single_bit(lanes);
  std::string ranges;
  while (lanes != 0) {
    const u32 first = machine::first_lane(lanes);
    const u32 last = first + std::countr_one(lanes >> first) - 1;
    ranges += fmt::format("{}{}", ranges.empty() ? "" : ",", first);
    if (last != first) ranges += fmt::format("-{}", last);
    lanes &= ~1U << last;
  }
  return fmt::format("lane{} {} {}", is_one ? "" : "s", ranges, is_one ? one_does : many_do);
}

std::string place_text(const Gpu& gpu, machine::Pc pc, machine::Pc seen_from) {
  const auto [file, line] = file_and_line(pc);
  if (line == 0) return fmt::format("{:#x}", gpu.addresses.address_of(pc));
  return file == file_and_line(seen_from).first ? fmt::format("line {}", line)
                                                : fmt::format("{}:{}", file, line);
}

}  // namespace

machine::Thread require_focus(const Gpu& gpu) {
  if (const auto focus = gpu.focus()) return *focus;
  throw Error("Focus not set on any active CUDA kernel.");
}

std::string short_name(const device::Launch& launch) {
  std::string_view name = launch.function.name;
  if (name.starts_with("void ")) name.remove_prefix(5);
  if (!name.ends_with(')')) return std::string(name);
  for (u32 open = 0; !name.empty();) {
    open += (name.back() == ')') - (name.back() == '(');
    name.remove_suffix(1);
    if (open == 0) break;
  }
  return std::string(name);
}

std::string launch_text(const device::Launch& launch) {
  const machine::Launch& shape = launch.grid->launch();
  return fmt::format("{}<<<{},{}>>>", short_name(launch), report::to_text(shape.grid),
                     report::to_text(shape.block));
}

std::pair<std::string, u32> file_and_line(machine::Pc pc) {
  const ir::SourceLocation* source = next_source(pc);
  if (!source) return {"n/a", 0};
  return {report::printable(base_name(source->file)), source->line};
}

std::string divergence_text(const Gpu& gpu, const machine::Thread& thread) {
  const debug::Divergence divergence = debug::divergence_of(thread);
  if (divergence.elsewhere.empty()) return "";

  std::vector<std::pair<std::string, LaneMask>> places;
  for (const machine::Path& path : divergence.elsewhere) {
    std::string place = place_text(gpu, thread.warp.pc_of(path), debug::pc_of(thread));
    auto same = std::ranges::find(places, place, &std::pair<std::string, LaneMask>::first);
    if (same == places.end()) same = places.insert(same, {std::move(place), 0});
    same->second |= path.lanes;
  }
  std::string text = lanes_that(divergence.here, "is here", "are here");
  for (const auto& [place, lanes] : places) {
    text += fmt::format("; {} at {}", lanes_that(lanes, "waits", "wait"), place);
  }
  if (divergence.exited != 0)
    text += "; " + lanes_that(divergence.exited, "has exited", "have exited");
  return text;
}

std::vector<std::string> host_frames(const device::Caller& caller) {
  std::vector<std::string> lines;
  for (const binary::HostFrame& frame : binary::symbolize(caller.trace)) {
    const std::string place = frame.line != 0
                                  ? fmt::format("{}:{}", base_name(frame.file), frame.line)
                                  : fmt::format("{}+{:#x}", base_name(frame.object), frame.offset);
    lines.push_back(report::printable(
        frame.function.empty() ? place : fmt::format("{} at {}", frame.function, place)));
  }
  return lines;
}

}  // namespace margay::gdb
