#include "console/describe.h"

#include <fmt/format.h>

#include "debug/inspect.h"
#include "support/demangle.h"

namespace margay::console {

using machine::LaneMask;
using machine::Pc;

namespace {

std::string line_text(const ir::SourceLocation& source) {
  return fmt::format("{}:{}", source.file.substr(source.file.rfind('/') + 1), source.line);
}

// "lane 3 is" or "lanes 0-4,7 are"
std::string lanes_text(LaneMask lanes, std::string_view singular, std::string_view plural) {
  if (std::has_single_bit(lanes)) {
    return fmt::format("lane {} {}", machine::first_lane(lanes), singular);
  }
  std::vector<std::string> runs;
  for (u64 left = lanes; left != 0;) {
    const int first = std::countr_zero(left);
    const int last = first + std::countr_one(left >> first) - 1;
    runs.push_back(first == last ? fmt::to_string(first) : fmt::format("{}-{}", first, last));
    left &= ~u64{0} << (last + 1);
  }
  return fmt::format("lanes {} {}", fmt::join(runs, ","), plural);
}

std::string_view reason_to_wait(const machine::Path& path) {
  switch (path.state) {
    case machine::Path::State::AtBarrier: return ", in a barrier";
    case machine::Path::State::AtCollective: return ", in a warp collective";
    case machine::Path::State::Ready: break;
  }
  return "";
}

}  // namespace

std::string function_name(const machine::Code& code) { return demangle(code.function().name); }

std::string instruction_text(Pc pc) {
  const auto* jump = pc->ops.empty() ? nullptr : std::get_if<ir::Jump>(&pc->ops.back());
  return fmt::format("({}) - {}{}", pc.instruction, pc->text,
                     jump ? fmt::format(" (target {})", jump->target) : "");
}

std::string pc_text(Pc pc, const machine::Code* known) {
  const ir::SourceLocation* source = debug::source_of(pc);
  return fmt::format("{}PC {}{}", pc.code == known ? "" : function_name(*pc.code) + ' ',
                     pc.instruction, source ? fmt::format(" ({})", line_text(*source)) : "");
}

std::string thread_text(const machine::Grid& grid, debug::ThreadId thread) {
  return fmt::format("block {}, thread {}",
                     report::to_text(grid.launch().grid.position(thread.block)),
                     report::to_text(grid.launch().block.position(thread.thread)));
}

std::string mask_text(LaneMask lanes) {
  return fmt::format("{:032b}", __builtin_bitreverse32(lanes));
}

std::vector<std::string> lane_clauses(const machine::Thread& thread) {
  const debug::Divergence lanes = debug::divergence_of(thread);
  std::vector<std::string> clauses{fmt::format("{} here{}", lanes_text(lanes.here, "is", "are"),
                                               reason_to_wait(debug::path_of(thread)))};
  for (const machine::Path& path : lanes.elsewhere) {
    clauses.push_back(fmt::format("{} at {}{}", lanes_text(path.lanes, "waits", "wait"),
                                  pc_text(thread.warp.pc_of(path), debug::pc_of(thread).code),
                                  reason_to_wait(path)));
  }
  if (lanes.exited != 0) clauses.push_back(lanes_text(lanes.exited, "has", "have") + " exited");
  return clauses;
}

std::string count_text(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void show_source_line(Context& context, const ir::SourceLocation& source) {
  if (const auto text = context.sources.line(source.file, source.line)) {
    context.print("{:<6}{}", source.line, *text);
  }
}

void show_focus(Context& context, std::string_view heading) {
  const machine::Thread focus = context.focus();
  context.print("{}: {}, in {}", heading, thread_text(focus.grid, debug::id_of(focus)),
                machine::source_frames(focus.call_stack().front()).front().function);
  show_position(context);
}

void show_position(Context& context) {
  const Pc pc = debug::pc_of(context.focus());
  if (const ir::SourceLocation* source = debug::source_of(pc)) show_source_line(context, *source);
  context.print("At {}: {}", pc_text(pc, pc.code), pc->text);
  show_caller_with_lines(context);
}

bool show_caller_with_lines(Context& context) {
  if (!debug::pc_of(context.focus()).code->body().locations.empty()) return false;
  for (const machine::StackFrame& frame : context.focus().call_stack()) {
    const ir::SourceLocation* source = debug::source_of(frame.pc);
    if (!source) continue;
    context.print("Called from {}", pc_text(frame.pc));
    show_source_line(context, *source);
    return true;
  }
  return false;
}

}  // namespace margay::console
