#include "dialect/lowering.h"

enum { AXES };

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_axes axes = op->attributes[AXES].axes;
  const ct_node *inner = ct_defined_by(x, &ct_op_flip);
  if (!(axes & ~ct_repeated_axes(x)))
    return x;
  if (!inner)
    return NULL;
  return CT_APPLY(flip, inner->operands, {.axes = axes ^ inner->attributes[AXES].axes});
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  ct_value x = ct_operand(op, 0), one = ct_size(op->builder, 1);
  position *at = lower_positions(l, ct_rank(x));
  for (int axis = 0; axis < ct_rank(x); axis++)
    if (ct_has_axis(op->attributes[AXES].axes, axis))
      at[axis] = lower_minus(lower_offset(l, ct_sub(ct_extent(x, axis), one)), at[axis]);
  return lower_simple_view(l, op, at);
}

const ct_op ct_op_flip = {
    .name = "flip",
    .summary = "Reverses the order along these axes; by default, all.",
    .operands = "t",
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true}},
    .shape = ct_shape_same,
    .simplify = simplify,
    .linear = true,
    .view = true,
    .transpose = ct_transpose_self,
    .batch = ct_batch_leading,
    .lower = lower,
};

ct_value ct_flip(ct_value x, ct_ints axes) {
  return CT_APPLY(flip, CT_VALUES(x), {.ints = axes});
}

ct_axes ct_flipped_axes(const ct_node *flip) {
  return flip->attributes[AXES].axes;
}
