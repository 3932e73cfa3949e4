// With |x| = n log(2) / 2 + r and c = r coth(r), exp(2 |x|) = 2^n (c + r) / (c - r). So
//
//   tanh |x| = (h (c + r) + r) / (h (c + r) + c), where h = (2^n - 1) / 2.
//
// One short polynomial serves the whole range. As r < c, the result never exceeds 1.
#include "math/coefficients.h"

// From here on the result is 1 in either width, and 2^n still fits an f32.
enum { SATURATED = 40 };

ir_value math_tanh(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  ir_value x = math_at_most(m, math_abs(m, operands.at[0]), SATURATED);
  math_rounded n = math_round(m, x, 2 / MATH_LN2, m->exponent_bias - 1);
  // One term of log(2) is enough: its error grows as n, but the slope falls as 2^-n.
  ir_value r = math_mul_add(m, n.real, math_real(m, -MATH_LN2 / 2), x);
  ir_value z = ir_mul(b, r, r);
  ir_value c = math_mul_add(m, math_evaluate(m, &coth_rest, z), z, math_real(m, 1));
  ir_value h = math_plus(m, math_power_of_two(m, n.biased), -0.5);
  ir_value sum = ir_add(b, c, r);
  ir_value y = ir_div(b, math_mul_add(m, h, sum, r), math_mul_add(m, h, sum, c));
  return math_with_sign(m, y, operands.at[0]);
}
