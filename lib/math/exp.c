// exp(x) = 2^n exp(r), where x = n log(2) + r.
#include "math/function.h"

// exp(r), for |r| <= log(2) / 2.
static const math_polynomial near_zero = {
    .f32 = MATH_TERMS(1, 0x1.fffff6p-1, 0x1.fffdc6p-2, 0x1.555a8p-3, 0x1.573a22p-5, 0x1.0f9fb6p-7),
    .f64 = MATH_TERMS(1, 0x1.0000000000019p0, 0x1.ffffffffffe93p-2, 0x1.555555554c5ffp-3,
                      0x1.555555558b999p-5, 0x1.1111112c51b42p-7, 0x1.6c16c0cd333d6p-10,
                      0x1.a0197caf8b7fcp-13, 0x1.a01b5b380ea55p-16, 0x1.72f780b0fd5e3p-19,
                      0x1.273039281dce9p-22),
};

// x - n log(2). The first product is exact, fused or not.
static ir_value remainder_of(const math_context *m, ir_value x, ir_value n) {
  double high = m->single ? 0x1.62e4p-1 : 0x1.62e42fefa38p-1;
  double low = m->single ? 0x1.7f7d1cp-20 : 0x1.ef35793c7673p-45;
  return math_mul_add(m, n, math_real(m, -low), math_mul_add(m, n, math_real(m, -high), x));
}

// VSCALEF gives 0, infinity or NaN from n alone, provided that it scales a positive number. So x
// needs no clamp: one VRANGE bounds r on both sides, and replaces a NaN.
static ir_value with_avx512(const math_context *m, ir_value x) {
  enum { LEAST_MAGNITUDE = 2 }; // with the first operand's sign
  ir_value n = math_round(m, x, 1 / MATH_LN2, 0).real;
  ir_value r =
      math_avx512(m, "range", IR_VALUES(remainder_of(m, x, n), math_real(m, 0.5)), LEAST_MAGNITUDE);
  return math_avx512(m, "scalef", IR_VALUES(math_evaluate(m, &near_zero, r), n), MATH_NO_IMMEDIATE);
}

ir_value math_exp(const math_context *m, ir_values operands) {
  if (m->target->avx512)
    return with_avx512(m, operands.at[0]);
  ir_builder *b = m->b;
  double limit = m->single ? 104 : 746; // exp(-limit) rounds to 0
  ir_value x = math_at_least(m, math_at_most(m, operands.at[0], limit), -limit);
  math_rounded n = math_round(m, x, 1 / MATH_LN2, 2 * m->exponent_bias);
  ir_value y = math_evaluate(m, &near_zero, remainder_of(m, x, n.real));
  // 2^n may be out of range, but its two halves are not.
  ir_value half = ir_binary(b, "arith.shrui", n.biased, math_integer(m, 1));
  y = ir_mul(b, y, math_power_of_two(m, half));
  return ir_mul(b, y, math_power_of_two(m, ir_sub(b, n.biased, half)));
}
