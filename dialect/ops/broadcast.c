#include "dialect/lowering.h"

enum { SHAPE, AXES };

static bool shape(ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_values extents = op->attributes[SHAPE].extents;
  ct_values kept = ct_without_axes(op->builder, extents, op->attributes[AXES].axes);
  if (kept.count != ct_rank(x))
    return ct_fail(op->builder, "'axes' must list the axes that %s lacks for rank %d",
                   ct_type_text(x), extents.count);
  for (int axis = 0; axis < kept.count; axis++)
    ct_unify(ct_extent(x, axis), kept.items[axis], "cannot change an extent of {type} to {}",
             CT_VALUES(x, kept.items[axis]));
  return ct_result(op, op->dtype, extents);
}

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_values extents = op->attributes[SHAPE].extents;
  ct_axes axes = op->attributes[AXES].axes;
  if (!axes || ct_unrepeated(x) == x)
    return axes ? NULL : x;
  ct_axes all = axes;
  for (int axis = 0, inner = 0; axis < extents.count; axis++)
    if (!ct_has_axis(axes, axis) && ct_has_axis(ct_repeated_axes(x), inner++))
      all |= ct_axis(axis);
  return ct_broadcast(ct_unrepeated(x), extents, all);
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  (void)operand;
  return ct_total(cotangent, op->attributes[AXES].axes);
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  ct_value result = op->results.items[0];
  ct_number number;
  if (ct_known(ct_operand(op, 0), &number))
    return lower_splat(l, result, number);
  position *at = lower_positions(l, ct_rank(result));
  for (int axis = 0, kept = 0; axis < ct_rank(result); axis++)
    if (!ct_has_axis(op->attributes[AXES].axes, axis))
      at[kept++] = at[axis];
  return lower_simple_view(l, op, at);
}

const ct_op ct_op_broadcast = {
    .name = "broadcast",
    .summary = "Repeats x along these axes of the result, which x lacks.",
    .operands = "t",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}, {"axes", ATTRIBUTE_AXES}},
    .shape = shape,
    .simplify = simplify,
    .linear = true,
    .view = true,
    .transpose = transpose,
    .batch = ct_batch_leading,
    .lower = lower,
};

ct_value ct_broadcast(ct_value x, ct_values shape, ct_axes axes) {
  return axes ? CT_APPLY(broadcast, CT_VALUES(x), {.extents = shape}, {.axes = axes}) : x;
}

ct_value ct_broadcast_to(ct_value x, ct_values shape) {
  if (!x)
    return NULL;
  int added = shape.count - ct_rank(x);
  ct_axes stretched = ct_unit_axes(x->shape) & ~(ct_unit_axes(shape) >> added);
  return ct_broadcast(ct_squeeze_axes(x, stretched), shape,
                      stretched << added | ct_first_axes(added));
}

ct_axes ct_repeated_axes(ct_value x) {
  const ct_node *broadcast = ct_defined_by(x, &ct_op_broadcast);
  if (!ct_rank(x))
    return ~(ct_axes)0;
  return broadcast ? broadcast->attributes[AXES].axes : 0;
}

ct_value ct_unrepeated(ct_value x) {
  const ct_node *broadcast = ct_defined_by(x, &ct_op_broadcast);
  return broadcast ? ct_operand(broadcast, 0) : x;
}
