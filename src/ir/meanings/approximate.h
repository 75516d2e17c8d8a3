#pragma once

#include "ir/meanings/lane.h"
#include "numerics/approximate.h"

namespace margay::ir {
namespace lane::approximate {

template <class T>
T exp2(T a) {
  return numerics::mufu::ex2(a);
}

template <class T>
T tanh(T a) {
  return numerics::mufu::tanh(a);
}

}  // namespace lane::approximate

template <class Table>
void define_approximate(Table& table) {
  using namespace lane;
  using enum Opcode;
  using enum Type;
  namespace n = numerics;
  define<n::rcp_approx>(table, RcpApprox, F32);
  define<static_cast<float (*)(float)>(n::rsqrt_approx)>(table, RsqrtApprox, F32);
  define<n::sqrt_approx>(table, SqrtApprox, F32);
  define<n::ex2_approx>(table, Exp2, F32);
  define<n::lg2_approx>(table, Log2, F32);
  define<n::sin_approx>(table, Sin, F32);
  define<n::cos_approx>(table, Cos, F32);
  define<approximate::tanh<float>>(table, Tanh, F32);
  define<n::div_approx>(table, DivApprox, F32);
  define<n::div_full>(table, DivFull, F32);
  define<n::div_approx_factors>(table, DivApproxFactors, F32);
  define<n::div_full_factors>(table, DivFullFactors, F32);

  define_flushing<n::mufu::rcp>(table, RcpApprox, F32);
  define_flushing<n::mufu::rsq>(table, RsqrtApprox, F32);
  define_flushing<n::mufu::sqrt>(table, SqrtApprox, F32);
  define_flushing<approximate::exp2<float>>(table, Exp2, F32);
  define_flushing<n::mufu::lg2>(table, Log2, F32);
  define_flushing<n::sin_approx>(table, Sin, F32);
  define_flushing<n::cos_approx>(table, Cos, F32);
  define_flushing<n::mufu::sin>(table, SinOfTurns, F32);
  define_flushing<n::mufu::cos>(table, CosOfTurns, F32);
  define<n::division_needs_care>(table, DivisionNeedsCare, F32);
  define_flushing<n::div_approx_ftz>(table, DivApprox, F32);
  define_flushing<n::div_full_ftz>(table, DivFull, F32);
  define_flushing<n::div_approx_ftz_factors>(table, DivApproxFactors, F32);
  define_flushing<n::div_full_ftz_factors>(table, DivFullFactors, F32);

  define<static_cast<double (*)(double)>(n::rsqrt_approx)>(table, RsqrtApprox, F64);
  define_flushing<n::rcp_approx_ftz>(table, RcpApprox, F64);
  define_flushing<n::rsqrt_approx_ftz>(table, RsqrtApprox, F64);

  define<kOnHalves<approximate::exp2<Half>>>(table, Exp2, F16x2);
  define_flushing<kOnHalves<approximate::exp2<BFloat16>>>(table, Exp2, BF16x2);
  define<kOnHalves<approximate::tanh<Half>>>(table, Tanh, F16x2);
  define<kOnHalves<approximate::tanh<BFloat16>>>(table, Tanh, BF16x2);
}

}  // namespace margay::ir
