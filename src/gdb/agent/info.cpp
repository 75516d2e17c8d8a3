#include "gdb/agent/info.h"

#include <algorithm>
#include <bit>

#include "debug/inspect.h"
#include "gdb/agent/coordinates.h"
#include "gdb/agent/registers.h"
#include "gdb/agent/wording.h"
#include "support/error.h"

namespace margay::gdb {
namespace {

using enum Axis;
using device::Description;
using machine::EachLane;
using report::to_text;
using std::to_string;

constexpr u32 kRegistersPerLane = 256;
constexpr u32 kWarpsPerSm = 64;

std::string mask_text(machine::LaneMask lanes) { return fmt::format("{:#010x}", lanes); }
std::string address_text(u64 address) { return fmt::format("{:#018x}", address); }

// With a digit for each four of `count`.
std::string mask_text(const std::vector<u32>& members, u32 count) {
  std::vector<u8> digits((count + 7) / 8 * 2);
  for (const u32 member : members)
    digits.at(digits.size() - 1 - member % count / 4) |= 1 << member % count % 4;
  std::string text = "0x";
  for (const u8 digit : digits) text += fmt::format("{:x}", digit);
  return text;
}

class Surveyor {
 public:
  Surveyor(const Gpu& gpu, const Enquiry& enquiry)
      : gpu_(gpu),
        enquiry_(enquiry),
        focus_(gpu.focus()),
        here_(focus_ ? std::optional(Position(gpu, *focus_)) : std::nullopt),
        filter_(enquiry.filter, here_) {}

  Table devices();
  Table sms();
  Table kernels();
  Table blocks();
  Table threads();
  Table warps();
  Table lanes();
  Table barriers();

 private:
  // Threads in a row that stand at one instruction.
  struct Stretch {
    const machine::Launch* launch;
    machine::Pc pc;
    debug::ThreadId first;
    debug::ThreadId last;
    u64 count;
    bool has_focus;
  };

  // With no filter, a table of hardware keeps to the focus's part of it.
  void keep_near_focus(std::initializer_list<Axis> axes);
  machine::LaneMask allowed_lanes(const Seat& seat, machine::LaneMask among) const;
  std::vector<Seat> allowed_seats() const;
  std::string sms_mask(const device::Launch* launch) const;
  bool is_focus(const Seat& seat) const { return focus_ && &focus_->warp == seat.warp; }

  // Visits each block that has not finished and that the filter allows, with its seats: none if
  // it has yet to start.
  template <class Visit>
  void for_each_block(Visit visit) const;
  std::vector<Stretch> stretches() const;

