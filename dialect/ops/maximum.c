// The larger and the smaller of two elements. NaN wins, and a tie shares the derivative evenly.
#include "dialect/lowering.h"

#include <math.h>

static bool is_maximum(const ct_node *op) {
  return op->op == &ct_op_maximum;
}

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  if (isnan(x[0].real) || isnan(x[1].real))
    return (ct_number){.real = NAN};
  bool less = ct_number_less(op->dtype, x[0], x[1]) || (signbit(x[0].real) && !signbit(x[1].real));
  return x[less == is_maximum(op)];
}

static ct_value simplify(const ct_node *op) {
  for (int i = 0; i < 2; i++)
    if (ct_operand(op, i)->is_size && ct_is_number(ct_operand(op, 1 - i), 0))
      return ct_operand(op, is_maximum(op) ? i : 1 - i);
  return ct_operand(op, 0) == ct_operand(op, 1) ? ct_operand(op, 0) : NULL;
}

static ct_value beats(const ct_node *op, ct_value x, ct_value y) {
  return is_maximum(op) ? ct_less(y, x) : ct_less(x, y);
}

static ct_value share(const ct_jvp_args *op, int operand) {
  ct_value x = op->operands[operand], y = op->operands[1 - operand];
  ct_value tie = ct_where(ct_equal(x, y), ct_scalar_like(x, 0.5), ct_scalar_like(x, NAN));
  ct_value weight = ct_where(beats(op->node, x, y), ct_scalar_like(x, 1), tie);
  return ct_where(beats(op->node, y, x), ct_scalar_like(x, 0),
                  ct_mul(op->tangents[operand], weight));
}

static ct_value jvp(const ct_jvp_args *op) {
  return ct_add_tangents(share(op, 0), share(op, 1));
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  return ir_binary(b, lower_extreme(op->dtype, is_maximum(op)), x[0], x[1]);
}

const ct_op ct_op_maximum = {
    .name = "maximum",
    .summary = "The larger of x and y.",
    .operands = "tt",
    .shape = ct_shape_elementwise,
    .evaluate = evaluate,
    .simplify = simplify,
    .jvp = jvp,
    .emit = emit,
};

const ct_op ct_op_minimum = {
    .name = "minimum",
    .summary = "The smaller of x and y.",
    .operands = "tt",
    .shape = ct_shape_elementwise,
    .evaluate = evaluate,
    .simplify = simplify,
    .jvp = jvp,
    .emit = emit,
};

ct_value ct_maximum(ct_value x, ct_value y) {
  return CT_PLAIN(maximum, x, y);
}

ct_value ct_minimum(ct_value x, ct_value y) {
  return CT_PLAIN(minimum, x, y);
}
