// The error function, its complement and its inverse.
#include "dialect/ops/function.h"

#include <math.h>

static ct_value gaussian(ct_value x, double height) {
  return ct_scaled(ct_exp(ct_negate(ct_square(x))), height);
}

UNARY_FUNCTION(erf, "math.erf", "The error function.", ct_mul(dx, gaussian(x, M_2_SQRTPI)));
UNARY_FUNCTION(erfc, "math.erfc", "1 - erf(x), accurate where that is small.",
               ct_mul(dx, gaussian(x, -M_2_SQRTPI)));
UNARY_FUNCTION(erf_inv, "ctl.erf_inv", "The inverse of erf.",
               ct_mul(dx, ct_scaled(ct_exp(ct_square(y)), 1 / M_2_SQRTPI)));
