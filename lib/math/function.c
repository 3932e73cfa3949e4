#include "math/function.h"

#include <math.h>

ir_value math_real(const math_context *m, double value) {
  return ir_float(m->b, m->real, value);
}

ir_value math_integer(const math_context *m, int64_t value) {
  return ir_int(m->b, m->integer, value);
}

ir_value math_mul_add(const math_context *m, ir_value x, ir_value y, ir_value z) {
  return m->target->fma ? ir_fma(m->b, x, y, z) : ir_add(m->b, ir_mul(m->b, x, y), z);
}

ir_value math_evaluate(const math_context *m, const math_polynomial *p, ir_value x) {
  struct math_terms terms = m->single ? p->f32 : p->f64;
  ir_value sum = math_real(m, terms.at[terms.count - 1]);
  for (int i = terms.count - 2; i >= 0; i--)
    sum = math_mul_add(m, sum, x, math_real(m, terms.at[i]));
  return sum;
}

static ir_value limited(const math_context *m, ir_value x, ir_relation beyond, double limit) {
  ir_value bound = math_real(m, limit);
  return ir_select(m->b, ir_compare(m->b, beyond, x, bound), bound, x);
}

ir_value math_at_most(const math_context *m, ir_value x, double limit) {
  return limited(m, x, IR_GT, limit);
}

ir_value math_at_least(const math_context *m, ir_value x, double limit) {
  return limited(m, x, IR_LT, limit);
}

math_rounded math_round(const math_context *m, ir_value x, double scale, int bias) {
  // Floats of this size are 1 apart, so the sum rounds, and its last bits count in ones.
  ir_value shift = math_real(m, ldexp(1.5, m->mantissa_bits) + bias);
  ir_value sum = math_mul_add(m, x, math_real(m, scale), shift);
  return (math_rounded){ir_sub(m->b, sum, shift), ir_bitcast(m->b, sum, m->integer)};
}

ir_value math_power_of_two(const math_context *m, ir_value biased) {
  ir_value bits = ir_binary(m->b, "arith.shli", biased, math_integer(m, m->mantissa_bits));
  return ir_bitcast(m->b, bits, m->real);
}
