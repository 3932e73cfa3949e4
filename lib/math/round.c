// Rounding to whole numbers, and remainders. All are exact.
#include "math/pair.h"

// A target with a fused multiply-add has instructions that round; LLVM would call libm on others.
static bool has_rounding(const math_context *m) {
  return m->target->fma;
}

ir_value math_nearest(const math_context *m, ir_values operands) {
  ir_value x = operands.at[0];
  if (has_rounding(m))
    return ir_unary(m->b, "math.roundeven", x);
  double whole = ldexp(1, m->mantissa_bits); // floats from here on have no fraction
  ir_value size = math_abs(m, x), rounded = math_plus(m, math_plus(m, size, whole), -whole);
  return ir_select(m->b, math_is(m, size, IR_LT, whole), math_with_sign(m, rounded, x), x);
}

ir_value math_floor(const math_context *m, ir_values operands) {
  ir_value x = operands.at[0];
  if (has_rounding(m))
    return ir_unary(m->b, "math.floor", x);
  ir_value nearest = math_nearest(m, operands);
  return ir_sub(m->b, nearest, math_either(m, ir_compare(m->b, IR_GT, nearest, x), 1, 0));
}

ir_value math_ceil(const math_context *m, ir_values operands) {
  if (has_rounding(m))
    return ir_unary(m->b, "math.ceil", operands.at[0]);
  return math_negate(m, math_floor(m, IR_VALUES(math_negate(m, operands.at[0]))));
}

ir_value math_trunc(const math_context *m, ir_values operands) {
  ir_value x = operands.at[0];
  if (has_rounding(m))
    return ir_unary(m->b, "math.trunc", x);
  return math_with_sign(m, math_floor(m, IR_VALUES(math_abs(m, x))), x);
}

// The same number, with a whole `fraction` that fills the mantissa.
static math_parts as_whole(const math_context *m, ir_value x) {
  math_parts parts = math_split(m, x);
  ir_value low = math_is(m, parts.fraction, IR_LT, 1);
  double unit = ldexp(1, m->mantissa_bits);
  return (math_parts){
      ir_sub(m->b, parts.exponent, math_either(m, low, m->mantissa_bits + 1, m->mantissa_bits)),
      ir_mul(m->b, parts.fraction, math_either(m, low, 2 * unit, unit))};
}

typedef struct {
  ir_value value, inverse;
} modulus;

// A number of the same class as x, of at most about half the modulus.
static ir_value centred(const math_context *m, ir_value x, modulus n) {
  return pair_residual(m, math_nearest(m, IR_VALUES(ir_mul(m->b, x, n.inverse))), n.value, x);
}

// For centred factors, a number of their product's class that is less than the modulus.
static ir_value times_modulo(const math_context *m, ir_value x, ir_value y, modulus n) {
  pair product = pair_mul(m, PAIR(x), PAIR(y));
  ir_value quotient = math_nearest(m, IR_VALUES(ir_div(m->b, product.high, n.value)));
  return ir_add(m->b, pair_residual(m, quotient, n.value, product.high), product.low);
}

// With whole p and n, 2^d p mod n. The power comes from squaring, so the cost is the same for any
// d.
ir_value math_fmod(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  ir_value x = math_abs(m, operands.at[0]), y = math_abs(m, operands.at[1]);
  math_parts p = as_whole(m, x), q = as_whole(m, y);
  modulus n = {q.fraction, math_over(m, 1, q.fraction)};
  ir_value d = math_mask(m, math_round(m, ir_sub(b, p.exponent, q.exponent), 1, 0).biased, 0xfff);

  int squarings = m->single ? 3 : 5; // the other bits of d give a power far below n^2
  ir_value first = ir_add(b, math_shift_right(m, d, squarings), math_integer(m, m->exponent_bias));
  ir_value power = centred(m, math_power_of_two(m, first), n);
  for (int bit = squarings - 1; bit >= 0; bit--) {
    power = times_modulo(m, power, power, n);
    power = centred(m, ir_select(b, math_has_bit(m, d, bit), ir_add(b, power, power), power), n);
  }
  ir_value r = times_modulo(m, power, centred(m, p.fraction, n), n);
  r = ir_select(b, math_is(m, r, IR_LT, 0), ir_add(b, r, n.value), r);
  r = math_scale(m, r, math_round(m, q.exponent, 1, 2 * m->exponent_bias));

  ir_value defined = ir_and(b, math_is(m, x, IR_LT, INFINITY), math_is(m, y, IR_GT, 0));
  r = ir_select(b, ir_compare(b, IR_LT, x, y), x, r);
  return ir_select(b, defined, math_with_sign(m, r, operands.at[0]), math_real(m, NAN));
}
