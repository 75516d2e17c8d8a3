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

// A claim starts at or before the instruction that puts the value there, and may run on over code
// that is reached without it. This finds where the place really holds the value.
std::vector<FlowGraph::Stretch> where_filled(const Outline& function, std::span<const Home> claims,
                                             const Home& place, std::vector<u32>& writers) {
  std::vector<Span> spans;
  Span hull = place.span;
  for (const Home& claim : claims) {
    if (!is_same_place(claim, place)) continue;
    spans.push_back(claim.span);
    hull = {std::min(hull.begin, claim.span.begin), std::max(hull.end, claim.span.end)};
  }
  constexpr FlowGraph::Fact kFilled = 0;
  std::vector<FlowGraph::Event> events;
  const auto known = function.registers.find(place.name);
  if (place.is_spilled) {
    for (const Span span : spans) events.push_back({span.begin, true, kFilled});
  } else if (known != function.registers.end()) {
    for (const u32 writer : within(known->second.writers, hull)) {
      const bool is_claimed =
          std::ranges::any_of(spans, [&](Span s) { return s.contains(writer); });
      events.push_back({writer, true, is_claimed ? kFilled : FlowGraph::kNothing});
    }
  }
  for (const FlowGraph::Event& event : events) {
    if (event.fact == kFilled) writers.push_back(event.instruction);
  }
  return function.flow.follow(hull & Span{0, function.size}, FlowGraph::kNothing, events);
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
  for (const Home& claim : claims) {
    for (const FlowGraph::Stretch& filled : where_filled(function, claims, claim, found.writers)) {
      Home home = claim;
      home.span = claim.span & filled.span;
      if (!home.span.empty()) found.homes.push_back(home);
    }
  }
  std::ranges::sort(found.writers);
  found.writers.erase(std::ranges::unique(found.writers).begin(), found.writers.end());
  return found;
}

}  // namespace margay::gdb::shadow
