#pragma once

// Modifiers that several families share.

#include "ir/builder.h"
#include "ptx/syntax/names.h"

namespace margay::ptx {

inline constexpr Names<ir::Rounding> kRoundings{{".rn", ir::Rounding::NearestEven},
                                                {".rz", ir::Rounding::Zero},
                                                {".rm", ir::Rounding::Down},
                                                {".rp", ir::Rounding::Up},
                                                {".rna", ir::Rounding::NearestAway}};

inline constexpr Names<ir::Condition> kConditions{
    {".eq", ir::Condition::Equal},
    {".ne", ir::Condition::NotEqual},
    {".lt", ir::Condition::Less},
    {".le", ir::Condition::LessEqual},
    {".gt", ir::Condition::Greater},
    {".ge", ir::Condition::GreaterEqual},
    {".lo", ir::Condition::Less},
    {".ls", ir::Condition::LessEqual},
    {".hi", ir::Condition::Greater},
    {".hs", ir::Condition::GreaterEqual},
    {".equ", ir::Condition::EqualOrUnordered},
    {".neu", ir::Condition::NotEqualOrUnordered},
    {".ltu", ir::Condition::LessOrUnordered},
    {".leu", ir::Condition::LessEqualOrUnordered},
    {".gtu", ir::Condition::GreaterOrUnordered},
    {".geu", ir::Condition::GreaterEqualOrUnordered},
    {".num", ir::Condition::Ordered},
    {".nan", ir::Condition::Unordered},
};

inline constexpr Names<ir::Order> kOrders{
    {".weak", ir::Order::Weak},       {".volatile", ir::Order::Volatile},
    {".relaxed", ir::Order::Relaxed}, {".acquire", ir::Order::Acquire},
    {".release", ir::Order::Release}, {".acq_rel", ir::Order::AcquireRelease},
    {".sc", ir::Order::Sequential}};

inline constexpr Names<ir::Scope> kScopes{{".cta", ir::Scope::Block},
                                          {".cluster", ir::Scope::Cluster},
                                          {".gpu", ir::Scope::Device},
                                          {".gl", ir::Scope::Device},
                                          {".sys", ir::Scope::System}};

}  // namespace margay::ptx
