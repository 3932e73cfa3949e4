// NumPy's ways to add, drop and stretch axes.
#include "dialect/op.h"

static ct_value broadcast_to(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_values shape = op->attributes[0].extents;
  int added = shape.count - ct_rank(x);
  if (added < 0) {
    ct_fail(op->builder, "cannot broadcast %s to rank %d", ct_type_text(x), shape.count);
    return NULL;
  }
  for (int axis = 0; axis < ct_rank(x); axis++)
    if (ct_static(ct_extent(x, axis)) != 1)
      ct_unify(ct_extent(x, axis), shape.items[added + axis],
               "cannot stretch axis {} of {type} to {}",
               CT_VALUES(ct_size(op->builder, axis), x, shape.items[added + axis]));
  return ct_broadcast_to(x, shape);
}

const ct_op ct_op_broadcast_to = {
    .name = "broadcast_to",
    .summary = "Adds leading axes to x, and stretches its extents of 1, to the result's shape.",
    .operands = "t",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}},
    .expand = broadcast_to,
};

ct_value ct_broadcast_like(ct_value x, ct_value like) {
  return like ? CT_APPLY(broadcast_to, CT_VALUES(x), {.extents = like->shape}) : NULL;
}

static ct_value expand_dims(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  int64_t axis = op->attributes[0].integer;
  if (!ct_wrap_axis(b, &axis, ct_rank(x) + 1))
    return NULL;
  ct_values head = ct_join(b, ct_part(x->shape, 0, (int)axis), CT_VALUES(ct_size(b, 1)));
  return ct_broadcast(x, ct_join(b, head, ct_part(x->shape, (int)axis, ct_rank(x))), ct_axis(axis));
}

const ct_op ct_op_expand_dims = {
    .name = "expand_dims",
    .summary = "Adds an axis of extent 1, at this place of the result.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_INTEGER}},
    .expand = expand_dims,
};

ct_value ct_expand_dims(ct_value x, int64_t axis) {
  return CT_APPLY(expand_dims, CT_VALUES(x), {.integer = axis});
}

static ct_value squeeze(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  int64_t axis = op->attributes[0].integer;
  ct_unify(ct_extent(x, axis), ct_size(op->builder, 1), "axis {} of {type} must have extent 1",
           CT_VALUES(ct_size(op->builder, axis), x));
  return ct_squeeze_axes(x, ct_axis(axis));
}

const ct_op ct_op_squeeze = {
    .name = "squeeze",
    .summary = "Drops an axis of extent 1.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS}},
    .expand = squeeze,
};

ct_value ct_squeeze(ct_value x, int64_t axis) {
  return CT_APPLY(squeeze, CT_VALUES(x), {.integer = axis});
}
