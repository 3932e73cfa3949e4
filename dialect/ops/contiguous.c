#include "dialect/lowering.h"

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  return ct_defined_by(x, op->op) || !ct_rank(ct_unrepeated(x)) ? x : NULL;
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  return lower_reshape(l, op->results.items[0], lower_tensor(l, ct_operand(op, 0)));
}

const ct_op ct_op_contiguous = {
    .name = "contiguous",
    .summary =
        "x itself, stored in row-major order, as is its cotangent. No view folds through it.",
    .operands = "t",
    .shape = ct_shape_same,
    .simplify = simplify,
    .linear = true,
    .view = true,
    .transpose = ct_transpose_self,
    .batch = ct_batch_leading,
    .lower = lower,
};

ct_value ct_contiguous(ct_value x) {
  return CT_PLAIN(contiguous, x);
}
