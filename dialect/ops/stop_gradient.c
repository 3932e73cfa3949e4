#include "dialect/lowering.h"

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0), source = ct_unrepeated(x);
  if (!ct_is_float(x->dtype) || ct_defined_by(x, &ct_op_constant) || ct_defined_by(x, op->op))
    return x;
  return source == x ? NULL : ct_broadcast(ct_stop_gradient(source), x->shape, ct_repeated_axes(x));
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  return lower_tensor(l, ct_operand(op, 0));
}

const ct_op ct_op_stop_gradient = {
    .name = "stop_gradient",
    .summary = "x itself, with a derivative of zero.",
    .operands = "t",
    .shape = ct_shape_same,
    .simplify = simplify,
    .jvp = ct_jvp_zero,
    .batch = ct_batch_leading,
    .lower = lower,
};

ct_value ct_stop_gradient(ct_value x) {
  return CT_PLAIN(stop_gradient, x);
}
