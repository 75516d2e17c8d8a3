#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "ir/space.h"
#include "ir/type.h"

namespace margay::ptx {

template <class T>
struct Named {
  std::string_view name;
  T value;
};

template <class T>
using Names = std::initializer_list<Named<T>>;

template <class T>
std::optional<T> look_up(Names<T> names, std::string_view name) {
  for (const Named<T>& entry : names) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

// Untyped bits count as unsigned.
inline constexpr Names<ir::Type> kTypes{
    {".b32", ir::Type::U32},     {".u32", ir::Type::U32},       {".s32", ir::Type::S32},
    {".b64", ir::Type::U64},     {".u64", ir::Type::U64},       {".s64", ir::Type::S64},
    {".f32", ir::Type::F32},     {".f64", ir::Type::F64},       {".pred", ir::Type::Pred},
    {".b16", ir::Type::U16},     {".u16", ir::Type::U16},       {".s16", ir::Type::S16},
    {".b8", ir::Type::U8},       {".u8", ir::Type::U8},         {".s8", ir::Type::S8},
    {".f16", ir::Type::F16},     {".bf16", ir::Type::BF16},     {".b128", ir::Type::U128},
    {".f16x2", ir::Type::F16x2}, {".bf16x2", ir::Type::BF16x2}, {".tf32", ir::Type::TF32},
    {".u16x2", ir::Type::U16x2}, {".s16x2", ir::Type::S16x2},
};

inline constexpr Names<u32> kVectorLengths{{".v2", 2}, {".v4", 4}, {".v8", 8}};

inline constexpr Names<u32> kComponents{{".x", 0}, {".y", 1}, {".z", 2}, {".w", 3},
                                        {".r", 0}, {".g", 1}, {".b", 2}, {".a", 3}};

// With no clusters, a block's cluster is the block itself.
inline constexpr Names<ir::Space> kSpaces{
    {".global", ir::Space::Global},          {".shared", ir::Space::Shared},
    {".param", ir::Space::Parameter},        {".local", ir::Space::Local},
    {".const", ir::Space::Constant},         {".shared::cta", ir::Space::Shared},
    {".shared::cluster", ir::Space::Shared}, {".param::entry", ir::Space::Parameter},
    {".param::func", ir::Space::Parameter},
};

}  // namespace margay::ptx
