// nvcc:
// Every function of the device's math library.
#include "sweep.h"

#define BOTH(name, arguments_f, arguments_d) CASE(name##f arguments_f); CASE(name arguments_d)
#define ONE(name) BOTH(name, (a), (x))
#define TWO(name) BOTH(name, (a, b), (x, y))
#define THREE(name) BOTH(name, (a, b, c), (x, y, z))

__device__ Outcome evaluate(int which, Operands in) {
  const float a = bit_cast<float>(in.a), b = bit_cast<float>(in.b), c = bit_cast<float>(in.c);
  const double x = bit_cast<double>(in.la), y = bit_cast<double>(in.lb), z = bit_cast<double>(in.lc);
  const int n = in.flags % 7;
  float s, t;
  double u, v;
  int k;
  switch (which) {
    ONE(acos); ONE(acosh); ONE(asin); ONE(asinh); ONE(atan); ONE(atanh); ONE(cbrt); ONE(ceil); ONE(cos);
    ONE(cosh); ONE(cospi); ONE(cyl_bessel_i0); ONE(cyl_bessel_i1); ONE(erf); ONE(erfc); ONE(erfcinv);
    ONE(erfcx); ONE(erfinv); ONE(exp); ONE(exp10); ONE(exp2); ONE(expm1); ONE(fabs); ONE(floor);
    ONE(ilogb); ONE(j0); ONE(j1); ONE(lgamma); ONE(llrint); ONE(llround); ONE(log); ONE(log10);
    ONE(log1p); ONE(log2); ONE(logb); ONE(nearbyint); ONE(normcdf); ONE(normcdfinv); ONE(rcbrt);
    ONE(rint); ONE(round); ONE(rsqrt); ONE(sin); ONE(sinh); ONE(sinpi); ONE(sqrt); ONE(tan); ONE(tanh);
    ONE(tgamma); ONE(trunc); ONE(y0); ONE(y1);
    TWO(atan2); TWO(copysign); TWO(fdim); TWO(fmax); TWO(fmin); TWO(fmod); TWO(hypot); TWO(nextafter);
    TWO(pow); TWO(remainder); TWO(rhypot); THREE(fma); THREE(norm3d); THREE(rnorm3d);
    BOTH(norm4d, (a, b, c, 2.f), (x, y, z, 2.)); BOTH(jn, (n, a), (n, x)); BOTH(yn, (n, a), (n, x));
    BOTH(ldexp, (a, int(in.b)), (x, int(in.b))); BOTH(scalbln, (a, long(in.lb)), (x, long(in.lb)));
    CASE(s = frexpf(a, &k), raw_bits(s) + (u64(k) << 32)); CASE(u = frexp(x, &k), raw_bits(u) + k);
    CASE(t = modff(a, &s), make_float2(s, t)); CASE(v = modf(x, &u), raw_bits(u) + 3 * raw_bits(v));
    CASE(s = remquof(a, b, &k), raw_bits(s) + (u64(k) << 32)); CASE(u = remquo(x, y, &k), raw_bits(u) + k);
    CASE(sincosf(a, &s, &t), make_float2(s, t)); CASE(sincos(x, &u, &v), raw_bits(u) + 3 * raw_bits(v));
    CASE(sincospif(a, &s, &t), make_float2(s, t)); CASE(sincospi(x, &u, &v), raw_bits(u) + 3 * raw_bits(v));
    CASE(isnan(a) + 2 * isinf(a) + 4 * isfinite(a) + 8 * signbit(a));
    CASE(isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * signbit(x));
    CASE(a / b); CASE(x / y); CASE(1 / a); CASE(1 / x); CASE(a / 3); CASE(pow(x, n)); CASE(fdividef(a, b));
    CASE(__cosf(a)); CASE(__sinf(a)); CASE(__tanf(a)); CASE(__expf(a)); CASE(__exp10f(a)); CASE(__logf(a));
    CASE(__log2f(a)); CASE(__log10f(a)); CASE(__powf(a, b)); CASE(__frsqrt_rn(a)); CASE(__frcp_ru(a));
    CASE(__fmaf_ieee_rd(a, b, c)); CASE(__dsub_rz(x, y)); CASE(__drcp_rd(x));
  }
  return {};
}
