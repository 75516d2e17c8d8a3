#include "gdb/shadow/register_map.h"

#include <algorithm>
#include <tuple>

#include "sass/byte_reader.h"

namespace margay::gdb::shadow {
namespace {

// The top byte of a place. The rest numbers the register, or each half of one.
enum class Kind : u8 {
  Predicate = 2,
  Half = 4,
  Whole = 5,
  Spilled = 7,  // A register's number, then sixteen bits of offset from it.
  UniformPredicate = 9,
  UniformHalf = 10,
  UniformWhole = 11,
};

std::optional<Home> home_at(u32 place) {
  const u32 number = place & 0xffffff;
  const auto in = [](std::string_view family, u32 index, Home home) -> std::optional<Home> {
    const std::optional<RegisterName> name = register_named(family, index);
    if (!name) return std::nullopt;
    home.name = *name;
    return home;
  };
  const Home word{.bytes = 4};
  const Home half{.bytes = 2, .source_offset = number % 2 * 2};
  switch (static_cast<Kind>(place >> 24)) {
    case Kind::Predicate: return in("P", number, word);
    case Kind::Half: return in("R", number / 2, half);
    case Kind::Whole: return in("R", number, word);
    case Kind::UniformPredicate: return in("UP", number, word);
    case Kind::UniformHalf: return in("UR", number / 2, half);
    case Kind::UniformWhole: return in("UR", number, word);
    case Kind::Spilled:
      return in("R", number >> 16, {.bytes = 4, .source_offset = number & 0xffff, .is_spilled = 1});
  }
  return std::nullopt;
}

bool is_same_place(const Home& a, const Home& b) {
  return std::tie(a.offset, a.name, a.source_offset, a.is_spilled) ==
         std::tie(b.offset, b.name, b.source_offset, b.is_spilled);
}

// The claims for one PTX register that name one place.
struct Place {
  Home home;
  std::vector<Span> spans;
  std::vector<u32> fills;  // The instructions that put the value there.

  bool is_claimed_at(u32 at) const {
    return std::ranges::any_of(spans, [&](Span span) { return span.contains(at); });
  }
};

const Outline::Register& register_of(const Outline& function, const Place& place) {
  static const Outline::Register kNeverWritten{};
  const auto find = [](const auto& map, auto key) -> const Outline::Register& {
    const auto found = map.find(key);
    return found == map.end() ? kNeverWritten : found->second;
  };
  return place.home.is_spilled ? find(function.stack_words, place.home.source_offset)
                               : find(function.registers, place.home.name);
}

std::vector<Place> places_in(const Outline& function, std::span<const Home> claims) {
  std::vector<Place> places;
  for (const Home& claim : claims) {
    auto place = std::ranges::find_if(
        places, [&](const Place& known) { return is_same_place(known.home, claim); });
    if (place == places.end()) place = places.insert(place, {claim});
    place->spans.push_back(claim.span);
    place->home.span = {std::min(place->home.span.begin, claim.span.begin),
                        std::max(place->home.span.end, claim.span.end)};
    const std::span<const u32> writers = within(register_of(function, *place).writers, claim.span);
    place->fills.insert(place->fills.end(), writers.begin(), writers.end());
  }
  return places;
}

// Claims are rough: one may start before the value arrives, run on over code that is reached
// without it, or stop while it is still there. So follow the value from where it is put until
// something may have overwritten it or made it stale.
std::vector<FlowGraph::Stretch> where_filled(const Outline& function, const Place& place,
                                             std::span<const Place> places) {
  constexpr FlowGraph::Fact kFilled = 0;
  constexpr u32 kReach = 256;  // Instructions past the last claim, to bound the cost.
  const Span hull = place.home.span;
  const Span region = Span{hull.begin, hull.end + kReach} & Span{0, function.size};

  std::vector<FlowGraph::Event> events;
  events.reserve(place.fills.size());
  for (const u32 at : place.fills) events.push_back({at, true, kFilled});
  const auto spoil = [&](u32 at) {
    if (!place.is_claimed_at(at)) events.push_back({at, true, FlowGraph::kNothing});
  };
  const Outline::Register& known = register_of(function, place);
  for (const u32 at : within(known.writers, region)) {
    if (!std::ranges::binary_search(known.self_moves, at)) spoil(at);
  }
  std::ranges::for_each(within(function.calls, region), spoil);
  for (const Place& other : places) {
    if (other.home.offset == place.home.offset) std::ranges::for_each(other.fills, spoil);
  }
  return function.flow.follow(region, FlowGraph::kNothing, std::move(events));
}

}  // namespace

RegisterMap::RegisterMap(binary::Bytes section) {
  constexpr u32 kMostWords = kSlotBytes / sizeof(u32);
  for (sass::ByteReader bytes(section, ".nv_debug_info_reg_sass"); !bytes.done();) {
    auto& function = claims_[bytes.string()];
    for (u32 left = bytes.read<u32>(); left > 0; --left) {
      const u32 word = bytes.read<u32>();
      const std::optional<RegisterName> name = parse_register_name(bytes.string());
      std::optional<Home> home = home_at(bytes.read<u32>());
      const u32 begin = bytes.read<u32>();
      const u32 end = bytes.read<u32>();
      if (!name || !home || word >= kMostWords) continue;
      home->offset = word * sizeof(u32);
      home->span = {begin / kInstructionBytes, end / kInstructionBytes};
      function[*name].push_back(*home);
    }
  }
}

PtxRegister RegisterMap::find(const Outline& function, RegisterName name) const {
  const auto names = claims_.find(function.function.name);
  if (names == claims_.end() || !names->second.contains(name)) return {};

  // Where claims overlap, the later one is the more exact.
  std::vector<Home> claims = names->second.at(name);
  std::ranges::sort(claims, std::greater(), [](const Home& claim) { return claim.span.begin; });

  PtxRegister found;
  std::vector<Home> unclaimed;
  const std::vector<Place> places = places_in(function, claims);
  for (const Place& place : places) {
    found.writers.insert(found.writers.end(), place.fills.begin(), place.fills.end());
    for (const FlowGraph::Stretch& filled : where_filled(function, place, places)) {
      Home home = place.home;
      for (const Span claimed : place.spans) {
        home.span = claimed & filled.span;
        if (!home.span.empty()) found.homes.push_back(home);
      }
      home.span = filled.span;
      unclaimed.push_back(home);
    }
  }
  found.homes.insert(found.homes.end(), unclaimed.begin(), unclaimed.end());
  std::ranges::sort(found.writers);
  found.writers.erase(std::ranges::unique(found.writers).begin(), found.writers.end());
  return found;
}

}  // namespace margay::gdb::shadow
