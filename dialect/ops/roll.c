#include "dialect/lowering.h"

enum { SHIFT, AXIS };

static bool shape(ct_node *op) {
  if (op->attributes[SHIFT].integer == INT64_MIN)
    return ct_fail(op->builder, "the shift must be above -2^63");
  return ct_shape_same(op);
}

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  int64_t shift = op->attributes[SHIFT].integer, axis = op->attributes[AXIS].integer;
  int64_t extent = ct_static(ct_extent(x, axis)), sum;
  const ct_node *inner = ct_defined_by(x, &ct_op_roll);
  if (!shift || (extent > 0 && shift % extent == 0) || ct_repeated_axes(x) & ct_axis(axis))
    return x;
  if (!inner || inner->attributes[AXIS].integer != axis ||
      __builtin_add_overflow(shift, inner->attributes[SHIFT].integer, &sum) || sum == INT64_MIN)
    return NULL;
  return ct_roll(ct_operand(inner, 0), sum, axis);
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  (void)operand;
  return ct_roll(cotangent, -op->attributes[SHIFT].integer, op->attributes[AXIS].integer);
}

// With the shift s taken modulo n, element i is x[i - s] if there is one, else x[i - s + n].
static ir_value lower(ct_lowering *l, const ct_node *op) {
  ct_value x = ct_operand(op, 0), shift = ct_size(op->builder, op->attributes[SHIFT].integer);
  int64_t axis = op->attributes[AXIS].integer;
  ct_value extent = ct_extent(x, axis), period = ct_maximum(extent, ct_size(op->builder, 1));
  shift = ct_sub(shift, ct_mul(ct_floor_div(shift, period), period));
  position *tail = lower_positions(l, ct_rank(x)), *head = lower_positions(l, ct_rank(x));
  tail[axis] = lower_minus(tail[axis], lower_offset(l, shift));
  head[axis] = lower_plus(tail[axis], lower_offset(l, extent));
  ir_value source = lower_tensor(l, x);
  return lower_view(l, op->results.items[0], 2, (lower_source[]){{source, tail}, {source, head}});
}

const ct_op ct_op_roll = {
    .name = "roll",
    .summary = "Moves each element `shift` places along an axis, wrapping around.",
    .operands = "t",
    .attributes = {{"shift", ATTRIBUTE_INTEGER}, {"axis", ATTRIBUTE_AXIS}},
    .shape = shape,
    .simplify = simplify,
    .linear = true,
    .view = true,
    .transpose = transpose,
    .batch = ct_batch_leading,
    .lower = lower,
};

ct_value ct_roll(ct_value x, int64_t shift, int64_t axis) {
  return CT_APPLY(roll, CT_VALUES(x), {.integer = shift}, {.integer = axis});
}
