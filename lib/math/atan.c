// The inverse trigonometric functions.
#include "math/coefficients.h"
#include "math/pair.h"

// angle - x where the condition holds, else x.
static ir_value reflected(const math_context *m, ir_value x, ir_value condition,
                          long double angle) {
  pair whole = pair_constant(m, angle);
  return ir_select(m->b, condition, ir_add(m->b, whole.high, ir_sub(m->b, whole.low, x)), x);
}

// asin(x) up to 1/2, and beyond it acos(x) = 2 asin(sqrt((1 - x) / 2)).
static ir_value smaller_arc(const math_context *m, ir_value x, ir_value beyond) {
  ir_builder *b = m->b;
  ir_value size = math_abs(m, x);
  ir_value half = math_mul_add(m, size, math_real(m, -0.5), math_real(m, 0.5));
  ir_value r = ir_select(b, beyond, math_times(m, math_sqrt(m, half), 2), x);
  return math_evaluate_odd(m, &asin_rest, r, ir_select(b, beyond, half, ir_mul(b, x, x)));
}

ir_value math_asin(const math_context *m, ir_values operands) {
  ir_value x = operands.at[0], beyond = math_is(m, math_abs(m, x), IR_GT, 0.5);
  return math_with_sign(m, reflected(m, smaller_arc(m, x, beyond), beyond, PAIR_PI / 2), x);
}

ir_value math_acos(const math_context *m, ir_values operands) {
  ir_value x = operands.at[0], beyond = math_is(m, math_abs(m, x), IR_GT, 0.5);
  ir_value arc = reflected(m, smaller_arc(m, x, beyond), ir_not(m->b, beyond), PAIR_PI / 2);
  return reflected(m, arc, math_is(m, x, IR_LT, -0.5), PAIR_PI);
}

// The angle of a line in the first quadrant, from the lesser of its slope and its inverse.
static ir_value angle_of(const math_context *m, ir_value ratio, ir_value steep) {
  ir_value arc = math_evaluate_odd(m, &atan_rest, ratio, ir_mul(m->b, ratio, ratio));
  return reflected(m, arc, steep, PAIR_PI / 2);
}

ir_value math_atan(const math_context *m, ir_values operands) {
  ir_value x = math_abs(m, operands.at[0]), steep = math_is(m, x, IR_GT, 1);
  ir_value ratio = ir_select(m->b, steep, math_over(m, 1, x), x);
  return math_with_sign(m, angle_of(m, ratio, steep), operands.at[0]);
}

ir_value math_atan2(const math_context *m, ir_values operands) {
  ir_builder *b = m->b;
  ir_value y = math_abs(m, operands.at[0]), x = math_abs(m, operands.at[1]);
  ir_value steep = ir_compare(b, IR_GT, y, x);
  ir_value ratio = ir_div(b, ir_select(b, steep, x, y), ir_select(b, steep, y, x));
  // Two zeros lie along the axis, and two infinities along the diagonal.
  ratio = ir_select(b, ir_compare(b, IR_EQ, x, y), math_either(m, math_is(m, x, IR_EQ, 0), 0, 1),
                    ratio);
  ir_value leftward = math_is_negative(m, operands.at[1]);
  return math_with_sign(m, reflected(m, angle_of(m, ratio, steep), leftward, PAIR_PI),
                        operands.at[0]);
}
