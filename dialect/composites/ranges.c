// Tensors whose elements follow from their positions.
#include "dialect/op.h"

static ct_value count_of(const ct_node *op) {
  return ct_at(op->attributes[0].extents, 0);
}

static ct_value arange(const ct_node *op) {
  ct_value start = ct_operand(op, 0), step = ct_operand(op, 1);
  if (ct_rank(start) || ct_rank(step))
    ct_refuse(op->builder, "{type} and {type} must be scalars", CT_VALUES(start, step));
  return ct_cast(ct_add(start, ct_mul(ct_iota(count_of(op), op->dtype), step)),
                 op->attributes[1].dtype);
}

const ct_op ct_op_arange = {
    .name = "arange",
    .summary = "start + i * step for each i below `count`, converted to the result's dtype.",
    .operands = "tt",
    .dtypes = CT_NUMBERS,
    .attributes = {{"count", ATTRIBUTE_EXTENT}, {"dtype", ATTRIBUTE_DTYPE}},
    .expand = arange,
};

ct_value ct_arange(ct_value start, ct_value step, ct_value count, ct_dtype dtype) {
  return CT_APPLY(arange, CT_VALUES(start, step), {.extents = CT_VALUES(count)}, {.dtype = dtype});
}

static ct_value linspace(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value start = ct_operand(op, 0), stop = ct_operand(op, 1), one = ct_size(b, 1);
  ct_values shape = ct_join(b, op->attributes[0].extents,
                            ct_broadcast_shapes(start->shape, start, stop->shape, stop));
  ct_value gaps = op->attributes[1].integer ? count_of(op) : ct_sub(count_of(op), one);
  gaps = ct_maximum(gaps, one);
  ct_value at = ct_positions(b, shape, 0, CT_I64), step = ct_div(ct_sub(stop, start), gaps);
  return ct_where(ct_equal(at, gaps), stop, ct_add(start, ct_mul(at, step)));
}

const ct_op ct_op_linspace = {
    .name = "linspace",
    .summary = "`count` even steps from start to stop, or one short of it if `open`, along a new "
               "first axis.",
    .operands = "tt",
    .dtypes = CT_FLOATS,
    .attributes = {{"count", ATTRIBUTE_EXTENT}, {"open", ATTRIBUTE_FLAG, .optional = true}},
    .expand = linspace,
};

ct_value ct_linspace(ct_value start, ct_value stop, ct_value count, bool endpoint) {
  return CT_APPLY(linspace, CT_VALUES(start, stop), {.extents = CT_VALUES(count)},
                  {.integer = !endpoint});
}

static ct_values meshgrid(const ct_node *op) {
  ct_builder *b = op->builder;
  int count = op->operands.count, swapped = op->attributes[0].integer && count > 1 ? 2 : 0;
  ct_value *shape = ct_new_values(b, count), *grids = ct_new_values(b, count);
  if (count > CT_MAX_RANK)
    ct_fail(b, "rank %d is not between 0 and %d", count, CT_MAX_RANK);
  for (int i = 0; i < count; i++) {
    ct_value x = ct_operand(op, i);
    if (ct_rank(x) != 1)
      ct_fail(b, "operand %d must be a vector, and is %s", i, ct_type_text(x));
    shape[i < swapped ? 1 - i : i] = ct_at(x->shape, 0);
  }
  for (int i = 0; i < count && count <= CT_MAX_RANK; i++)
    grids[i] = ct_broadcast(ct_operand(op, i), (ct_values){count, shape},
                            ct_first_axes(count) & ~ct_axis(i < swapped ? 1 - i : i));
  return (ct_values){count, grids};
}

const ct_op ct_op_meshgrid = {
    .name = "meshgrid",
    .summary = "Each vector, repeated along the others' axes. With `xy` the first two axes swap.",
    .operands = "aa*",
    .attributes = {{"xy", ATTRIBUTE_FLAG, .optional = true}},
    .expand_all = meshgrid,
};

ct_values ct_meshgrid(ct_values vectors, bool xy) {
  return CT_APPLY_ALL(meshgrid, vectors, {.integer = xy});
}

static ct_value one_hot(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value ids = ct_operand(op, 0);
  ct_values shape = ct_join(b, ids->shape, op->attributes[0].extents);
  ct_dtype dtype = ids->dtype == CT_I32 ? ct_position_dtype(count_of(op)) : CT_I64;
  ct_value hot = ct_equal(ct_broadcast(ct_cast(ids, dtype), shape, ct_axis(ct_rank(ids))),
                          ct_positions(b, shape, -1, dtype));
  return ct_cast(hot, op->attributes[1].dtype);
}

const ct_op ct_op_one_hot = {
    .name = "one_hot",
    .summary = "A new last axis, with 1 at each id and 0 elsewhere. An id out of range has no 1.",
    .operands = "i",
    .attributes = {{"count", ATTRIBUTE_EXTENT}, {"dtype", ATTRIBUTE_DTYPE}},
    .expand = one_hot,
};

ct_value ct_one_hot(ct_value ids, ct_value count, ct_dtype dtype) {
  return CT_APPLY(one_hot, CT_VALUES(ids), {.extents = CT_VALUES(count)}, {.dtype = dtype});
}

ct_value ct_from_function(ct_builder *builder, ct_values extents, ct_dtype dtype,
                          ct_value (*element)(const ct_value *positions, void *data), void *data) {
  ct_value like = ct_zeros(builder, extents, dtype), positions[CT_MAX_RANK] = {0};
  for (int axis = 0; like && axis < extents.count; axis++)
    positions[axis] = ct_positions(builder, extents, axis, dtype);
  return like && element ? ct_broadcast_like(element(positions, data), like) : NULL;
}
