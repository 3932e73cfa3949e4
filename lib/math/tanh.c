// With |x| = n log(2) / 2 + r and c = r coth(r), exp(2 |x|) = 2^n (c + r) / (c - r). So
//
//   tanh |x| = (h (c + r) + r) / (h (c + r) + c), where h = (2^n - 1) / 2.
//
// One short polynomial serves the whole range. As r < c, the result never exceeds 1.
#include "math/function.h"

// r coth(r) as a function of r^2, for |r| <= log(2) / 4.
static const math_polynomial coth_product = {
    .f32 = MATH_TERMS(1, 0x1.55551ep-2, -0x1.6aa3e4p-6),
    .f64 = MATH_TERMS(1, 0x1.555555555553ep-2, -0x1.6c16c16bebc8cp-6, 0x1.1566aaf240f87p-9,
                      -0x1.bbd41c3474c58p-13, 0x1.63768db88bf9ep-16),
};

// From here on the result is 1 in either width, and 2^n still fits an f32.
enum { SATURATED = 40 };

ir_value math_tanh(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  ir_value x = math_at_most(m, ir_unary(b, "math.absf", operands.at[0]), SATURATED);
  math_rounded n = math_round(m, x, 2 / MATH_LN2, m->exponent_bias - 1);
  // One term of log(2) is enough: its error grows as n, but the slope falls as 2^-n.
  ir_value r = math_mul_add(m, n.real, math_real(m, -MATH_LN2 / 2), x);
  ir_value c = math_evaluate(m, &coth_product, ir_mul(b, r, r));
  ir_value h = ir_sub(b, math_power_of_two(m, n.biased), math_real(m, 0.5));
  ir_value sum = ir_add(b, c, r);
  ir_value y = ir_div(b, math_mul_add(m, h, sum, r), math_mul_add(m, h, sum, c));
  return ir_binary(b, "math.copysign", y, operands.at[0]);
}
