// The exponentials, and sinh and cosh. With x = n log(2) + r, exp(x) = 2^n exp(r).
#include "math/coefficients.h"
#include "math/pair.h"

// x - n log(2). The first step is exact, fused or not.
static ir_value remainder_of(const math_context *m, ir_value x, ir_value n) {
  pair ln2 = pair_negate(m, pair_ln2(m));
  return math_mul_add(m, n, ln2.low, math_mul_add(m, n, ln2.high, x));
}

// exp(-limit) rounds to 0.
static double limit_of(const math_context *m) {
  return m->single ? 104 : 746;
}

static ir_value within(const math_context *m, ir_value x, double limit) {
  return math_at_least(m, math_at_most(m, x, limit), -limit);
}

static ir_value near_zero(const math_context *m, ir_value r) {
  return math_mul_add(m, math_evaluate(m, &exp_ratio, r), r, math_real(m, 1));
}

// VSCALEF gives 0, infinity or NaN from n alone, provided that it scales a positive number. So with
// it x needs no clamp: one VRANGE bounds r on both sides, and replaces a NaN.
ir_value math_exp(const math_context *m, ir_values operands) {
  enum { LEAST_MAGNITUDE = 2 }; // with the first operand's sign
  ir_value x = m->target->avx512 ? operands.at[0] : within(m, operands.at[0], limit_of(m));
  math_rounded n = math_round(m, x, 1 / MATH_LN2, 2 * m->exponent_bias);
  ir_value r = remainder_of(m, x, n.real);
  if (m->target->avx512)
    r = math_avx512(m, "range", IR_VALUES(r, math_real(m, 0.5)), LEAST_MAGNITUDE);
  return math_scale(m, near_zero(m, r), n);
}

ir_value math_exp2(const math_context *m, ir_values operands) {
  ir_value x = within(m, operands.at[0], limit_of(m) / MATH_LN2);
  math_rounded n = math_round(m, x, 1, 2 * m->exponent_bias);
  return math_scale(m, near_zero(m, math_times(m, ir_sub(m->b, x, n.real), MATH_LN2)), n);
}

// Only the last sum rounds by much, so a result that a float can hold is exact.
ir_value pair_exp(const math_context *m, pair x) {
  ir_builder *b = m->b;
  ir_value high = within(m, x.high, limit_of(m));
  ir_value low = ir_select(b, ir_compare(b, IR_EQ, high, x.high), x.low, math_real(m, 0));
  math_rounded n = math_round(m, high, 1 / MATH_LN2, 2 * m->exponent_bias);
  pair ln2 = pair_negate(m, pair_ln2(m));
  pair r = {math_mul_add(m, n.real, ln2.high, high), math_mul_add(m, n.real, ln2.low, low)};
  ir_value rounded = ir_add(b, r.high, r.low);
  pair y = pair_add_smaller(m, PAIR(math_real(m, 1)), r);
  y.low = math_mul_add(m, ir_mul(b, rounded, rounded), math_evaluate(m, &exp_rest, rounded), y.low);
  return math_scale(m, ir_add(b, y.high, y.low), n);
}

// x itself where a function's series is no more than that. Scaling would round a subnormal.
static ir_value unless_tiny(const math_context *m, ir_value y, ir_value x) {
  return ir_select(m->b, math_is(m, math_abs(m, x), IR_LT, 0x1p-60), x, y);
}

// 2 (h expm1(r) + (h - 1/2)), as h = 2^(n - 1) does not overflow before the result does.
ir_value math_expm1(const math_context *m, ir_values operands) {
  ir_value x = math_at_least(m, math_at_most(m, operands.at[0], m->single ? 89 : 710), -40);
  math_rounded n = math_round(m, x, 1 / MATH_LN2, m->exponent_bias - 1);
  ir_value r = remainder_of(m, x, n.real), h = math_power_of_two(m, n.biased);
  ir_value small = math_mul_add(m, ir_mul(m->b, r, r), math_evaluate(m, &exp_rest, r), r);
  return unless_tiny(m, math_times(m, math_mul_add(m, h, small, math_plus(m, h, -0.5)), 2), x);
}

// 2 ((p -+ q) cosh(r) + (p +- q) sinh(r)), where p = 2^(n - 2) and q = 2^(-n - 2).
static ir_value hyperbolic(const math_context *m, ir_value x, bool is_sine) {
  enum { NEGLIGIBLE = 60 };
  ir_builder *b = m->b;
  x = math_at_most(m, math_abs(m, x), m->single ? 89.5 : 710.6);
  int bias = m->exponent_bias - 2;
  math_rounded n = math_round(m, x, 1 / MATH_LN2, bias);
  ir_value p = math_power_of_two(m, n.biased);
  ir_value q =
      math_power_of_two(m, math_round(m, math_at_most(m, n.real, NEGLIGIBLE), -1, bias).biased);
  ir_value sum = ir_add(b, p, q), difference = ir_sub(b, p, q);
  ir_value even = is_sine ? difference : sum, odd = is_sine ? sum : difference;
  ir_value r = remainder_of(m, x, n.real), z = ir_mul(b, r, r);
  ir_value rest = ir_mul(b, even, ir_mul(b, z, math_evaluate(m, &cosh_rest, z)));
  rest = math_mul_add(m, odd, math_evaluate_odd(m, &sinh_rest, r, z), rest);
  return math_times(m, ir_add(b, even, rest), 2);
}

ir_value math_sinh(const math_context *m, ir_values operands) {
  ir_value x = operands.at[0];
  return unless_tiny(m, math_with_sign(m, hyperbolic(m, x, true), x), x);
}

ir_value math_cosh(const math_context *m, ir_values operands) {
  return hyperbolic(m, operands.at[0], false);
}
