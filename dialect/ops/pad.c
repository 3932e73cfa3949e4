#include "dialect/lowering.h"

enum { BEFORE, AFTER };

static bool shape(ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), zero = ct_size(b, 0);
  ct_values before = op->attributes[BEFORE].extents, after = op->attributes[AFTER].extents;
  if (ct_rank(ct_operand(op, 1)))
    return ct_fail(b, "the fill must be a scalar, and is %s", ct_type_text(ct_operand(op, 1)));
  if (before.count != ct_rank(x) || after.count != ct_rank(x))
    return ct_fail(b, "needs a width before and after each axis of %s", ct_type_text(x));
  ct_value *extents = ct_new_values(b, ct_rank(x));
  for (int axis = 0; axis < ct_rank(x); axis++) {
    ct_value low = before.items[axis], high = after.items[axis];
    ct_value fits =
        ct_logical_and(ct_less_equal(zero, ct_minimum(low, high)),
                       ct_less_equal(ct_maximum(low, high), ct_size(b, CT_MAX_ELEMENTS)));
    if (!ct_require(fits, "the widths {} and {} must be between 0 and 2^59", CT_VALUES(low, high)))
      return false;
    extents[axis] = ct_add(ct_extent(x, axis), ct_add(low, high));
  }
  return ct_result(op, op->dtype, (ct_values){ct_rank(x), extents});
}

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  const ct_node *inner = ct_defined_by(x, op->op);
  if (ct_same_shape(x->shape, op->results.items[0]->shape))
    return x;
  if (!inner || ct_operand(inner, 1) != ct_operand(op, 1))
    return NULL;
  ct_value widths[2][CT_MAX_RANK];
  for (int side = BEFORE; side <= AFTER; side++)
    for (int axis = 0; axis < ct_rank(x); axis++)
      widths[side][axis] = ct_add(inner->attributes[side].extents.items[axis],
                                  op->attributes[side].extents.items[axis]);
  ct_value merged = CT_APPLY(pad, inner->operands, {.extents = {ct_rank(x), widths[BEFORE]}},
                             {.extents = {ct_rank(x), widths[AFTER]}});
  // A dynamic extent that is summed in another order is another value.
  return merged && ct_same_shape(merged->shape, op->results.items[0]->shape) ? merged : NULL;
}

static ct_value is_fill(const ct_node *op) {
  ct_value no = ct_scalar(op->builder, CT_BOOL, (ct_number){0});
  ct_value inside = ct_broadcast_to(no, ct_operand(op, 0)->shape);
  return ct_at(ct_reapply(op, CT_VALUES(inside, ct_logical_not(no))), 0);
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  ct_value x = ct_operand(op, 0);
  if (operand == 0)
    return ct_window_at(cotangent, op->attributes[BEFORE].extents, x->shape);
  return ct_total(ct_where(is_fill(op), cotangent, ct_scalar_like(cotangent, 0)),
                  ct_first_axes(ct_rank(x)));
}

// A fill for each lane is chosen afterwards.
static ct_value batch(const ct_batch_args *op) {
  ct_setting settings[CT_MAX_ATTRIBUTES];
  ct_batch_settings(op, settings);
  ct_value x = ct_batched_operand(op, 0), fill = op->operands[1];
  ct_value padded = CT_APPLY(pad, CT_VALUES(x, op->batched[1] ? ct_scalar_like(x, 0) : fill),
                             settings[BEFORE], settings[AFTER]);
  if (!op->batched[1] || !padded)
    return padded;
  return ct_where(is_fill(op->node),
                  ct_broadcast(fill, padded->shape, ct_first_axes(ct_rank(padded)) - 1), padded);
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  ct_values before = op->attributes[BEFORE].extents;
  position *at = lower_positions(l, before.count);
  lower_source sources[] = {{lower_tensor(l, ct_operand(op, 0)), at},
                            {lower_tensor(l, ct_operand(op, 1))}};
  for (int axis = 0; axis < before.count; axis++)
    at[axis] = lower_minus(at[axis], lower_offset(l, before.items[axis]));
  return lower_view(l, op->results.items[0], 2, sources);
}

const ct_op ct_op_pad = {
    .name = "pad",
    .summary = "x, with this many copies of a scalar before and after it along each axis.",
    .operands = "tt",
    .attributes = {{"before", ATTRIBUTE_EXTENTS}, {"after", ATTRIBUTE_EXTENTS}},
    .shape = shape,
    .simplify = simplify,
    .linear = true,
    .view = true,
    .transpose = transpose,
    .batch = batch,
    .lower = lower,
};

ct_value ct_pad(ct_value x, ct_value fill, ct_ints before, ct_ints after) {
  ct_builder *b = ct_builder_of(x);
  ct_value low[CT_MAX_RANK], high[CT_MAX_RANK];
  return CT_APPLY(pad, CT_VALUES(x, fill), {.extents = ct_sizes(b, before, low)},
                  {.extents = ct_sizes(b, after, high)});
}

ct_values ct_pad_starts(const ct_node *pad) {
  return pad->attributes[BEFORE].extents;
}
