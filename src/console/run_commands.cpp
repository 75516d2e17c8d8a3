// Commands that move the program or the focus.

#include <csignal>

#include "console/code_arguments.h"
#include "console/commands.h"
#include "console/describe.h"
#include "debug/inspect.h"

namespace margay::console {

using debug::Resume;

namespace {

// X,Y,Z with or without brackets. One number alone counts through the whole shape.
Dim3 parse_position(Arguments& arguments, Dim3 shape, std::string_view noun) {
  const bool bracketed = arguments.accept("(");
  std::vector<u64> numbers;
  do {
    numbers.push_back(arguments.number(fmt::format("a {} coordinate", noun)));
    if (numbers.back() >= shape.volume()) {
      throw Error("{} is out of range: the {}s make up {}", numbers.back(), noun,
                  report::to_text(shape));
    }
  } while (numbers.size() < 3 && arguments.accept(","));
  if (bracketed) arguments.expect(")");
  if (numbers.size() == 1) return shape.position(numbers[0]);

  numbers.resize(3);
  const auto axis = [&](int i) { return static_cast<u32>(std::min<u64>(numbers[i], ~u32{0})); };
  return {axis(0), axis(1), axis(2)};
}

Outcome move_focus(Context& context, Arguments& arguments, Dim3 block, Dim3 thread) {
  arguments.expect_end();
  context.session.set_focus(block, thread);
  show_focus(context, "Focus");
  return kStay;
}

Outcome move_focus_in_block(Context& context, Arguments& arguments, u32 warp, u32 lane) {
  const machine::Thread focus = context.focus();
  const Dim3 shape = focus.grid.launch().block;
  const u32 thread = warp * machine::kWarpSize + lane;
  if (thread >= shape.volume()) throw Error("warp {} has no lane {}", warp, lane);
  return move_focus(context, arguments, focus.block.position, shape.position(thread));
}

}  // namespace

Outcome step(Context& context, Arguments& arguments) {
  const u64 count = arguments.optional_number("a count").value_or(1);
  if (count == 0) throw Error("the count must be at least 1");
  arguments.expect_end();

  Resume resume = Resume::step(count);
  const auto focus = context.session.focus();
  if (!focus || context.session.launch()->finding) return resume;
  context.lists_steps = true;
  context.print("{}", instruction_text(debug::pc_of(*focus)));
  resume.has_arrived = [&context, is_done = resume.has_arrived](const machine::Thread& thread) {
    if (is_done(thread)) return true;
    context.print("{}", instruction_text(debug::pc_of(thread)));
    return false;
  };
  return resume;
}

Outcome next(Context& context, Arguments& arguments) {
  arguments.expect_end();
  const auto focus = context.session.focus();
  if (!focus) return Resume::step();
  if (debug::pc_of(*focus).code->body().locations.empty()) {
    throw Error("this function has no line information; use 'step', or build with -lineinfo or -G");
  }
  return Resume::step_line(*focus);
}

Outcome finish(Context& context, Arguments& arguments) {
  arguments.expect_end();
  if (debug::frame_of(context.focus()).depth == 0) {
    throw Error("the focus is in the kernel itself, which returns to no caller");
  }
  return Resume::step_out(context.focus());
}

Outcome resume(Context& /*context*/, Arguments& arguments) {
  arguments.expect_end();
  return Resume::run();
}

Outcome quit(Context& /*context*/, Arguments& arguments) {
  arguments.expect_end();
  return Resume::detach();
}

Outcome kill_program(Context& /*context*/, Arguments& arguments) {
  arguments.expect_end();
  end_process(128 + SIGKILL);
}

Outcome jump(Context& context, Arguments& arguments) {
  const machine::Thread focus = context.focus();
  const machine::Pc target = parse_pc(context, arguments);
  arguments.expect_end();
  if (context.session.launch()->finding)
    throw Error("the kernel has failed, and will run no further");
  if (debug::path_of(focus).state != machine::Path::State::Ready) {
    throw Error("these lanes are waiting for others; 'step' takes them past that");
  }
  focus.jump(target.instruction);
  show_position(context);
  return kStay;
}

Outcome source(Context& context, Arguments& arguments) {
  const std::string_view path = arguments.text();
  if (path.empty()) throw expected("a file", path);
  context.input.push_file(std::string(path));
  return kStay;
}

Outcome echo(Context& context, Arguments& arguments) {
  context.print("{}", arguments.text());
  return kStay;
}

Outcome focus_block(Context& context, Arguments& arguments) {
  const machine::Thread focus = context.focus();
  const machine::Launch& launch = focus.grid.launch();
  const Dim3 block =
      arguments.at_end() ? focus.block.position : parse_position(arguments, launch.grid, "block");
  const Dim3 thread = arguments.accept("thread") ? parse_position(arguments, launch.block, "thread")
                                                 : focus.position();
  return move_focus(context, arguments, block, thread);
}

Outcome focus_thread(Context& context, Arguments& arguments) {
  const machine::Thread focus = context.focus();
  const Dim3 thread = arguments.at_end()
                          ? focus.position()
                          : parse_position(arguments, focus.grid.launch().block, "thread");
  return move_focus(context, arguments, focus.block.position, thread);
}

Outcome focus_warp(Context& context, Arguments& arguments) {
  const machine::Thread focus = context.focus();
  const u64 warp = arguments.optional_number("a warp").value_or(focus.warp.index);
  if (warp >= focus.block.warps.size()) {
    throw Error("there is no warp {}: the block has {}", warp, focus.block.warps.size());
  }
  const machine::LaneMask live = focus.block.warps[warp].live;
  if (live == 0) throw Error("warp {} has exited", warp);
  const bool keeps_lane = (live & machine::lane_bit(focus.lane)) != 0;
  return move_focus_in_block(context, arguments, warp,
                             keeps_lane ? focus.lane : machine::first_lane(live));
}

Outcome focus_lane(Context& context, Arguments& arguments) {
  const machine::Thread focus = context.focus();
  const u64 lane = arguments.optional_number("a lane").value_or(focus.lane);
  if (lane >= machine::kWarpSize) throw Error("there is no lane {}: a warp has 32", lane);
  return move_focus_in_block(context, arguments, focus.warp.index, lane);
}

}  // namespace margay::console
