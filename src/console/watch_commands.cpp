// Commands for watchpoints.

#include <array>

#include "console/addresses.h"
#include "console/commands.h"
#include "console/describe.h"
#include "console/registers.h"
#include "debug/inspect.h"
#include "machine/registers.h"

namespace margay::console {

using debug::WatchedMemory;
using debug::WatchedValue;
using ir::Space;
using Trigger = WatchedMemory::Trigger;

namespace {

constexpr auto kTriggers = std::to_array<std::pair<std::string_view, Trigger>>({
    {"write", Trigger::Write},
    {"change", Trigger::Change},
    {"read", Trigger::Read},
    {"access", Trigger::Access},
});

std::pair<std::string_view, Trigger> parse_trigger(Arguments& arguments) {
  for (const auto& trigger : kTriggers) {
    if (arguments.accept(trigger.first)) return trigger;
  }
  return kTriggers[0];
}

// A whole symbol, or else one word.
Elements default_elements(const Place& place) {
  const u64 size = std::max<u64>(1, place.size.value_or(4));
  const ValueType* type = find_type(size % 4 == 0 ? "b32" : "b8");
  return {type, size / type->bytes};
}

// Ties the watchpoint to the focus's copy of its space, and says whose that is.
std::string confine(const Context& context, WatchedMemory& watched) {
  if (ir::window_of(watched.space) == 0) return "";
  const machine::Thread focus = context.focus();
  watched.launch = focus.grid.launch().id;
  if (watched.space == Space::Parameter) return "";
  watched.block = focus.block.index;
  if (watched.space == Space::Shared) return ", in block " + report::to_text(focus.block.position);
  watched.thread = focus.index();
  return ", in " + thread_text(focus.grid, debug::id_of(focus));
}

void add(Context& context, debug::Watchpoint watchpoint, WatchpointNote note) {
  const debug::WatchpointId id = context.session.watchpoints().add(std::move(watchpoint));
  context.print("set #{}: {}", id, note.description);
  context.watchpoints.emplace(id, std::move(note));
}

void watch_memory(Context& context, Arguments& arguments) {
  const std::optional<Space> space = accept_space(arguments);
  if (space && !arguments.accept("address")) arguments.accept("symbol");
  const Place place = parse_place(context, arguments, space.value_or(Space::Generic));
  require_mapped(context, place, 1);
  const auto [type, count] = accept_elements(arguments, place).value_or(default_elements(place));
  require_mapped(context, place, count * type->bytes);
  const auto [trigger_name, trigger] = parse_trigger(arguments);
  arguments.expect_end();

  WatchedMemory watched{place.space, place.address, count * type->bytes, trigger};
  const std::string owner = confine(context, watched);
  add(context, watched,
      {fmt::format("watch {} address {:#x} {}[{}] - {}, on {}{}", ir::name_of(place.space),
                   place.address, type->name, count, count_text(watched.size, "byte"), trigger_name,
                   owner),
       type});
}

void watch_register(Context& context, Arguments& arguments) {
  const machine::Thread focus = context.focus();
  const machine::Frame& frame = debug::frame_of(focus);
  const RegisterName name(arguments.word("a register"));
  const ir::Register found = name.require_in(*frame.code);
  const ValueType& type = name.type_of(found);
  arguments.expect_end();

  // It belongs to this call, and not to one that this makes of the same function.
  const auto read = [found, &type, code = frame.code, depth = frame.depth](
                        const machine::Thread& thread) -> std::optional<debug::Bytes> {
    for (const machine::StackFrame& call : thread.call_stack()) {
      const machine::Frame& owner = thread.warp.frames[call.frame];
      if (owner.code != code || owner.depth != depth) continue;
      const u128 bits = machine::read_register(thread, owner, found);
      const auto bytes = bytes_of(bits, type.bytes);
      return debug::Bytes(bytes.begin(), bytes.end());
    }
    return std::nullopt;
  };
  add(context, WatchedValue{focus.grid.launch().id, debug::id_of(focus), read, read(focus)},
      {fmt::format("watch register {}.{}, in {}", found.name, type.name,
                   thread_text(focus.grid, debug::id_of(focus))),
       &type});
}

debug::WatchpointId parse_watchpoint(const Context& context, Arguments& arguments) {
  std::string_view text = arguments.word("a watchpoint's number");
  if (text.starts_with('#')) text.remove_prefix(1);
  const std::optional<u64> number = parse_number(text);
  if (!number || *number > ~u32{0} || !context.watchpoints.contains(*number)) {
    throw Error("there is no watchpoint #{}", text);
  }
  arguments.expect_end();
  return *number;
}

bool is_visible_to_focus(const Context& context, const WatchedMemory& watched) {
  if (!watched.launch) return true;
  const machine::Thread focus = context.focus();
  return watched.launch == focus.grid.launch().id &&
         watched.block.value_or(focus.block.index) == focus.block.index &&
         watched.thread.value_or(focus.index()) == focus.index();
}

}  // namespace

Outcome watch(Context& context, Arguments& arguments) {
  if (arguments.accept("reg") || arguments.accept("register")) {
    watch_register(context, arguments);
  } else {
    watch_memory(context, arguments);
  }
  return kStay;
}

Outcome clear(Context& context, Arguments& arguments) {
  const auto only =
      arguments.at_end() ? std::nullopt : std::optional(parse_watchpoint(context, arguments));
  std::erase_if(context.watchpoints, [&](const auto& entry) {
    const auto& [id, note] = entry;
    if (only.value_or(id) != id) return false;
    context.print("cleared #{}: {}", id, note.description);
    return context.session.watchpoints().remove(id);
  });
  return kStay;
}

Outcome print_watch(Context& context, Arguments& arguments) {
  const debug::WatchpointId id = parse_watchpoint(context, arguments);
  const auto& [description, type] = context.watchpoints.at(id);
  const debug::Watchpoint& watchpoint = context.session.watchpoints().all().at(id);
  context.print("{}", description);
  if (const auto* value = std::get_if<WatchedValue>(&watchpoint)) {
    const auto thread = value->launch == context.focus().grid.launch().id
                            ? debug::find_live(context.focus().grid, value->thread)
                            : std::nullopt;
    const auto bytes = thread ? value->read(*thread) : std::nullopt;
    context.print("  {}", bytes ? type->format(bits_of(*bytes)) : "its function has returned");
    return kStay;
  }
  const auto& watched = std::get<WatchedMemory>(watchpoint);
  if (!is_visible_to_focus(context, watched))
    throw Error("move the focus there to see that memory");
  show_elements(context, {watched.space, watched.address}, {type, watched.size / type->bytes});
  return kStay;
}

}  // namespace margay::console
