#include "checks/places.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "binary/host_symbols.h"
#include "support/demangle.h"

namespace margay::checks {
namespace {

using machine::Allocation;
using report::to_text;

constexpr u64 kNullPageEnd = 64 << 10;

// Past this, an address has no more to do with the nearest allocation than with any other.
constexpr u64 kFarthestMiss = u64{64} << 30;

// Enough to see both ends of a recursion that does not fold.
constexpr size_t kMostFrames = 40;

void add_frame(std::vector<report::Frame>& frames, report::Frame frame) {
  const auto place = [](const report::Frame& f) {
    return std::tie(f.function, f.file, f.line, f.place);
  };
  if (!frames.empty() && place(frames.back()) == place(frame)) {
    ++frames.back().repeats;
  } else {
    frames.push_back(std::move(frame));
  }
}

void shorten(std::vector<report::Frame>& frames) {
  if (frames.size() <= kMostFrames) return;
  const auto first = frames.begin() + kMostFrames / 2;
  const auto last = frames.end() - kMostFrames / 2;
  report::Frame gap{.function = "(other calls)", .repeats = 0};
  for (auto frame = first; frame != last; ++frame) gap.repeats += frame->repeats;
  frames.insert(frames.erase(first, last), gap);
}

// Machine code calls printf, malloc, free and assert as functions, which have no source to show.
bool is_the_drivers(const machine::Code& code) {
  const std::vector<ir::Instruction>& instructions = code.body().instructions;
  const auto is_service = [](const ir::Op& op) { return std::holds_alternative<ir::Service>(op); };
  return !code.function().is_kernel && instructions.size() == 1 &&
         std::ranges::any_of(instructions[0].ops, is_service);
}

// PTX gives line 0 to code that the compiler made up or merged, such as a memcpy's loop. ptxas
// leaves that to the line before it, and so does a report.
machine::StackFrame with_a_line(machine::StackFrame call) {
  const std::vector<ir::SourceLocation>& locations = call.pc.code->body().locations;
  if (!call.pc->location) return call;
  while (call.pc.instruction > 0 &&
         (!call.pc->location || locations[*call.pc->location].line == 0)) {
    --call.pc.instruction;
  }
  return call;
}

std::optional<Allocation> neighbour(const machine::Memory& memory, u64 address) {
  std::optional<Allocation> nearest = memory.nearest(address);
  if (!nearest) return nearest;
  const u64 end = nearest->address + nearest->size;
  const u64 distance =
      address < nearest->address ? nearest->address - address : address - std::min(address, end);
  // The neighbours of registered memory are the program's other variables.
  const u64 most = nearest->kind == Allocation::Kind::Registered ? 256 : kFarthestMiss;
  return distance < most ? nearest : std::nullopt;
}

// What the process has mapped at an address, if anything.
std::optional<std::string> host_mapping(u64 address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::istringstream fields(line);
    u64 begin = 0;
    u64 end = 0;
    char dash = 0;
    std::string permissions, skipped, name;
    fields >> std::hex >> begin >> dash >> end >> permissions >> skipped >> skipped >> skipped;
    if (address < begin || address >= end || permissions.starts_with("---")) continue;
    std::getline(fields >> std::ws, name);
    if (name == "[heap]") return ", on the heap";
    if (name == "[stack]") return ", on the stack";
    return name.starts_with('/') ? ", in " + name : "";
  }
  return std::nullopt;
}

std::string describe_stray(u64 address) {
  if (address == 0) return "is a null pointer";
  if (address < kNullPageEnd)
    return fmt::format("is {} past a null pointer", count_of(address, "byte"));
  if (const ir::Space space = ir::space_of(address); space != ir::Space::Global) {
    return fmt::format("points to {} memory, where only global memory will do", ir::name_of(space));
  }
  if (const std::optional<std::string> where = host_mapping(address)) {
    return fmt::format("is a host pointer{}; CUDA did not allocate it", *where);
  }
  return "is not in or near any allocation";
}

}  // namespace

