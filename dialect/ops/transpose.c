#include "dialect/lowering.h"

enum { AXES };

static bool shape(ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  ct_ints *given = &op->attributes[AXES].ints;
  int rank = ct_rank(x);
  if (given->count >= 0 && given->count != rank)
    return ct_fail(b, "'axes' must list each axis of %s once", ct_type_text(x));
  int64_t *axes = NEW(ct_arena(b), int64_t, rank);
  ct_value *extents = ct_new_values(b, rank);
  ct_axes seen = 0;
  for (int i = 0; i < rank; i++) {
    axes[i] = given->count < 0 ? rank - 1 - i : given->items[i];
    if (!ct_add_axis(b, &seen, &axes[i], rank))
      return false;
    extents[i] = ct_extent(x, axes[i]);
  }
  *given = (ct_ints){rank, axes};
  return ct_result(op, op->dtype, (ct_values){rank, extents});
}

static ct_value transpose_before_broadcast(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_ints axes = op->attributes[AXES].ints;
  ct_axes repeated = ct_repeated_axes(x), moved = 0;
  int64_t kept[CT_MAX_RANK];
  int rank = 0;
  for (int i = 0; i < axes.count; i++)
    if (ct_has_axis(repeated, (int)axes.items[i]))
      moved |= ct_axis(i);
    else
      kept[rank++] = ct_axis_count(ct_first_axes((int)axes.items[i]) & ~repeated);
  return ct_broadcast(ct_transpose(ct_unrepeated(x), (ct_ints){rank, kept}),
                      op->results.items[0]->shape, moved);
}

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_ints axes = op->attributes[AXES].ints;
  const ct_node *inner = ct_defined_by(x, &ct_op_transpose);
  int64_t merged[CT_MAX_RANK];
  bool moves = false;
  for (int i = 0; i < axes.count; i++) {
    moves |= axes.items[i] != i;
    merged[i] = inner ? ct_transposed_axes(inner).items[axes.items[i]] : 0;
  }
  if (!moves || ct_unrepeated(x) != x)
    return moves ? transpose_before_broadcast(op) : x;
  return inner ? ct_transpose(ct_operand(inner, 0), (ct_ints){axes.count, merged}) : NULL;
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  (void)operand;
  ct_ints axes = op->attributes[AXES].ints;
  int64_t inverse[CT_MAX_RANK];
  for (int i = 0; i < axes.count; i++)
    inverse[axes.items[i]] = i;
  return ct_transpose(cotangent, (ct_ints){axes.count, inverse});
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  ct_ints axes = op->attributes[AXES].ints;
  position *at = lower_positions(l, axes.count);
  for (int i = 0; i < axes.count; i++)
    at[axes.items[i]] = lower_axis(l, i);
  return lower_simple_view(l, op, at);
}

const ct_op ct_op_transpose = {
    .name = "transpose",
    .summary = "Axis i of the result is axes[i] of x. By default the axes are reversed.",
    .operands = "t",
    .attributes = {{"axes", ATTRIBUTE_INTEGERS, .optional = true}},
    .shape = shape,
    .simplify = simplify,
    .linear = true,
    .view = true,
    .transpose = transpose,
    .batch = ct_batch_leading,
    .lower = lower,
};

ct_value ct_transpose(ct_value x, ct_ints axes) {
  return CT_APPLY(transpose, CT_VALUES(x), {.ints = axes});
}

ct_ints ct_transposed_axes(const ct_node *transpose) {
  return transpose->attributes[AXES].ints;
}
