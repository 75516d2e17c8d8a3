#include "console/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "console/arguments.h"
#include "numerics/convert.h"

namespace margay::console {

using Kind = ValueType::Kind;
using numerics::from_bits;
using numerics::to_bits;

namespace {

constexpr auto kTypes = std::to_array<ValueType>({
    {"b8", Kind::Bits, 1},
    {"u8", Kind::Unsigned, 1},
    {"s8", Kind::Signed, 1},
    {"b16", Kind::Bits, 2},
    {"u16", Kind::Unsigned, 2},
    {"s16", Kind::Signed, 2},
    {"b32", Kind::Bits, 4},
    {"u32", Kind::Unsigned, 4},
    {"s32", Kind::Signed, 4},
    {"b64", Kind::Bits, 8},
    {"u64", Kind::Unsigned, 8},
    {"s64", Kind::Signed, 8},
    {"f16", Kind::Half, 2},
    {"bf16", Kind::BFloat16, 2},
    {"f32", Kind::Float, 4},
    {"f64", Kind::Double, 8},
    {"b128", Kind::Bits, 16},
    {"pred", Kind::Predicate, 1},
});

bool is_float(Kind kind) { return kind >= Kind::Half && kind <= Kind::Double; }

u128 all_ones(const ValueType& type) {
  return type.kind == Kind::Predicate ? 1 : ~u128{0} >> (128 - 8 * type.bytes);
}

s128 as_signed(u128 bits, u32 bytes) {
  const u32 unused = 128 - 8 * bytes;
  return static_cast<s128>(bits << unused) >> unused;
}

double as_double(u128 bits, Kind kind) {
  switch (kind) {
    case Kind::Half: return numerics::to_host(from_bits<numerics::Half>(bits));
    case Kind::BFloat16: return numerics::to_host(from_bits<numerics::BFloat16>(bits));
    case Kind::Float: return from_bits<float>(bits);
    default: return from_bits<double>(bits);
  }
}

template <class T>
T parse_real(std::string_view text, std::string_view type) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end())
    throw Error("'{}' is not a value of type {}", text, type);
  return value;
}

u128 parse_float(std::string_view text, const ValueType& type) {
  if (type.kind == Kind::Float) return to_bits(parse_real<float>(text, type.name));
  const auto value = parse_real<double>(text, type.name);
  if (type.kind == Kind::Half) return to_bits(numerics::convert<numerics::Half>(value));
  if (type.kind == Kind::BFloat16) return to_bits(numerics::convert<numerics::BFloat16>(value));
  return to_bits(value);
}

}  // namespace

std::string ValueType::format(u128 bits) const {
  bits &= all_ones(*this);
  if (kind == Kind::Bits) return fmt::format("0x{:0{}x}", bits, 2 * bytes);
  if (kind == Kind::Signed) return fmt::to_string(as_signed(bits, bytes));
  if (kind == Kind::Double) return fmt::to_string(as_double(bits, kind));
  if (is_float(kind)) return fmt::to_string(static_cast<float>(as_double(bits, kind)));
  return fmt::to_string(bits);
}

// Registers rarely say whether they are signed, so any integer type takes a negative value.
u128 ValueType::parse(std::string_view text) const {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (is_float(kind) && !is_hexadecimal) return parse_float(text, *this);

  const bool negative = text.starts_with('-');
  const std::optional<u64> magnitude = parse_number(text.substr(negative ? 1 : 0));
  const u128 ones = all_ones(*this);
  const u128 positive_limit = kind == Kind::Signed && !is_hexadecimal ? ones / 2 : ones;
  if (!magnitude || *magnitude > (negative ? ones / 2 + 1 : positive_limit)) {
    throw Error("'{}' is not a value of type {}", text, name);
  }
  return (negative ? -u128{*magnitude} : *magnitude) & ones;
}

std::partial_ordering ValueType::compare(u128 left, u128 right) const {
  if (is_float(kind)) return as_double(left, kind) <=> as_double(right, kind);
  if (kind == Kind::Signed) return as_signed(left, bytes) <=> as_signed(right, bytes);
  return (left & all_ones(*this)) <=> (right & all_ones(*this));
}

std::span<const ValueType> value_types() { return kTypes; }

const ValueType* find_type(std::string_view name) {
  const auto* type = std::ranges::find(kTypes, name, &ValueType::name);
  return type == kTypes.end() ? nullptr : type;
}

const ValueType& type_for(ir::Type type) {
  using enum ir::Type;
  switch (type) {
    case Pred: return *find_type("pred");
    case F16: return *find_type("f16");
    case BF16: return *find_type("bf16");
    case F32: return *find_type("f32");
    case F64: return *find_type("f64");
    case U128: return *find_type("b128");
    case None:
    case F16x2:
    case BF16x2: return *find_type("b32");
    default: break;
  }
  const bool is_signed = type == S8 || type == S16 || type == S32 || type == S64;
  return *std::ranges::find_if(kTypes, [&](const ValueType& candidate) {
    return candidate.kind == (is_signed ? Kind::Signed : Kind::Unsigned) &&
           candidate.bytes == ir::size_of(type);
  });
}

u128 bits_of(std::span<const std::byte> bytes) {
  u128 bits = 0;
  std::ranges::copy(bytes.first(std::min(bytes.size(), sizeof bits)),
                    reinterpret_cast<std::byte*>(&bits));
  return bits;
}

std::span<const std::byte> bytes_of(const u128& bits, u32 size) {
  return std::as_bytes(std::span(&bits, 1)).first(size);
}

}  // namespace margay::console
