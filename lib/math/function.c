#include "math/function.h"

math_context math_context_for(ir_builder *b, const math_target *target, int bits) {
  bool single = bits == 32;
  return (math_context){.b = b,
                        .target = target,
                        .real = ir_float_type(b, bits),
                        .integer = ir_int_type(b, bits),
                        .single = single,
                        .mantissa_bits = single ? 23 : 52,
                        .exponent_bias = single ? 127 : 1023};
}

// Constants, and arithmetic with one

ir_value math_real(const math_context *m, double value) {
  return ir_float(m->b, m->real, value);
}

ir_value math_integer(const math_context *m, int64_t value) {
  return ir_int(m->b, m->integer, value);
}

ir_value math_plus(const math_context *m, ir_value x, double constant) {
  return ir_add(m->b, x, math_real(m, constant));
}

ir_value math_times(const math_context *m, ir_value x, double constant) {
  return ir_mul(m->b, x, math_real(m, constant));
}

ir_value math_from(const math_context *m, double constant, ir_value x) {
  return ir_sub(m->b, math_real(m, constant), x);
}

ir_value math_over(const math_context *m, double constant, ir_value x) {
  return ir_div(m->b, math_real(m, constant), x);
}

ir_value math_is(const math_context *m, ir_value x, ir_relation relation, double constant) {
  return ir_compare(m->b, relation, x, math_real(m, constant));
}

ir_value math_unless(const math_context *m, ir_value x, ir_value condition, double constant) {
  return ir_select(m->b, condition, math_real(m, constant), x);
}

ir_value math_either(const math_context *m, ir_value condition, double yes, double no) {
  return math_unless(m, math_real(m, no), condition, yes);
}

ir_value math_at_most(const math_context *m, ir_value x, double limit) {
  return math_unless(m, x, math_is(m, x, IR_GT, limit), limit);
}

ir_value math_at_least(const math_context *m, ir_value x, double limit) {
  return math_unless(m, x, math_is(m, x, IR_LT, limit), limit);
}

// Arithmetic

ir_value math_mul_add(const math_context *m, ir_value x, ir_value y, ir_value z) {
  return m->target->fma ? ir_fma(m->b, x, y, z) : ir_add(m->b, ir_mul(m->b, x, y), z);
}

ir_value math_negate(const math_context *m, ir_value x) {
  return ir_unary(m->b, "arith.negf", x);
}

// Looking through a negation lets f(x) and f(-x) share what they compute from |x|.
ir_value math_abs(const math_context *m, ir_value x) {
  ir_op source = ir_definition(x);
  return ir_unary(m->b, "math.absf", ir_is(source, "arith.negf") ? ir_operand(source, 0) : x);
}

ir_value math_sqrt(const math_context *m, ir_value x) {
  return ir_unary(m->b, "math.sqrt", x);
}

ir_value math_with_sign(const math_context *m, ir_value x, ir_value sign) {
  return ir_binary(m->b, "math.copysign", x, sign);
}

ir_value math_is_negative(const math_context *m, ir_value x) {
  return ir_compare(m->b, IR_LT, math_bits(m, x), math_integer(m, 0));
}

// Horner's rule on the terms first, first + step, and so on.
static ir_value horner(const math_context *m, struct math_terms terms, int first, int step,
                       ir_value x) {
  ir_value term = math_real(m, terms.at[first]);
  if (first + step >= terms.count)
    return term;
  return math_mul_add(m, horner(m, terms, first + step, step, x), x, term);
}

// A long polynomial's higher terms run as two chains side by side, which halves the wait for them.
// Its first terms decide the rounding error, and stay in one.
ir_value math_evaluate(const math_context *m, const math_polynomial *p, ir_value x) {
  enum { LONG = 12, IN_ORDER = 3 };
  struct math_terms terms = m->single ? p->f32 : p->f64;
  if (terms.count < LONG)
    return horner(m, terms, 0, 1, x);
  ir_value square = ir_mul(m->b, x, x);
  ir_value sum = math_mul_add(m, horner(m, terms, IN_ORDER + 1, 2, square), x,
                              horner(m, terms, IN_ORDER, 2, square));
  for (int i = IN_ORDER - 1; i >= 0; i--)
    sum = math_mul_add(m, sum, x, math_real(m, terms.at[i]));
  return sum;
}

