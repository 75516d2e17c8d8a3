// Commands for breakpoints.

#include <algorithm>

#include "console/code_arguments.h"
#include "console/commands.h"
#include "console/describe.h"

namespace margay::console {
namespace {

constexpr size_t kMaxListedPlaces = 8;

// Where the location is in the running kernel.
std::vector<machine::Pc> places_of(const Context& context, const debug::Location& location) {
  std::vector<machine::Pc> places;
  const machine::Grid* grid = context.session.grid();
  if (!grid) return places;
  for (const machine::Code* code : grid->launch().kernel->functions) {
    for (const u32 instruction : location(*code)) places.push_back({code, instruction});
  }
  return places;
}

std::string description_of(const BreakpointNote& note) {
  return note.condition.empty() ? note.location : note.location + " if " + note.condition;
}

void show_places(const Context& context, const std::vector<machine::Pc>& places) {
  if (places.empty())
    context.print("  pending: it is not in this kernel, but may be in a later one");
  for (size_t i = 0; i < std::min(places.size(), kMaxListedPlaces); ++i) {
    context.print("  {}", pc_text(places[i]));
  }
  if (places.size() > kMaxListedPlaces)
    context.print("  and {} more", places.size() - kMaxListedPlaces);
}

template <class Predicate>
bool remove_if(Context& context, Predicate is_doomed) {
  return std::erase_if(context.breakpoints, [&](const auto& entry) {
           const auto& [id, note] = entry;
           if (!is_doomed(id, note)) return false;
           context.print("Removed breakpoint {} at {}", id, description_of(note));
           return context.session.breakpoints().remove(id);
         }) != 0;
}

}  // namespace

Outcome set_breakpoint(Context& context, Arguments& arguments) {
  auto [location, name] = parse_location(context, arguments);
  const std::vector<machine::Pc> places = places_of(context, location);
  debug::Breakpoint breakpoint{std::move(location)};
  BreakpointNote note{std::move(name)};
  if (arguments.accept("if")) {
    note.condition = Arguments(arguments).text();
    breakpoint.condition = parse_condition(arguments, places);
  }
  arguments.expect_end();

  const debug::BreakpointId id = context.session.breakpoints().add(std::move(breakpoint));
  context.print("Set breakpoint {} at {}", id, description_of(note));
  context.breakpoints.emplace(id, std::move(note));
  show_places(context, places);
  return kStay;
}

Outcome remove_breakpoint(Context& context, Arguments& arguments) {
  const auto [location, name] = parse_location(context, arguments);
  arguments.expect_end();
  const std::vector<machine::Pc> places = places_of(context, location);
  const auto is_there = [&](debug::BreakpointId id, const BreakpointNote& note) {
    const std::vector<machine::Pc> own = context.session.breakpoints().places(id);
    return note.location == name || std::ranges::find_first_of(own, places) != own.end();
  };
  if (!remove_if(context, is_there)) {
    throw Error("there is no breakpoint at {}; 'delete' takes a breakpoint's number", name);
  }
  return kStay;
}

Outcome delete_breakpoint(Context& context, Arguments& arguments) {
  const std::optional<u64> number = arguments.optional_number("a breakpoint's number");
  arguments.expect_end();
  const auto is_named = [&](debug::BreakpointId id, const BreakpointNote&) {
    return number.value_or(id) == id;
  };
  if (!remove_if(context, is_named) && number) throw Error("there is no breakpoint {}", *number);
  return kStay;
}

Outcome list(Context& context, Arguments& arguments) {
  arguments.expect_end();
  for (const auto& [id, note] : context.breakpoints) {
    context.print("Breakpoint {} at {}, {}", id, description_of(note),
                  count_text(context.session.breakpoints().all().at(id).hits, "hit"));
  }
  for (const auto& [id, note] : context.watchpoints)
    context.print("#{} - {}", id, note.description);
  if (context.breakpoints.empty() && context.watchpoints.empty()) {
    context.print("No breakpoints or watchpoints.");
  }
  return kStay;
}

}  // namespace margay::console
