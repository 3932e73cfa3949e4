// NumPy's ways to add, drop, move and stretch axes.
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
  return ct_broadcast(x, ct_inserted(b, x->shape, axis, CT_VALUES(ct_size(b, 1))), ct_axis(axis));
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

static ct_values broadcast_arrays(const ct_node *op) {
  ct_value widest = ct_operand(op, 0), *results = ct_new_values(op->builder, op->operands.count);
  ct_values shape = widest->shape;
  for (int i = 1; i < op->operands.count; i++) {
    ct_value x = ct_operand(op, i);
    shape = ct_broadcast_shapes(shape, widest, x->shape, x);
    widest = ct_same_shape(shape, x->shape) ? x : widest;
  }
  for (int i = 0; i < op->operands.count; i++)
    results[i] = ct_broadcast_to(ct_operand(op, i), shape);
  return (ct_values){op->operands.count, results};
}

const ct_op ct_op_broadcast_arrays = {
    .name = "broadcast_arrays",
    .summary = "The operands, broadcast to one shape.",
    .operands = "aa*",
    .expand_all = broadcast_arrays,
};

ct_values ct_broadcast_arrays(ct_values tensors) {
  return CT_APPLY_ALL(broadcast_arrays, tensors, {0});
}

static ct_value swapaxes(const ct_node *op) {
  int64_t first = op->attributes[0].integer, second = op->attributes[1].integer, axes[CT_MAX_RANK];
  int rank = ct_rank(ct_operand(op, 0));
  for (int axis = 0; axis < rank; axis++)
    axes[axis] = axis == first || axis == second ? first + second - axis : axis;
  return ct_transpose(ct_operand(op, 0), (ct_ints){rank, axes});
}

const ct_op ct_op_swapaxes = {
    .name = "swapaxes",
    .summary = "x, with two axes in each other's places.",
    .operands = "t",
    .attributes = {{"first", ATTRIBUTE_AXIS}, {"second", ATTRIBUTE_AXIS}},
    .expand = swapaxes,
};

ct_value ct_swapaxes(ct_value x, int64_t first, int64_t second) {
  return CT_APPLY(swapaxes, CT_VALUES(x), {.integer = first}, {.integer = second});
}

static ct_value moveaxis(const ct_node *op) {
  int64_t from = op->attributes[0].integer, to = op->attributes[1].integer, axes[CT_MAX_RANK];
  int rank = ct_rank(ct_operand(op, 0));
  for (int axis = 0; axis < rank; axis++) {
    int among_others = axis - (axis > to);
    axes[axis] = axis == to ? from : among_others + (among_others >= from);
  }
  return ct_transpose(ct_operand(op, 0), (ct_ints){rank, axes});
}

const ct_op ct_op_moveaxis = {
    .name = "moveaxis",
    .summary = "x, with one axis in another place and the rest in their order.",
    .operands = "t",
    .attributes = {{"from", ATTRIBUTE_AXIS}, {"to", ATTRIBUTE_AXIS}},
    .expand = moveaxis,
};

ct_value ct_moveaxis(ct_value x, int64_t from, int64_t to) {
  return CT_APPLY(moveaxis, CT_VALUES(x), {.integer = from}, {.integer = to});
}

static ct_value flatten(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  return ct_reshape_to(x, CT_VALUES(ct_count(op->builder, x->shape, ct_first_axes(ct_rank(x)))));
}

const ct_op ct_op_flatten = {
    .name = "flatten",
    .summary = "The elements of x as a vector, in row-major order.",
    .operands = "t",
    .expand = flatten,
};

ct_value ct_flatten(ct_value x) {
  return CT_PLAIN(flatten, x);
}