ir_value math_evaluate_odd(const math_context *m, const math_polynomial *p, ir_value r,
                           ir_value z) {
  return math_mul_add(m, ir_mul(m->b, r, z), math_evaluate(m, p, z), r);
}

// Bits and exponents

ir_value math_bits(const math_context *m, ir_value x) {
  return ir_bitcast(m->b, x, m->integer);
}

ir_value math_shift_left(const math_context *m, ir_value bits, int count) {
  return ir_binary(m->b, "arith.shli", bits, math_integer(m, count));
}

ir_value math_shift_right(const math_context *m, ir_value bits, int count) {
  return ir_binary(m->b, "arith.shrui", bits, math_integer(m, count));
}

ir_value math_mask(const math_context *m, ir_value bits, int64_t mask) {
  return ir_and(m->b, bits, math_integer(m, mask));
}

ir_value math_has_bit(const math_context *m, ir_value bits, int position) {
  return ir_compare(m->b, IR_NE, math_mask(m, bits, INT64_C(1) << position), math_integer(m, 0));
}

math_rounded math_round(const math_context *m, ir_value x, double scale, int bias) {
  // Floats of this size are 1 apart, so the sum rounds, and its last bits count in ones.
  ir_value shift = math_real(m, ldexp(1.5, m->mantissa_bits) + bias);
  ir_value sum = math_mul_add(m, x, math_real(m, scale), shift);
  return (math_rounded){ir_sub(m->b, sum, shift), math_bits(m, sum)};
}

ir_value math_power_of_two(const math_context *m, ir_value biased) {
  return ir_bitcast(m->b, math_shift_left(m, biased, m->mantissa_bits), m->real);
}

ir_value math_scale(const math_context *m, ir_value x, math_rounded n) {
  if (m->target->avx512)
    return math_avx512(m, "scalef", IR_VALUES(x, n.real), MATH_NO_IMMEDIATE);
  // 2^n may be out of range, but its two halves are not.
  ir_value half = math_shift_right(m, n.biased, 1);
  x = ir_mul(m->b, x, math_power_of_two(m, half));
  return ir_mul(m->b, x, math_power_of_two(m, ir_sub(m->b, n.biased, half)));
}

static math_parts split_with_avx512(const math_context *m, ir_value x) {
  enum { AROUND_ONE = 3, POSITIVE = 4, NEGATIVE_IS_NAN = 8 };
  ir_value f = math_avx512(m, "getmant", IR_VALUES(x), AROUND_ONE | POSITIVE | NEGATIVE_IS_NAN);
  ir_value e = ir_sub(m->b, math_avx512(m, "getexp", IR_VALUES(x), MATH_NO_IMMEDIATE),
                      math_avx512(m, "getexp", IR_VALUES(f), MATH_NO_IMMEDIATE));
  return (math_parts){e, f};
}

math_parts math_split(const math_context *m, ir_value x) {
  if (m->target->avx512)
    return split_with_avx512(m, x);
  ir_builder *b = m->b;
  ir_value subnormal = math_is(m, x, IR_LT, ldexp(1, 1 - m->exponent_bias));
  ir_value normal = ir_select(b, subnormal, math_times(m, x, ldexp(1, m->mantissa_bits)), x);

  // Subtracting the bits of 3/4 leaves e in the exponent's field.
  int64_t unit = INT64_C(1) << m->mantissa_bits;
  ir_value bits = math_bits(m, normal);
  ir_value above = ir_sub(b, bits, math_integer(m, m->exponent_bias * unit - unit / 2));
  ir_value f = ir_bitcast(b, ir_sub(b, bits, math_mask(m, above, -unit)), m->real);
  // Through i32, because few targets convert a vector of i64.
  ir_value field = ir_binary(b, "arith.shrsi", above, math_integer(m, m->mantissa_bits));
  ir_value e =
      ir_apply(b, "arith.sitofp", m->real, IR_VALUES(ir_resize(b, field, ir_int_type(b, 32))));
  e = ir_sub(b, e, math_either(m, subnormal, m->mantissa_bits, 0));

  e = math_unless(m, e, math_is(m, x, IR_EQ, INFINITY), INFINITY);
  e = math_unless(m, e, math_is(m, x, IR_EQ, 0), -INFINITY);
  return (math_parts){ir_select(b, math_is(m, x, IR_GE, 0), e, math_real(m, NAN)), f};
}
