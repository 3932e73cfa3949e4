#include "math/pair.h"

static ir_value low_of(const math_context *m, pair x) {
  return IR_NULL(x.low) ? math_real(m, 0) : x.low;
}

// sum + low * factor, where `low` may be null, and a null factor is 1.
static ir_value with_term(const math_context *m, ir_value sum, ir_value low, ir_value factor) {
  if (IR_NULL(low))
    return sum;
  return IR_NULL(factor) ? ir_add(m->b, sum, low) : math_mul_add(m, low, factor, sum);
}

pair pair_constant(const math_context *m, long double value) {
  double high = m->single ? (float)value : (double)value;
  return (pair){math_real(m, high), math_real(m, (double)(value - high))};
}

pair pair_ln2(const math_context *m) {
  return (pair){math_real(m, m->single ? 0x1.62e4p-1 : 0x1.62e42fefa38p-1),
                math_real(m, m->single ? 0x1.7f7d1cp-20 : 0x1.ef35793c7673p-45)};
}

ir_value pair_value(const math_context *m, pair x) {
  ir_value usable = math_is(m, math_abs(m, x.low), IR_LT, INFINITY);
  return ir_select(m->b, usable, ir_add(m->b, x.high, x.low), x.high);
}

pair pair_negate(const math_context *m, pair x) {
  return (pair){math_negate(m, x.high), IR_NULL(x.low) ? x.low : math_negate(m, x.low)};
}

pair pair_select(const math_context *m, ir_value condition, pair x, pair y) {
  return (pair){ir_select(m->b, condition, x.high, y.high),
                ir_select(m->b, condition, low_of(m, x), low_of(m, y))};
}

static pair corrected_sum(const math_context *m, ir_value sum, ir_value error, pair x, pair y) {
  ir_value one = {0};
  return (pair){sum, with_term(m, with_term(m, error, x.low, one), y.low, one)};
}

// Knuth's two-sum.
pair pair_add(const math_context *m, pair x, pair y) {
  ir_builder *b = m->b;
  ir_value sum = ir_add(b, x.high, y.high), of_y = ir_sub(b, sum, x.high);
  ir_value error = ir_add(b, ir_sub(b, x.high, ir_sub(b, sum, of_y)), ir_sub(b, y.high, of_y));
  return corrected_sum(m, sum, error, x, y);
}

pair pair_add_smaller(const math_context *m, pair x, pair y) {
  ir_builder *b = m->b;
  ir_value sum = ir_add(b, x.high, y.high);
  return corrected_sum(m, sum, ir_sub(b, y.high, ir_sub(b, sum, x.high)), x, y);
}

// Two floats of half the bits. Rounding saves the one bit that makes their products with those of
// another number exact, but overflows next to the largest float.
static pair halves(const math_context *m, ir_value x, bool rounded) {
  int64_t unit = INT64_C(1) << (m->mantissa_bits / 2 + 1);
  ir_value bits = ir_add(m->b, math_bits(m, x), math_integer(m, rounded ? unit / 2 : 0));
  ir_value high = ir_bitcast(m->b, math_mask(m, bits, -unit), m->real);
  return (pair){high, ir_sub(m->b, x, high)};
}

// x * y - product, by Dekker's method where there is no fused multiply-add.
static ir_value product_error(const math_context *m, ir_value x, ir_value y, ir_value product) {
  ir_value error = math_negate(m, product);
  if (m->target->fma)
    return ir_fma(m->b, x, y, error);
  pair p = halves(m, x, true), q = halves(m, y, false);
  error = math_mul_add(m, p.high, q.low, math_mul_add(m, p.high, q.high, error));
  return math_mul_add(m, p.low, q.low, math_mul_add(m, p.low, q.high, error));
}

pair pair_mul(const math_context *m, pair x, pair y) {
  ir_value product = ir_mul(m->b, x.high, y.high);
  ir_value error = product_error(m, x.high, y.high, product);
  return (pair){product, with_term(m, with_term(m, error, x.low, y.high), y.low, x.high)};
}

pair pair_power(const math_context *m, pair x, int n) {
  if (n == 1)
    return x;
  pair root = pair_power(m, x, n / 2), square = pair_mul(m, root, root);
  return n % 2 ? pair_mul(m, square, x) : square;
}

ir_value pair_residual(const math_context *m, ir_value x, ir_value y, ir_value z) {
  if (m->target->fma)
    return ir_fma(m->b, math_negate(m, x), y, z);
  pair product = pair_mul(m, PAIR(x), PAIR(y));
  return ir_sub(m->b, ir_sub(m->b, z, product.high), product.low);
}

pair pair_div(const math_context *m, pair x, pair y) {
  ir_value inverse = math_over(m, 1, y.high), quotient = ir_mul(m->b, x.high, inverse);
  ir_value rest = with_term(m, pair_residual(m, quotient, y.high, x.high), x.low, (ir_value){0});
  return (pair){quotient,
                ir_mul(m->b, with_term(m, rest, y.low, math_negate(m, quotient)), inverse)};
}