  const Gpu& gpu_;
  const Enquiry& enquiry_;
  const std::optional<machine::Thread> focus_;
  const std::optional<Position> here_;
  Coordinates filter_;
};

void Surveyor::keep_near_focus(std::initializer_list<Axis> axes) {
  if (!here_ || filter_.fixes(Kernel) || filter_.fixes(Grid) || filter_.fixes(Block)) return;
  for (const Axis axis : axes) {
    if (filter_.names(axis) || (axis == Warp && filter_.fixes(Thread))) return;
    filter_.fix(axis, (*here_)[axis]);
  }
}

machine::LaneMask Surveyor::allowed_lanes(const Seat& seat, machine::LaneMask among) const {
  for (const u32 lane : EachLane(among)) {
    if (!filter_.allows(Position(seat, lane))) among &= ~machine::lane_bit(lane);
  }
  return among;
}

std::vector<Seat> Surveyor::allowed_seats() const {
  std::vector<Seat> seats = seats_of(gpu_);
  std::erase_if(seats, [&](const Seat& seat) { return allowed_lanes(seat, seat.warp->live) == 0; });
  return seats;
}

std::string Surveyor::sms_mask(const device::Launch* launch) const {
  std::vector<u32> sms;
  for (const Seat& seat : seats_of(gpu_)) {
    if (!launch || seat.launch == launch) sms.push_back(seat.block->sm);
  }
  return mask_text(sms, Description::kSmCount);
}

template <class Visit>
void Surveyor::for_each_block(Visit visit) const {
  const std::vector<Seat> seats = allowed_seats();
  const bool needs_seat = filter_.fixes(Sm) || filter_.fixes(Warp) || filter_.fixes(Lane);
  auto next = seats.begin();
  for (const device::Launch* each : gpu_.launches) {
    const machine::Launch& launch = each->grid->launch();
    const u32 kernel = kernel_number(launch);
    if (!filter_.allows(Kernel, {kernel}) || !filter_.allows(Grid, {kernel + 1})) continue;
    const bool lists_pending = !needs_seat && filter_.allows(Device, {0}) &&
                               launch.block.contains(filter_.resolve(Thread, {}));
    for (u64 index = 0; index < launch.grid.volume(); ++index) {
      const auto first = next;
      while (next != seats.end() && next->launch == each && next->block->index == index) ++next;
      if (next != first || (lists_pending && !each->grid->has_started(index) &&
                            filter_.allows(Block, launch.grid.position(index)))) {
        visit(launch, index, std::span(first, next));
      }
    }
  }
}

Table Surveyor::devices() {
  const Description& device = gpu_.device.description();
  return {"Devices",
          {{"device", "Dev"},
           {"pci_bus", "PCI Bus/Dev ID"},
           {"name", "Name"},
           {"description", "Description"},
           {"sm_type", "SM Type"},
           {"num_sms", "SMs"},
           {"num_warps", "Warps/SM"},
           {"num_lanes", "Lanes/Warp"},
           {"num_regs", "Max Regs/Lane"},
           {"active_sms_mask", "Active SMs Mask"}},
          {{focus_.has_value(),
            "",
            {"0", "-", device.name(), "margay", fmt::format("sm_{}", device.arch),
             to_string(Description::kSmCount), to_string(device.threads_per_sm / ir::kWarpSize),
             to_string(ir::kWarpSize), to_string(kRegistersPerLane), sms_mask(nullptr)}}}};
}

Table Surveyor::sms() {
  std::map<u32, std::vector<u32>> warps;
  for (const Seat& seat : allowed_seats()) warps[seat.block->sm].push_back(seat.number);
  Table table{"Sms", {{"sm", "SM", 3}, {"active_warps_mask", "Active Warps Mask"}}};
  for (const auto& [sm, numbers] : warps) {
    table.rows.push_back({here_ && (*here_)[Sm].x == sm,
                          "Device 0",
                          {to_string(sm), mask_text(numbers, kWarpsPerSm)}});
  }
  return table;
}

Table Surveyor::kernels() {
  Table table{"Kernels",
              {{"kernel", "Kernel"},
               {"parent", "Parent"},
               {"device", "Dev"},
               {"grid", "Grid"},
               {"status", "Status"},
               {"sms_mask", "SMs Mask"},
               {"gridDim", "GridDim"},
               {"blockDim", "BlockDim"},
               {"invocation", "Invocation", 0, true}}};
  for (const device::Launch* each : gpu_.launches) {
    const machine::Launch& launch = each->grid->launch();
    const u32 kernel = kernel_number(launch);
    if (!filter_.allows(Kernel, {kernel}) || !filter_.allows(Grid, {kernel + 1})) continue;
    const bool is_current = focus_ && each == gpu_.session.launch();
    const std::string call =
        fmt::format("{}({})", short_name(*each), is_current ? enquiry_.arguments : "...");
    table.rows.push_back({is_current,
                          "",
                          {to_string(kernel), "-", "0", to_string(launch.id), "Active",
                           sms_mask(each), to_text(launch.grid), to_text(launch.block), call}});
  }
  return table;
}

Table Surveyor::blocks() {
  struct Run {
    const machine::Launch* launch;
    bool is_resident;
    u64 first;
    u64 last;
  };
  std::vector<Run> runs;
  for_each_block([&](const machine::Launch& launch, u64 index, std::span<const Seat> seats) {
    if (runs.empty() || runs.back().launch != &launch || runs.back().last + 1 != index ||
        runs.back().is_resident == seats.empty()) {
      runs.push_back({&launch, !seats.empty(), index});
    }
    runs.back().last = index;
  });

  Table table{"Blocks",
              {{"kernel"},
               {"from", "BlockIdx"},
               {"to", "To BlockIdx"},
               {"count", "Count"},
               {"state", "State"}}};
  for (const auto& [launch, is_resident, first, last] : runs) {
    const std::string kernel = to_string(kernel_number(*launch));
    table.rows.push_back(
        {focus_ && &focus_->grid.launch() == launch && focus_->block.index - first <= last - first,
         "Kernel " + kernel,
         {kernel, to_text(launch->grid.position(first)), to_text(launch->grid.position(last)),
          to_string(last - first + 1), is_resident ? "running" : "pending"}});
  }
  return table;
}

// A block that has not started is listed where it will stand once it has the focus.
std::vector<Surveyor::Stretch> Surveyor::stretches() const {
  std::vector<Stretch> all;
  const auto add = [&](const Stretch& more) {
    if (all.empty() || all.back().launch != more.launch || all.back().pc != more.pc) {
      return all.push_back(more);
    }
    all.back().last = more.last;
    all.back().count += more.count;
    all.back().has_focus |= more.has_focus;
  };
  for_each_block([&](const machine::Launch& launch, u64 index, std::span<const Seat> seats) {
    for (const Seat& seat : seats) {
      for (const u32 lane : EachLane(allowed_lanes(seat, seat.warp->live))) {
        const debug::ThreadId id = debug::id_of(seat.thread(lane));
        add({&launch, debug::pc_of(seat.thread(lane)), id, id, 1,
             is_focus(seat) && focus_->lane == lane});
      }
    }
    if (!seats.empty()) return;
    const Dim3 low = filter_.resolve(Thread, {});
    const Dim3 high = filter_.resolve(Thread, launch.block.position(launch.block.volume() - 1));
    const Dim3 shape{high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1};
    add({&launch,
         {launch.kernel->code, 0},
         {index, static_cast<u32>(launch.block.index_of(low))},
         {index, static_cast<u32>(launch.block.index_of(high))},
         shape.volume()});
  });
  return all;
}

Table Surveyor::threads() {
  Table table{"Threads",
              {{"kernel"},
               {"from_blockIdx", "BlockIdx"},
               {"from_threadIdx", "ThreadIdx"},
               {"to_blockIdx", "To BlockIdx"},
               {"to_threadIdx", "ThreadIdx"},
               {"count", "Count"},
               {"virtual_pc", "PC"},
               {"filename", "Filename"},
               {"line", "Line", 5}}};
  for (const auto& [launch, pc, first, last, count, has_focus] : stretches()) {
    const std::string kernel = to_string(kernel_number(*launch));
    const auto [file, line] = file_and_line(pc);
    table.rows.push_back(
        {has_focus,
         "Kernel " + kernel,
         {kernel, to_text(launch->grid.position(first.block)),
          to_text(launch->block.position(first.thread)), to_text(launch->grid.position(last.block)),
          to_text(launch->block.position(last.thread)), to_string(count),
          address_text(gpu_.addresses.address_of(pc)), file, to_string(line)}});
  }
  return table;
}

// In the focus's warp, its lanes are the active ones. In another, those that will run next.
const machine::Path& active_path(const Seat& seat, const std::optional<machine::Thread>& focus) {
  if (focus && &focus->warp == seat.warp) return debug::path_of(*focus);
  const machine::Path* next = seat.warp->next_path();
  return next ? *next : seat.warp->paths.front();
}

Table Surveyor::warps() {
  keep_near_focus({Sm});
  Table table{"Warps",
              {{"warp", "Wp"},
               {"active_lanes_mask", "Active Lanes Mask"},
               {"divergent_lanes_mask", "Divergent Lanes Mask"},
               {"active_physical_pc", "Active PC"},
               {"kernel", "Kernel"},
               {"blockIdx", "BlockIdx"},
               {"threadIdx", "First Active ThreadIdx"}}};
  for (const Seat& seat : allowed_seats()) {
    const machine::Path& path = active_path(seat, focus_);
    const Position first(seat, machine::first_lane(path.lanes));
    table.rows.push_back(
        {is_focus(seat),
         "Device 0 SM " + first.text(Sm),
         {first.text(Warp), mask_text(path.lanes), mask_text(seat.warp->live & ~path.lanes),
          address_text(gpu_.addresses.address_of(seat.warp->pc_of(path))), first.text(Kernel),
          first.text(Block), first.text(Thread)}});
  }
  return table;
}

Table Surveyor::lanes() {
  keep_near_focus({Sm, Warp});
  Table table{"Lanes",
              {{"lane", "Ln"},
               {"state", "State"},
               {"physical_pc", "PC"},
               {"threadIdx", "ThreadIdx"},
               {"exception", "Exception"}}};
  for (const Seat& seat : allowed_seats()) {
    const machine::LaneMask active = active_path(seat, focus_).lanes;
    const std::optional<machine::Fault>& fault = seat.launch->grid->fault();
    const bool has_fault =
        fault && fault->block == seat.block->index && fault->warp == seat.warp->index;
    for (const u32 lane : EachLane(allowed_lanes(seat, seat.warp->live))) {
      const Position position(seat, lane);
      const machine::LaneMask bit = machine::lane_bit(lane);
      table.rows.push_back(
          {position == here_,
           fmt::format("Device 0 SM {} Warp {}", seat.block->sm, seat.number),
           {position.text(Lane), (active & bit) != 0 ? "active" : "divergent",
            address_text(gpu_.addresses.address_of(debug::pc_of(seat.thread(lane)))),
            position.text(Thread),
            has_fault && (fault->lanes & bit) != 0 ? enquiry_.exception : "None"}});
    }
  }
  return table;
}

Table Surveyor::barriers() {
  Table table{"Barriers",
              {{"kernel"},
               {"blockIdx", "BlockIdx"},
               {"warp", "Wp"},
               {"barrier", "Barrier"},
               {"waiting_lanes_mask", "Waiting Lanes Mask"},
               {"missing", "Threads Elsewhere"},
               {"virtual_pc", "PC"},
               {"filename", "Filename"},
               {"line", "Line", 5}}};
  using State = machine::Path::State;
  for (const Seat& seat : allowed_seats()) {
    for (const machine::Path& path : seat.warp->paths) {
      if (path.state == State::Ready) continue;
      const bool is_block_wide = path.state == State::AtBarrier;
      u32 elsewhere = 0;
      for (const machine::Warp& warp : seat.block->warps) {
        if (!is_block_wide && &warp != seat.warp) continue;
        for (const machine::Path& other : warp.paths) {
          const bool waits_too =
              other.state == path.state && (!is_block_wide || other.barrier == path.barrier);
          if (!waits_too) elsewhere += std::popcount(other.lanes);
        }
      }
      const Position first(seat, machine::first_lane(path.lanes));
      const machine::Pc pc = seat.warp->pc_of(path);
      const auto [file, line] = file_and_line(pc);
      table.rows.push_back({is_focus(seat) && &debug::path_of(*focus_) == &path,
                            "Kernel " + first.text(Kernel),
                            {first.text(Kernel), first.text(Block), first.text(Warp),
                             is_block_wide ? to_string(path.barrier) : "warp",
                             mask_text(path.lanes), to_string(elsewhere),
                             address_text(gpu_.addresses.address_of(pc)), file, to_string(line)}});
    }
  }
  return table;
}

}  // namespace

Table answer(const Gpu& gpu, const Enquiry& enquiry) {
  if (enquiry.topic == "registers")
    return register_table(gpu, enquiry.frame_address, enquiry.filter);

  static constexpr std::pair<std::string_view, Table (Surveyor::*)()> kTopics[] = {
      {"devices", &Surveyor::devices}, {"sms", &Surveyor::sms},
      {"kernels", &Surveyor::kernels}, {"blocks", &Surveyor::blocks},
      {"threads", &Surveyor::threads}, {"warps", &Surveyor::warps},
      {"lanes", &Surveyor::lanes},     {"barriers", &Surveyor::barriers},
  };
  for (const auto& [topic, survey] : kTopics) {
    if (topic == enquiry.topic) return (Surveyor(gpu, enquiry).*survey)();
  }
  throw Error("There is no table of {}.", enquiry.topic);
}

}  // namespace margay::gdb
