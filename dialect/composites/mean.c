#include "dialect/op.h"

static ct_value expand(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_axes axes = op->attributes[0].axes;
  return ct_div(ct_total(x, axes), ct_count(op->builder, x->shape, axes));
}

const ct_op ct_op_mean = {
    .name = "mean",
    .summary = "The mean over these axes; by default, all.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true}},
    .expand = expand,
};

ct_value ct_mean(ct_value x, ct_ints axes) {
  return CT_APPLY(mean, CT_VALUES(x), {.ints = axes});
}
