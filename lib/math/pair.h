// Numbers held as the sum of two floats, for steps that need more bits than the result has.
//
// `high` is always what plain arithmetic would give, infinite or NaN too. `low` corrects it.
#ifndef COTAN_MATH_PAIR_H
#define COTAN_MATH_PAIR_H

#include "math/function.h"

typedef struct {
  ir_value high, low; // a null `low` is 0
} pair;

#define PAIR(x) ((pair){.high = (x)})
#define PAIR_PI 3.14159265358979323846264338327950288L

pair pair_constant(const math_context *m, long double value);
// log(2), with a high part whose product with any exponent is exact.
pair pair_ln2(const math_context *m);
// The nearest float; `high` alone if the correction is not finite.
ir_value pair_value(const math_context *m, pair x);
pair pair_negate(const math_context *m, pair x);
pair pair_select(const math_context *m, ir_value condition, pair x, pair y);

// A sum or product of two plain floats is exact.
pair pair_add(const math_context *m, pair x, pair y);
// Cheaper, where |x| >= |y| or x is 0.
pair pair_add_smaller(const math_context *m, pair x, pair y);
pair pair_mul(const math_context *m, pair x, pair y);
pair pair_div(const math_context *m, pair x, pair y);
// For n >= 1.
pair pair_power(const math_context *m, pair x, int n);
// z - x * y with one rounding, for z close to x * y.
ir_value pair_residual(const math_context *m, ir_value x, ir_value y, ir_value z);

// log(x), with about ten bits to spare.
pair pair_log(const math_context *m, pair x);
// exp(x) within one ULP. The correction is under 1/2000.
ir_value pair_exp(const math_context *m, pair x);
// sin(pi r) and cos(pi r), for r in [0, 1/2], with about two bits to spare.
void pair_sincospi(const math_context *m, ir_value r, pair *sine, pair *cosine);

#endif
