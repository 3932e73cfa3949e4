// The error function, its complement and its inverse.
#include "math/coefficients.h"
#include "math/pair.h"

ir_value math_erf(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  ir_value x = math_at_most(m, math_abs(m, operands.at[0]), m->single ? 4 : 6);
  ir_value center = math_mul_add(m, x, math_evaluate(m, &erf_center, ir_mul(b, x, x)), x);
  ir_value tail = math_exp(m, IR_VALUES(math_evaluate(m, &erf_tail, math_plus(m, x, -1))));
  return math_with_sign(m, ir_select(b, math_is(m, x, IR_LT, 1), center, math_from(m, 1, tail)),
                        operands.at[0]);
}

// (1 + q) exp(-x^2) / (1 + 2 x), where q is small and smooth.
ir_value math_erfc(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  ir_value x = math_at_most(m, math_abs(m, operands.at[0]), m->single ? 11 : 28);
  ir_value t = math_plus(m, ir_div(b, x, math_plus(m, x, 3)), -0.375);
  ir_value decay = pair_exp(m, pair_mul(m, PAIR(math_negate(m, x)), PAIR(x)));
  pair ratio =
      pair_div(m, PAIR(decay), pair_add(m, PAIR(math_times(m, x, 2)), PAIR(math_real(m, 1))));
  ir_value y = ir_add(b, ratio.high,
                      math_mul_add(m, ratio.high, math_evaluate(m, &erfc_rest, t), ratio.low));
  y = math_unless(m, y, math_is(m, x, IR_EQ, 0), 1);
  return ir_select(b, math_is(m, operands.at[0], IR_LT, 0), math_from(m, 2, y), y);
}

// x times a function of w = -log(1 - x^2), which tends to sqrt(w).
ir_value math_erf_inv(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  ir_value x = operands.at[0];
  ir_value rest = m->target->fma ? ir_fma(b, math_negate(m, x), x, math_real(m, 1))
                                 : ir_mul(b, math_from(m, 1, x), math_plus(m, x, 1));
  ir_value w = math_from(m, 0, math_log(m, IR_VALUES(rest))), root = math_sqrt(m, w);
  ir_value center = math_mul_add(m, x, math_evaluate(m, &erf_inv_center, w), x);
  ir_value t = math_plus(m, math_over(m, 1, root), -11.0 / 32);
  ir_value tail = ir_add(b, root, math_evaluate(m, &erf_inv_tail, t));
  return math_with_sign(m, ir_select(b, math_is(m, w, IR_LT, 4), center, ir_mul(b, x, tail)), x);
}