std::vector<report::Frame> frames_of(const HostTrace& trace) {
  std::vector<report::Frame> frames;
  for (const binary::HostFrame& frame : binary::symbolize(trace)) {
    add_frame(frames, {frame.function, frame.file, frame.line,
                       fmt::format("{}+{:#x}", frame.object, frame.offset)});
  }
  return frames;
}

std::vector<report::Frame> frames_of(const machine::Thread& thread) {
  std::vector<report::Frame> frames;
  for (const machine::StackFrame& call : thread.call_stack()) {
    const machine::Pc& pc = call.pc;
    if (is_the_drivers(*pc.code)) continue;
    for (const machine::SourceFrame& frame : machine::source_frames(with_a_line(call))) {
      add_frame(
          frames,
          {frame.function, frame.file, frame.line,
           frame.file.empty() ? fmt::format("instruction {}: {}", pc.instruction, pc->text) : ""});
    }
  }
  shorten(frames);
  return frames;
}

std::string count_of(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string name_of(const machine::Thread& thread) {
  return fmt::format("thread {} of block {}", to_text(thread.position()),
                     to_text(thread.block.position));
}

std::string name_of(const Allocation& allocation) {
  const std::string size = count_of(allocation.size, "byte");
  if (!allocation.name.empty())
    return fmt::format("the variable {}, of {}", demangle(allocation.name), size);
  switch (allocation.kind) {
    case Allocation::Kind::Heap: return fmt::format("a block of {} from malloc in a kernel", size);
    case Allocation::Kind::Managed: return "a managed allocation of " + size;
    case Allocation::Kind::Pinned: return "a pinned allocation of " + size;
    case Allocation::Kind::Registered: return "a registered range of " + size;
    default: return "a device allocation of " + size;
  }
}

report::Finding finding_at(report::Kind kind, std::string_view action,
                           const machine::Thread& thread, const device::Launch& launch) {
  return {.kind = kind,
          .message = fmt::format("{} by {}", action, name_of(thread)),
          .frames = frames_of(thread),
          .kernel = launch.function.name,
          .block = thread.block.position,
          .thread = thread.position(),
          .seed = thread.grid.machine().settings.seed};
}

report::Note launch_note(const device::Launch& launch) {
  const machine::Launch& shape = launch.grid->launch();
  return {fmt::format("in launch {}, with a grid of {} and blocks of {}, from", launch.id,
                      to_text(shape.grid), to_text(shape.block)),
          frames_of(launch.caller.trace)};
}

report::Kind kind_of_miss(const machine::Memory& memory, u64 address) {
  const std::optional<Allocation> near = neighbour(memory, address);
  if (!near) return report::Kind::InvalidAddress;
  return near->freed() && near->contains(address, 1) ? report::Kind::UseAfterFree
                                                     : report::Kind::OutOfBounds;
}

std::string relation(u64 address, u64 bytes, u64 begin, u64 end) {
  if (address < begin) return fmt::format("is {} before", count_of(begin - address, "byte"));
  if (address == end) return "is just past the end of";
  if (address > end) return fmt::format("is {} past the end of", count_of(address - end, "byte"));
  if (bytes > end - address) {
    return fmt::format("starts a range that runs {} past the end of",
                       count_of(bytes - (end - address), "byte"));
  }
  return address == begin ? "is the start of"
                          : fmt::format("is {} inside", count_of(address - begin, "byte"));
}

void explain_address(report::Finding& finding, const machine::Memory& memory, u64 address,
                     u64 bytes) {
  finding.address = address;
  const std::optional<Allocation> near = neighbour(memory, address);
  if (!near) {
    finding.notes.push_back({fmt::format("{:#x} {}", address, describe_stray(address))});
    return;
  }
  const u64 end = near->address + near->size;
  finding.notes.push_back({fmt::format(
      "{:#x} {} {}, [{:#x}, {:#x}){}", address, relation(address, bytes, near->address, end),
      name_of(*near), near->address, end, near->freed() ? ", which has been freed" : "")});
  if (!near->freed_at.empty()) finding.notes.push_back({"freed at", frames_of(near->freed_at)});
  if (!near->allocated_at.empty())
    finding.notes.push_back({"allocated at", frames_of(near->allocated_at)});
}

}  // namespace margay::checks
