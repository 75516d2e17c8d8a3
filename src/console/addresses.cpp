#include "console/addresses.h"

#include <algorithm>
#include <array>

#include "console/registers.h"
#include "debug/inspect.h"
#include "machine/registers.h"
#include "support/demangle.h"

namespace margay::console {

using ir::Space;

namespace {

constexpr u64 kMaxElements = u64{1} << 40;
constexpr u64 kMaxElementsShown = 4096;

void add_launch_symbols(const machine::Thread& focus, std::vector<Symbol>& symbols) {
  const machine::Launch& launch = focus.grid.launch();
  const machine::Kernel& kernel = *launch.kernel;
  for (const ir::Parameter& parameter : kernel.function().parameters) {
    symbols.push_back({parameter.name, Space::Parameter, parameter.offset, parameter.size});
  }
  for (const machine::StackFrame& call : focus.call_stack()) {
    const u64 base = focus.warp.frames[call.frame].local_base;
    for (const ir::LocalVariable& local : call.pc.code->body().local_variables) {
      symbols.push_back({local.name, Space::Local, base + local.offset, local.size});
    }
  }
  for (const ir::VariableId id : kernel.shared_variables) {
    const ir::Variable& variable = kernel.code->program().module().variables[id];
    symbols.push_back({variable.name, Space::Shared, kernel.addresses[id],
                       variable.dynamic ? launch.dynamic_shared_bytes : variable.size});
  }
}

// Two modules may each have a variable of one name. The running one's is meant.
bool is_of_running_module(const Context& context, const Symbol& symbol) {
  const auto focus = context.session.focus();
  if (!focus) return false;
  if (ir::window_of(symbol.space) != 0) return true;
  const auto* own = focus->grid.launch().kernel->code->program().find_variable(symbol.name);
  return own && own->address == symbol.address;
}

std::optional<Symbol> find_symbol(const Context& context, std::string_view name) {
  std::vector<Symbol> matches = visible_symbols(context);
  std::erase_if(matches, [&](const Symbol& symbol) { return !debug::goes_by(symbol.name, name); });
  const auto is_foreign = [&](const Symbol& symbol) {
    return !is_of_running_module(context, symbol);
  };
  if (!std::ranges::all_of(matches, is_foreign)) std::erase_if(matches, is_foreign);
  if (matches.empty()) return std::nullopt;

  // A recursive function's locals come innermost first.
  if (matches.size() > 1 && matches[0].space != Space::Local) {
    throw Error("'{}' could be {} or {}; 'print vars' gives their addresses", name,
                demangle(matches[0].name), demangle(matches[1].name));
  }
  return matches[0];
}

std::optional<u64> register_contents(const Context& context, std::string_view name) {
  const auto focus = context.session.focus();
  if (!focus) return std::nullopt;
  const machine::Frame& frame = debug::frame_of(*focus);
  const auto found = RegisterName(name).find_in(*frame.code);
  return found ? std::optional<u64>(machine::read_register(*focus, frame, *found)) : std::nullopt;
}

// A generic address is as good as an offset for the space whose window holds it.
Place place_at(Space space, u64 address) {
  const Space windowed = ir::space_of(address);
  if (windowed != Space::Global && (space == Space::Generic || space == windowed)) {
    return {windowed, static_cast<u32>(address)};
  }
  return {space == Space::Generic ? Space::Global : space, address};
}

Place parse_base(const Context& context, std::string_view text, Space space) {
  if (const auto symbol = find_symbol(context, text)) {
    if (space != Space::Generic && space != symbol->space) {
      throw Error("'{}' is in {} memory", text, ir::name_of(symbol->space));
    }
    return {symbol->space, symbol->address, symbol->size};
  }
  // f1 is a number, although the register %f1 goes by that name elsewhere.
  if (const auto address = parse_number(text, 16)) return place_at(space, *address);
  if (const auto address = register_contents(context, text)) return place_at(space, *address);
  throw expected("a hexadecimal address, a variable or a register", text);
}

}  // namespace

std::vector<Symbol> visible_symbols(const Context& context) {
  std::vector<Symbol> symbols;
  if (const auto focus = context.session.focus()) add_launch_symbols(*focus, symbols);
  for (const machine::Allocation* allocation : context.memory.live_allocations()) {
    if (allocation->name.empty()) continue;
    const bool is_constant = allocation->kind == machine::Allocation::Kind::Constant;
    symbols.push_back({allocation->name, is_constant ? Space::Constant : Space::Global,
                       allocation->address, allocation->size});
  }
  return symbols;
}

std::optional<Space> accept_space(Arguments& arguments) {
  if (arguments.accept("const")) return Space::Constant;
  if (arguments.accept("param")) return Space::Parameter;
  for (const Space space :
       {Space::Global, Space::Constant, Space::Shared, Space::Local, Space::Parameter}) {
    if (arguments.accept(ir::name_of(space))) return space;
  }
  return std::nullopt;
}

Place parse_place(const Context& context, Arguments& arguments, Space space) {
  const std::string_view text = arguments.word("an address");
  const size_t plus = text.find('+', 1);
  Place place = parse_base(context, text.substr(0, plus), space);
  if (ir::window_of(place.space) != 0) context.focus();
  if (plus == std::string_view::npos) return place;

  const std::optional<u64> offset = parse_number(text.substr(plus + 1));
  if (!offset) throw expected("an offset in bytes", text.substr(plus + 1));
  place.address += *offset;
  place.size = *offset < place.size ? std::optional(*place.size - *offset) : std::nullopt;
  return place;
}

std::optional<Elements> accept_elements(Arguments& arguments, const Place& place) {
  const ValueType* type = find_type(arguments.peek());
  if (!type) return std::nullopt;
  arguments.expect(type->name);
  if (!arguments.accept("[")) {
    return Elements{type, std::max<u64>(1, place.size.value_or(0) / type->bytes)};
  }
  const u64 count = arguments.number("a count");
  if (count == 0 || count > kMaxElements)
    throw Error("the count must be from 1 to {}", kMaxElements);
  arguments.expect("]");
  return Elements{type, count};
}

std::byte* locate(const Context& context, Space space, u64 address) {
  if (ir::window_of(space) != 0) return context.focus().locate(space, address);
  const machine::Allocation* allocation = context.memory.find(address);
  return allocation ? allocation->bytes + (address - allocation->address) : nullptr;
}

std::optional<u128> load(const Context& context, Space space, u64 address, u32 size) {
  std::array<std::byte, sizeof(u128)> bytes{};
  for (u32 i = 0; i < size; ++i) {
    const std::byte* byte = locate(context, space, address + i);
    if (!byte) return std::nullopt;
    bytes.at(i) = *byte;
  }
  return bits_of(bytes);
}

void require_mapped(const Context& context, const Place& place, u64 size) {
  for (u64 at = place.address; at - place.address < size;) {
    if (!locate(context, place.space, at)) {
      throw Error("{} address {:#x} is not mapped", ir::name_of(place.space), at);
    }
    const auto* allocation = ir::window_of(place.space) == 0 ? context.memory.find(at) : nullptr;
    at = allocation ? allocation->address + allocation->size : at + 1;
  }
}

void show_elements(const Context& context, const Place& place, const Elements& elements) {
  const ValueType& type = *elements.type;
  for (u64 i = 0; i < std::min(elements.count, kMaxElementsShown); ++i) {
    const u64 address = place.address + i * type.bytes;
    const std::optional<u128> bits = load(context, place.space, address, type.bytes);
    context.print("  [{}]  {:#x}   {}", i, address,
                  bits ? type.format(*bits) : std::string(2 * type.bytes, 'X'));
  }
  if (elements.count > kMaxElementsShown) {
    context.print("  and {} more; at most {} are shown at once", elements.count - kMaxElementsShown,
                  kMaxElementsShown);
  }
}

}  // namespace margay::console
