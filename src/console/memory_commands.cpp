// Commands that show and change memory.

#include <algorithm>

#include "console/addresses.h"
#include "console/commands.h"
#include "debug/inspect.h"
#include "support/demangle.h"

namespace margay::console {

using ir::Space;

namespace {

constexpr u32 kRows = 10;
constexpr u32 kWordsInARow = 5;
constexpr u32 kWordBytes = 8;

// Each word has its most significant byte first.
void show_words(const Context& context, const Place& place) {
  u64 address = place.address;
  for (u32 row = 0; row < kRows; ++row) {
    std::string text = fmt::format("{:016x} |", address);
    for (u32 word = 0; word < kWordsInARow; ++word, address += kWordBytes) {
      text += ' ';
      for (u32 i = kWordBytes; i-- > 0;) {
        const std::byte* byte = locate(context, place.space, address + i);
        text += byte ? fmt::format("{:02x}", std::to_integer<u8>(*byte)) : "XX";
      }
    }
    context.print("{}", text);
  }
}

Place start_of(const Context& context, Space space) {
  if (space == Space::Shared)
    return {space, context.focus().grid.launch().kernel->static_shared_address};
  if (space == Space::Local) return {space, debug::frame_of(context.focus()).local_base};
  if (space == Space::Parameter) return {space, 0};
  const std::vector<Symbol> symbols = visible_symbols(context);
  const auto first = std::ranges::find(symbols, space, &Symbol::space);
  if (first == symbols.end())
    throw Error("expected an address: there is no {} variable", ir::name_of(space));
  return {space, first->address};
}

}  // namespace

Outcome print_memory(Context& context, Arguments& arguments) {
  const std::optional<Space> space = accept_space(arguments);
  const bool has_address = !space || !(arguments.at_end() || find_type(arguments.peek()));
  const Place place = has_address ? parse_place(context, arguments, space.value_or(Space::Generic))
                                  : start_of(context, *space);
  const std::optional<Elements> elements = accept_elements(arguments, place);
  arguments.expect_end();
  if (elements) {
    show_elements(context, place, *elements);
  } else {
    show_words(context, place);
  }
  return kStay;
}

Outcome print_variables(Context& context, Arguments& arguments) {
  arguments.expect_end();
  for (const Symbol& symbol : visible_symbols(context)) {
    const auto bits = symbol.size <= kWordBytes
                          ? load(context, symbol.space, symbol.address, symbol.size)
                          : std::nullopt;
    context.print("{:<9} {:>#16x} {:>8} bytes  {}{}", ir::name_of(symbol.space), symbol.address,
                  symbol.size, demangle(symbol.name), bits ? fmt::format(" = {:#x}", *bits) : "");
  }
  return kStay;
}

Outcome set_memory(Context& context, Arguments& arguments) {
  const Space space = accept_space(arguments).value_or(Space::Generic);
  const Place place = parse_place(context, arguments, space);
  const std::string_view type_name = arguments.word("a type, such as u32 or f32");
  const ValueType* type = find_type(type_name);
  if (!type) throw expected("a type, such as u32 or f32", type_name);
  arguments.accept("=");

  debug::Bytes bytes;
  do {
    const u128 bits = type->parse(arguments.word("a value"));
    std::ranges::copy(bytes_of(bits, type->bytes), std::back_inserter(bytes));
    require_mapped(context, place, bytes.size());
  } while (!arguments.at_end());

  for (size_t i = 0; i < bytes.size(); ++i)
    *locate(context, place.space, place.address + i) = bytes[i];
  show_elements(context, place, {type, bytes.size() / type->bytes});
  return kStay;
}

}  // namespace margay::console
