// Reading and adding at positions that tensors of indices give.
//
// There is one such tensor for each axis of x in `axes`, and all have one shape. Each other axis of
// x follows an axis of that shape: the same one, or the one that `follows` lists. Indices are
// clamped, so both ops are safe on any data.
#include "dialect/lowering.h"

enum { AXES, FOLLOWS };

static ct_values indices_of(const ct_node *op) {
  return ct_part(op->operands, op->op == &ct_op_gather ? 1 : 2, op->operands.count);
}

static bool check_same_shape(ct_value x, ct_value y) {
  return ct_unify_shapes(x, y, "{type} and {type} must have one shape", CT_VALUES(x, y));
}

static bool check_follows(ct_node *op, ct_value index) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  ct_axes indexed = op->attributes[AXES].axes;
  ct_ints *given = &op->attributes[FOLLOWS].ints;
  int count = ct_rank(x) - ct_axis_count(indexed);
  if (given->count >= 0 && given->count != count)
    return ct_fail(b, "'follows' needs an item for each axis that is not indexed: %d, not %d",
                   count, given->count);
  int64_t *follows = NEW(ct_arena(b), int64_t, count);
  for (int axis = 0, i = 0; axis < ct_rank(x); axis++) {
    if (ct_has_axis(indexed, axis))
      continue;
    follows[i] = given->count < 0 ? axis : given->items[i];
    if (!ct_wrap_axis(b, &follows[i], ct_rank(index)) ||
        !ct_unify(ct_extent(x, axis), ct_extent(index, follows[i++]),
                  "axis {} of {type} does not match the indices, {type}",
                  CT_VALUES(ct_size(b, axis), x, index)))
      return false;
  }
  *given = (ct_ints){count, follows};
  return true;
}

static bool check_indices(ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), zero = ct_size(b, 0);
  ct_values indices = indices_of(op);
  ct_axes axes = op->attributes[AXES].axes;
  if (indices.count != ct_axis_count(axes))
    return ct_fail(b, "needs a tensor of indices for each of its axes: %d, not %d",
                   ct_axis_count(axes), indices.count);
  ct_value index = indices.items[0];
  for (int i = 1; i < indices.count; i++)
    if (!check_same_shape(index, indices.items[i]))
      return false;
  ct_value unused = ct_equal(ct_count(b, index->shape, ct_first_axes(ct_rank(index))), zero);
  return check_follows(op, index) &&
         ct_require(ct_logical_or(ct_less(zero, ct_count(b, x->shape, axes)), unused),
                    "cannot index an empty axis of {type}", CT_VALUES(x));
}

// The operands are an index and the last position.
static ir_value emit_clamp(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)op;
  ir_value index = ir_resize(b, x[0], ir_int_type(b, 64));
  return ir_max(b, ir_min(b, index, x[1]), ir_i64(b, 0));
}

static position *positions(ct_lowering *l, const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  const ct_value *index = indices_of(op).items;
  const int64_t *follows = op->attributes[FOLLOWS].ints.items;
  position *at = lower_positions(l, ct_rank(x));
  for (int axis = 0; axis < ct_rank(x); axis++) {
    if (!ct_has_axis(op->attributes[AXES].axes, axis)) {
      at[axis] = lower_axis(l, *follows++);
      continue;
    }
    ct_value last = ct_sub(ct_extent(x, axis), ct_size(op->builder, 1));
    at[axis] = lower_symbol(
        l, lower_pointwise(l, op, CT_I64, (*index)->shape, CT_VALUES(*index, last), emit_clamp));
    index++;
  }
  return at;
}

static bool shape_gather(ct_node *op) {
  return check_indices(op) && ct_result(op, op->dtype, ct_operand(op, 1)->shape);
}

static ct_value transpose_gather(const ct_node *op, ct_value cotangent, ct_value sum) {
  return CT_APPLY(scatter, ct_join(op->builder, CT_VALUES(sum, cotangent), indices_of(op)),
                  op->attributes[AXES], op->attributes[FOLLOWS]);
}

static ir_value lower_gather(ct_lowering *l, const ct_node *op) {
  return lower_simple_view(l, op, positions(l, op));
}

const ct_op ct_op_gather = {
    .name = "gather",
    .summary = "The elements of x at these indices, which are clamped.",
    .operands = "tii*",
    .attributes = {{"axes", ATTRIBUTE_AXES}, {"follows", ATTRIBUTE_INTEGERS, .optional = true}},
    .shape = shape_gather,
    .linear = true,
    .view = true,
    .transpose_into = transpose_gather,
    .lower = lower_gather,
};

static bool shape_scatter(ct_node *op) {
  return check_same_shape(ct_operand(op, 1), ct_operand(op, 2)) && check_indices(op) &&
         ct_shape_same(op);
}

static ct_value transpose_scatter(const ct_node *op, int operand, ct_value cotangent) {
  if (operand == 0)
    return cotangent;
  return CT_APPLY(gather, ct_join(op->builder, CT_VALUES(cotangent), indices_of(op)),
                  op->attributes[AXES], op->attributes[FOLLOWS]);
}

static ir_value lower_scatter_op(ct_lowering *l, const ct_node *op) {
  ir_value x = lower_tensor(l, ct_operand(op, 0)), updates = lower_tensor(l, ct_operand(op, 1));
  return lower_scatter(l, x, updates, positions(l, op), lower_addition(op->dtype));
}

const ct_op ct_op_scatter = {
    .name = "scatter",
    .summary = "x, with the updates added at these indices, which are clamped.",
    .operands = "ttii*",
    .attributes = {{"axes", ATTRIBUTE_AXES}, {"follows", ATTRIBUTE_INTEGERS, .optional = true}},
    .shape = shape_scatter,
    .linear = true,
    .view = true,
    .combines = true,
    .transpose = transpose_scatter,
    .lower = lower_scatter_op,
};
