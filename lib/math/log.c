// The logarithms, and the inverse hyperbolic functions.
//
// log(2^e (1 + u)) = e log(2) + 2 atanh(s), where 1 + u is in [3/4, 3/2) and s = u / (2 + u).
#include "math/coefficients.h"
#include "math/pair.h"

// log(1 + u). As 2 s = u - s u, the rounding of s touches only a small term.
static ir_value near_one(const math_context *m, ir_value u) {
  ir_value s = ir_div(m->b, u, math_plus(m, u, 2)), z = ir_mul(m->b, s, s);
  ir_value rest = math_mul_add(m, z, math_evaluate(m, &log_rest, z), math_negate(m, u));
  return math_mul_add(m, s, rest, u);
}

static ir_value log_of(const math_context *m, ir_value e, ir_value u) {
  return math_mul_add(m, e, math_real(m, MATH_LN2), near_one(m, u));
}

ir_value math_log(const math_context *m, ir_values operands) {
  math_parts x = math_split(m, operands.at[0]);
  return log_of(m, x.exponent, math_plus(m, x.fraction, -1));
}

ir_value math_log2(const math_context *m, ir_values operands) {
  math_parts x = math_split(m, operands.at[0]);
  return math_mul_add(m, near_one(m, math_plus(m, x.fraction, -1)), math_real(m, 1 / MATH_LN2),
                      x.exponent);
}

// u = 2^-e x + (2^-e - 1) has the bits that 1 + x lost, for as long as they matter.
ir_value math_log1p(const math_context *m, ir_values operands) {
  ir_value x = operands.at[0];
  math_parts sum = math_split(m, math_plus(m, x, 1));
  ir_value scale = math_power_of_two(m, math_round(m, sum.exponent, -1, m->exponent_bias).biased);
  ir_value u =
      ir_select(m->b, math_is(m, math_abs(m, sum.exponent), IR_LT, m->mantissa_bits),
                math_mul_add(m, x, scale, math_plus(m, scale, -1)), math_plus(m, sum.fraction, -1));
  return math_with_sign(m, log_of(m, sum.exponent, u), x);
}

pair pair_log(const math_context *m, pair x) {
  ir_builder *b = m->b;
  math_parts parts = math_split(m, x.high);
  pair u = PAIR(math_plus(m, parts.fraction, -1));
  pair s = pair_div(m, u, pair_add_smaller(m, PAIR(math_real(m, 2)), u));
  pair z = pair_mul(m, s, s);
  ir_value tail = ir_mul(b, z.high, math_evaluate(m, &log_tail, z.high));
  pair factor = pair_add_smaller(m, pair_constant(m, 2.0L / 3), PAIR(tail));
  pair twice = {math_times(m, s.high, 2), math_times(m, s.low, 2)};
  pair y = pair_add_smaller(m, twice, pair_mul(m, pair_mul(m, z, s), factor));
  pair ln2 = pair_ln2(m);
  y = pair_add_smaller(m, PAIR(ir_mul(b, parts.exponent, ln2.high)), y);
  y.low = math_mul_add(m, parts.exponent, ln2.low, y.low);
  return (pair){y.high, IR_NULL(x.low) ? y.low : ir_add(b, y.low, ir_div(b, x.low, x.high))};
}

// With the spare bits, a power of ten has a whole logarithm.
ir_value math_log10(const math_context *m, ir_values operands) {
  pair inverse_ln10 = pair_constant(m, 0.434294481903251827651128918916605082L);
  return pair_value(m, pair_mul(m, pair_log(m, PAIR(operands.at[0])), inverse_ln10));
}

// log1p(t), where t tends to 2 x. Once it is that, x stands in for it, and nothing overflows.
static ir_value log1p_of_double(const math_context *m, ir_value t, ir_value x) {
  ir_value large = math_is(m, x, IR_GT, ldexp(1, m->mantissa_bits));
  ir_value y = math_log1p(m, IR_VALUES(ir_select(m->b, large, x, t)));
  return ir_add(m->b, y, math_either(m, large, MATH_LN2, 0));
}

// log1p(x + x^2 / (1 + sqrt(1 + x^2)))
ir_value math_asinh(const math_context *m, ir_values operands) {
  ir_value x = math_abs(m, operands.at[0]);
  ir_value root = math_sqrt(m, math_mul_add(m, x, x, math_real(m, 1)));
  ir_value t = math_mul_add(m, x, ir_div(m->b, x, math_plus(m, root, 1)), x);
  return math_with_sign(m, log1p_of_double(m, t, x), operands.at[0]);
}

// log1p(d + sqrt(d^2 + 2 d)), where d = x - 1.
ir_value math_acosh(const math_context *m, ir_values operands) {
  ir_value x = operands.at[0], d = math_plus(m, x, -1);
  ir_value t = ir_add(m->b, d, math_sqrt(m, math_mul_add(m, d, d, math_times(m, d, 2))));
  return math_unless(m, log1p_of_double(m, t, x), math_is(m, x, IR_LT, 1), NAN);
}

// log1p(2 x + 2 x^2 / (1 - x)) / 2
ir_value math_atanh(const math_context *m, ir_values operands) {
  ir_value x = math_abs(m, operands.at[0]), twice = math_times(m, x, 2);
  ir_value t = math_mul_add(m, twice, ir_div(m->b, x, math_from(m, 1, x)), twice);
  ir_value y = math_times(m, math_log1p(m, IR_VALUES(t)), 0.5);
  return math_unless(m, math_with_sign(m, y, operands.at[0]), math_is(m, x, IR_GT, 1), NAN);
}
