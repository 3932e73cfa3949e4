// Elementwise mathematics, beyond the arithmetic of cotan/build.h.
//
// Values at zeros, infinities and NaN are those of C's functions. An op on floats converts
// integers.
#ifndef COTAN_MATH_H
#define COTAN_MATH_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Powers and logarithms

// Integers give an integer, which wraps. A negative constant exponent is then an error, and one
// that is computed gives the power rounded toward zero.
ct_value ct_pow(ct_value x, ct_value y);
ct_value ct_rsqrt(ct_value x);
ct_value ct_hypot(ct_value x, ct_value y);
ct_value ct_exp2(ct_value x);
ct_value ct_expm1(ct_value x);
ct_value ct_log2(ct_value x);
ct_value ct_log10(ct_value x);
ct_value ct_log1p(ct_value x);
ct_value ct_logaddexp(ct_value x, ct_value y);
ct_value ct_sigmoid(ct_value x);
ct_value ct_softplus(ct_value x);

// Angles, in radians

ct_value ct_sin(ct_value x);
ct_value ct_cos(ct_value x);
ct_value ct_tan(ct_value x);
ct_value ct_asin(ct_value x);
ct_value ct_acos(ct_value x);
ct_value ct_atan(ct_value x);
ct_value ct_atan2(ct_value y, ct_value x);
ct_value ct_sinh(ct_value x);
ct_value ct_cosh(ct_value x);
ct_value ct_asinh(ct_value x);
ct_value ct_acosh(ct_value x);
ct_value ct_atanh(ct_value x);

// Special functions

ct_value ct_erf(ct_value x);
ct_value ct_erfc(ct_value x);
ct_value ct_erf_inv(ct_value x);
ct_value ct_lgamma(ct_value x);
ct_value ct_digamma(ct_value x);
// The order is from 0, which is digamma, to 32.
ct_value ct_polygamma(int64_t order, ct_value x);

// Rounding and choosing

ct_value ct_floor(ct_value x);
ct_value ct_ceil(ct_value x);
ct_value ct_trunc(ct_value x);
// A tie goes to the even number.
ct_value ct_round(ct_value x);
// A float remainder with x's sign, where ct_mod's has y's.
ct_value ct_fmod(ct_value x, ct_value y);
ct_value ct_sign(ct_value x);
ct_value ct_clip(ct_value x, ct_value low, ct_value high);
ct_value ct_isnan(ct_value x);
ct_value ct_isinf(ct_value x);
ct_value ct_isfinite(ct_value x);
// A predicate and a value for each case, then a default. The first predicate that holds picks.
ct_value ct_case(ct_values operands);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
