#pragma once

// Double arithmetic in any rounding mode, done in integers. Smaller formats need none of this:
// double has room to hold their results before rounding. NaN results are left to the caller.

#include "numerics/rounding.h"

namespace margay::numerics::directed {

double fma(double a, double b, double c, Rounding rounding);
double div(double a, double b, Rounding rounding);
double sqrt(double a, Rounding rounding);

}  // namespace margay::numerics::directed
