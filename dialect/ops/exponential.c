// The other exponentials and logarithms.
#include "dialect/ops/function.h"

#include <math.h>

UNARY_FUNCTION(exp2, "math.exp2", "2 to the power of each element.",
               ct_mul(dx, ct_scaled(y, M_LN2)));
// y + 1 would lose every digit where x is far below 0.
UNARY_FUNCTION(expm1, "math.expm1", "exp(x) - 1, accurate near 0.", ct_mul(dx, ct_exp(x)));
UNARY_FUNCTION(log2, "math.log2", "The logarithm to base 2.", ct_div(ct_scaled(dx, M_LOG2E), x));
UNARY_FUNCTION(log10, "math.log10", "The logarithm to base 10.",
               ct_div(ct_scaled(dx, M_LOG10E), x));
UNARY_FUNCTION(log1p, "math.log1p", "log(1 + x), accurate near 0.", ct_div(dx, ct_add(x, one)));
