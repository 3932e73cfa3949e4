// log(x) = e log(2) + 2 atanh(s), where x = 2^e f, f is in [3/4, 3/2) and s = (f - 1) / (f + 1).
#include "math/function.h"

#include <math.h>

// 2 atanh(s) / s as a function of s^2, for |s| <= 1/5.
static const math_polynomial atanh_ratio = {
    .f32 = MATH_TERMS(2, 0x1.5555b4p-1, 0x1.992accp-2, 0x1.36e836p-2),
    .f64 = MATH_TERMS(2, 0x1.5555555555773p-1, 0x1.99999998f1715p-2, 0x1.249249b1b1f96p-2,
                      0x1.c71c01a6b34cfp-3, 0x1.7474d8d523693p-3, 0x1.385390f337f18p-3,
                      0x1.3ab8d26100811p-3),
};

// Where the logarithm is infinite or NaN, so is the exponent or the fraction.
typedef struct {
  ir_value exponent, fraction;
} parts;

static parts split_with_avx512(const math_context *m, ir_value x) {
  enum { AROUND_ONE = 3, POSITIVE = 4, NEGATIVE_IS_NAN = 8 };
  ir_value f = math_avx512(m, "getmant", IR_VALUES(x), AROUND_ONE | POSITIVE | NEGATIVE_IS_NAN);
  ir_value e = ir_sub(m->b, math_avx512(m, "getexp", IR_VALUES(x), MATH_NO_IMMEDIATE),
                      math_avx512(m, "getexp", IR_VALUES(f), MATH_NO_IMMEDIATE));
  return (parts){e, f};
}

static parts split(const math_context *m, ir_value x) {
  ir_builder *b = m->b;
  ir_value subnormal = ir_compare(b, IR_LT, x, math_real(m, ldexp(1, 1 - m->exponent_bias)));
  ir_value normal =
      ir_select(b, subnormal, ir_mul(b, x, math_real(m, ldexp(1, m->mantissa_bits))), x);

  // Subtracting the bits of 3/4 leaves e in the exponent's field.
  int64_t unit = INT64_C(1) << m->mantissa_bits;
  ir_value bits = ir_bitcast(b, normal, m->integer);
  ir_value above = ir_sub(b, bits, math_integer(m, m->exponent_bias * unit - unit / 2));
  ir_value f = ir_bitcast(b, ir_sub(b, bits, ir_and(b, above, math_integer(m, -unit))), m->real);
  // Through i32, because few targets convert a vector of i64.
  ir_value field = ir_binary(b, "arith.shrsi", above, math_integer(m, m->mantissa_bits));
  ir_value e =
      ir_apply(b, "arith.sitofp", m->real, IR_VALUES(ir_resize(b, field, ir_int_type(b, 32))));
  ir_value zero = math_real(m, 0), infinity = math_real(m, INFINITY);
  e = ir_sub(b, e, ir_select(b, subnormal, math_real(m, m->mantissa_bits), zero));

  e = ir_select(b, ir_compare(b, IR_EQ, x, infinity), infinity, e);
  e = ir_select(b, ir_compare(b, IR_EQ, x, zero), math_real(m, -INFINITY), e);
  return (parts){ir_select(b, ir_compare(b, IR_GE, x, zero), e, math_real(m, NAN)), f};
}

ir_value math_log(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  parts x = (m->target->avx512 ? split_with_avx512 : split)(m, operands.at[0]);
  ir_value one = math_real(m, 1);
  ir_value s = ir_div(b, ir_sub(b, x.fraction, one), ir_add(b, x.fraction, one));
  ir_value ratio = math_evaluate(m, &atanh_ratio, ir_mul(b, s, s));
  return math_mul_add(m, s, ratio, ir_mul(b, x.exponent, math_real(m, MATH_LN2)));
}
