// Commands that show code, and where threads are in it.

#include <algorithm>

#include "binary/host_symbols.h"
#include "console/code_arguments.h"
#include "console/commands.h"
#include "console/describe.h"
#include "debug/inspect.h"

namespace margay::console {
namespace {

constexpr u64 kInstructionsShown = 10;

machine::Pc parse_pc_or_focus(const Context& context, Arguments& arguments) {
  return arguments.at_end() ? debug::pc_of(context.focus()) : parse_pc(context, arguments);
}

// Instructions with no line of their own go with the one before, or failing that the one after.
std::optional<machine::Pc> nearest_with_source(machine::Pc pc) {
  for (u32 at = pc.instruction + 1; at-- > 0;) {
    if (debug::source_of({pc.code, at})) return machine::Pc{pc.code, at};
  }
  for (u32 at = pc.instruction; at < pc.code->body().instructions.size(); ++at) {
    if (debug::source_of({pc.code, at})) return machine::Pc{pc.code, at};
  }
  return std::nullopt;
}

std::string at_text(const std::string& file, u32 line) {
  return file.empty() || line == 0 ? "" : fmt::format(" at {}:{}", file, line);
}

}  // namespace

Outcome print_assembly(Context& context, Arguments& arguments) {
  const machine::Pc first = parse_pc_or_focus(context, arguments);
  const u64 wanted = arguments.optional_number("a count").value_or(kInstructionsShown);
  arguments.expect_end();
  const u64 count = std::min(wanted, first.code->body().instructions.size() - first.instruction);
  for (u32 i = 0; i < count; ++i) {
    context.print("{}", instruction_text({first.code, first.instruction + i}));
  }
  return kStay;
}

Outcome print_pc(Context& context, Arguments& arguments) {
  arguments.expect_end();
  context.print("Current PC is {}", debug::pc_of(context.focus()).instruction);
  return kStay;
}

Outcome print_location(Context& context, Arguments& arguments) {
  const machine::Pc pc = parse_pc_or_focus(context, arguments);
  arguments.expect_end();
  const std::optional<machine::Pc> nearest = nearest_with_source(pc);
  if (!nearest) {
    if (!show_caller_with_lines(context)) {
      context.print("Near: no line information; build with -lineinfo or -G");
    }
    return kStay;
  }
  std::string_view label = "Near";
  for (const ir::SourceLocation* source : debug::inlining_of(*nearest)) {
    context.print("{}: {}:{}", std::exchange(label, "Inlined at"), source->file, source->line);
    show_source_line(context, *source);
  }
  return kStay;
}

Outcome print_warp(Context& context, Arguments& arguments) {
  arguments.expect_end();
  const machine::Thread focus = context.focus();
  const auto field = [&](std::string_view label, const auto& value) {
    context.print("{:<21}{}", label, value);
  };
  const auto spaced = [](Dim3 at) { return fmt::format("({}, {}, {})", at.x, at.y, at.z); };
  field("CTA ID:", spaced(focus.block.position));
  field("Warp ID:", focus.warp.index);
  field("PC:", debug::pc_of(focus).instruction);
  field("Context Stack Depth:", focus.warp.paths.size());
  field("Active Mask:", '[' + mask_text(debug::path_of(focus).lanes) + ']');
  field("Focus:", fmt::format("thread {}, lane {}", spaced(focus.position()), focus.lane));
  std::string_view label = "Lanes:";
  for (const std::string& clause : lane_clauses(focus)) field(std::exchange(label, ""), clause);
  return kStay;
}

Outcome backtrace(Context& context, Arguments& arguments) {
  arguments.expect_end();
  const std::vector<machine::SourceFrame> frames = context.focus().backtrace();
  context.print("{}", count_text(frames.size(), "stack frame"));
  for (size_t i = 0; i < frames.size(); ++i) {
    context.print("frame {}: (PC {}) {}{}", i, frames[i].physical.pc.instruction,
                  frames[i].function, at_text(frames[i].file, frames[i].line));
  }
  std::string_view label = "launched from";
  for (const binary::HostFrame& frame : binary::symbolize(context.session.launch()->caller.trace)) {
    context.print("{} {}{}", std::exchange(label, "  called from"),
                  frame.function.empty() ? fmt::format("{}+{:#x}", frame.object, frame.offset)
                                         : frame.function,
                  at_text(frame.file, frame.line));
  }
  return kStay;
}

}  // namespace margay::console
