#include "gdb/shadow/register_name.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace margay::gdb::shadow {
namespace {

struct Family {
  std::string_view ptx;
  std::string_view upper_case;  // As in gdb, and in SASS where it has the family.
  std::string_view type;
  u32 bytes;
  bool is_float = false;
  bool is_numbered = true;
};

constexpr std::array<Family, 12> kFamilies{{
    {"%r", "R", "int", 4},
    {"%rs", "RS", "short", 2},
    {"%rd", "RD", "long", 8},
    {"%f", "F", "float", 4, true},
    {"%fd", "FD", "double", 8, true},
    {"%h", "H", "short", 2},
    {"%hh", "HH", "int", 4},
    {"%p", "P", "int", 4},
    {"%ur", "UR", "int", 4},
    {"%up", "UP", "int", 4},
    {"%SP", "SP", "long", 8, false, false},
    {"%SPL", "SPL", "long", 8, false, false},
}};

constexpr u32 kFamilySize = kFrameBytes / kRegisterCellBytes / 16;

std::optional<RegisterName> name_in(std::string_view letters, std::optional<u32> number) {
  const auto* family = std::ranges::find_if(kFamilies, [&](const Family& candidate) {
    return letters == candidate.ptx || letters == candidate.upper_case;
  });
  if (family == kFamilies.end() || family->is_numbered != number.has_value()) return std::nullopt;
  if (number >= kFamilySize) return std::nullopt;
  return RegisterName((family - kFamilies.begin()) * kFamilySize + number.value_or(0));
}

}  // namespace

std::optional<RegisterName> register_named(std::string_view family, u32 number) {
  return name_in(family, number);
}

std::optional<RegisterName> parse_register_name(std::string_view name) {
  const std::string_view letters = name.substr(0, name.find_first_of("0123456789"));
  if (letters == name) return name_in(letters, std::nullopt);
  u32 number = 0;
  const auto [end, error] = std::from_chars(name.begin() + letters.size(), name.end(), number);
  return error == std::errc() && end == name.end() ? name_in(letters, number) : std::nullopt;
}

RegisterVariable variable_for(RegisterName name) {
  const Family& family = kFamilies[static_cast<u32>(name) / kFamilySize];
  std::string text = "$" + std::string(family.upper_case);
  if (family.is_numbered) text += std::to_string(static_cast<u32>(name) % kFamilySize);
  return {text, family.type, family.bytes, family.is_float};
}

}  // namespace margay::gdb::shadow
