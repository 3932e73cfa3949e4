// Powers and hypotenuses, with C's values at zeros, infinities and NaN.
#include "math/pair.h"

static ir_value is_whole(const math_context *m, ir_value x) {
  return ir_compare(m->b, IR_EQ, math_nearest(m, IR_VALUES(x)), x);
}

// exp(y log |x|). The exponential multiplies the logarithm's error by up to 745.
ir_value math_pow(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  ir_value x = operands.at[0], y = operands.at[1], size = math_abs(m, x);
  ir_value power = pair_exp(m, pair_mul(m, pair_log(m, PAIR(size)), PAIR(y)));
  ir_value is_one = ir_and(b, math_is(m, size, IR_EQ, 1), ir_compare(b, IR_EQ, y, y));
  power = math_unless(m, power, is_one, 1);
  ir_value whole = is_whole(m, y);
  ir_value odd = ir_and(b, whole, ir_not(b, is_whole(m, math_times(m, y, 0.5))));
  power = ir_select(b, odd, math_with_sign(m, power, x), power);
  ir_value negative = ir_and(b, math_is(m, x, IR_LT, 0), math_is(m, x, IR_GT, -INFINITY));
  power = math_unless(m, power, ir_and(b, negative, ir_not(b, whole)), NAN);
  return math_unless(m, power, ir_or(b, math_is(m, x, IR_EQ, 1), math_is(m, y, IR_EQ, 0)), 1);
}

// By squaring, in pairs, as each square doubles the error so far.
ir_value math_whole_power(const math_context *m, ir_values operands) {
  int64_t n;
  if (!ir_known(operands.at[1], &n) || n == 0 || n < -MATH_MAX_POWER || n > MATH_MAX_POWER) {
    ir_value y = ir_apply(m->b, "arith.sitofp", m->real, IR_VALUES(operands.at[1]));
    return math_pow(m, IR_VALUES(operands.at[0], y));
  }
  pair x = PAIR(operands.at[0]);
  if (n < 0)
    x = pair_div(m, PAIR(math_real(m, 1)), x);
  x = pair_power(m, x, (int)(n < 0 ? -n : n));
  return n == 1 ? x.high : math_with_sign(m, pair_value(m, x), x.high);
}

// A power of two brings both sides to where their squares are safe.
ir_value math_hypot(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  double safe = m->single ? 0x1p50 : 0x1p480, scale = m->single ? 0x1p90 : 0x1p600;
  ir_value x = math_abs(m, operands.at[0]), y = math_abs(m, operands.at[1]), sum = ir_add(b, x, y);
  ir_value large = math_is(m, sum, IR_GT, safe), small = math_is(m, sum, IR_LT, 1 / safe);
  ir_value into = math_unless(m, math_either(m, small, scale, 1), large, 1 / scale);
  ir_value back = math_unless(m, math_either(m, small, 1 / scale, 1), large, scale);
  ir_value p = ir_mul(b, x, into), q = ir_mul(b, y, into);
  ir_value root = ir_mul(b, math_sqrt(m, math_mul_add(m, p, p, ir_mul(b, q, q))), back);
  ir_value infinite = ir_or(b, math_is(m, x, IR_EQ, INFINITY), math_is(m, y, IR_EQ, INFINITY));
  return math_unless(m, root, infinite, INFINITY);
}
