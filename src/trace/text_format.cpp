#include <fmt/format.h>

#include <algorithm>

#include "trace/format.h"

namespace margay::trace {
namespace {

using machine::EachLane;
using machine::first_lane;
using machine::LaneMask;
using report::to_text;

// One value if the lanes agree, "first+step" if they count up by lane, or else all of them.
template <class T>
void append_values(std::string& out, const std::array<T, machine::kWarpSize>& values,
                   LaneMask lanes) {
  const u32 first = first_lane(lanes);
  const u32 second = lanes == machine::lane_bit(first) ? first : first_lane(lanes & (lanes - 1));
  const bool rises = values[second] > values[first] && std::popcount(lanes) > 2;
  const T step = rises ? (values[second] - values[first]) / (second - first) : 0;
  bool regular = true;
  for (const u32 lane : EachLane(lanes)) {
    regular &= values[lane] == values[first] + step * (lane - first);
  }

  auto to = std::back_inserter(out);
  if (regular) {
    fmt::format_to(to, "{:x}", values[first]);
    if (step != 0) fmt::format_to(to, "+{:x}", step);
    return;
  }
  for (const u32 lane : EachLane(lanes)) {
    fmt::format_to(to, "{}{:x}", lane == first ? '[' : ' ', values[lane]);
  }
  out += ']';
}

std::string shape_of(const device::Extent& extent) {
  return extent.bytes() == extent.width
             ? fmt::format("{} bytes", extent.width)
             : fmt::format("{} x {} x {} bytes", extent.width, extent.height, extent.depth);
}

class TextFormat final : public Format {
 public:
  void launch(std::string& out, const device::Launch& launch) override {
    const machine::Launch& shape = launch.grid->launch();
    out += fmt::format("launch {}: {} <<<{}, {}, {}>>> on stream {}, from the {} in {}\n",
                       launch.id, report::printable(launch.function.name), to_text(shape.grid),
                       to_text(shape.block), shape.dynamic_shared_bytes, launch.stream,
                       is_ptx(*shape.kernel->code) ? "PTX" : "SASS",
                       report::printable(launch.function.module.host_object()));
  }

  void copy(std::string& out, const device::Copy& copy, std::string_view api, u64 stream) override {
    out += fmt::format("{}: {} from {:#x} to {:#x} on stream {}\n", api, shape_of(copy.extent),
                       copy.from.address, copy.to.address, stream);
  }

  void fill(std::string& out, const device::Fill& fill, std::string_view api, u64 stream) override {
    out += fmt::format("{}: {} of {:#04x} at {:#x} on stream {}\n", api, shape_of(fill.extent),
                       fill.value, fill.to.address, stream);
  }

  void instruction(std::string& out, const Executed& executed) override {
    auto to = std::back_inserter(out);
    const auto [x, y, z] = executed.block;
    fmt::format_to(to, "  ({},{},{}) w{} {:08x} ", x, y, z, executed.warp, executed.lanes);
    append_place(out, executed.pc);
    out += report::printable(executed.pc->text);

    for (const Executed::Write& write : executed.writes) {
      fmt::format_to(to, "  | {} = ", write.name->name);
      append_values(out, write.values, executed.lanes);
    }
    for (const machine::Access& access : executed.accesses)
      append_access(out, access, access.lanes);
    out += '\n';
  }

 private:
  static void append_place(std::string& out, machine::Pc pc) {
    auto to = std::back_inserter(out);
    if (const std::optional<u32> index = pc->location) {
      const ir::SourceLocation& location = pc.code->body().locations[*index];
      const std::string_view file = location.file;
      fmt::format_to(to, "{}:{} ", report::printable(file.substr(file.rfind('/') + 1)),
                     location.line);
    }
    if (is_ptx(*pc.code)) {
      fmt::format_to(to, "({}) ", pc.instruction);
    } else {
      fmt::format_to(to, "/*{:04x}*/ ", pc.instruction * 16);
    }
  }

  // Addresses are shown within their space, unless the lanes differ in that.
  static void append_access(std::string& out, machine::Access access, LaneMask lanes) {
    ir::Space space = ir::space_of(access.addresses[first_lane(lanes)]);
    for (const u32 lane : EachLane(lanes)) {
      if (ir::space_of(access.addresses[lane]) != space) space = ir::Space::Generic;
    }
    for (const u32 lane : EachLane(lanes))
      access.addresses[lane] -= u64{ir::window_of(space)} << 32;
    fmt::format_to(std::back_inserter(out), "  | {} {} {} ", name_of(access.kind), access.bytes,
                   ir::name_of(space));
    append_values(out, access.addresses, lanes);
  }
};

}  // namespace

std::unique_ptr<Format> text_format() { return std::make_unique<TextFormat>(); }

}  // namespace margay::trace
