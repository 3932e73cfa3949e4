// Reductions. Each drops its axes, which by default are all.
#include "dialect/lowering.h"

#include <math.h>

enum { AXES, ALLOW_EMPTY };

static ct_axes axes_of(const ct_node *op) {
  return op->attributes[AXES].axes;
}

static bool shape_reduced(ct_node *op) {
  ct_value x = ct_operand(op, 0);
  return x && ct_result(op, x->dtype, ct_without_axes(op->builder, x->shape, axes_of(op)));
}

// Nothing is combined along an axis of extent 1.
static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  return axes_of(op) & ~ct_unit_axes(x->shape) ? NULL : ct_squeeze_axes(x, axes_of(op));
}

static ir_value lower(ct_lowering *l, const ct_node *op, combining kind) {
  int64_t all[CT_MAX_RANK], kept[CT_MAX_RANK];
  int rank = ct_rank(ct_operand(op, 0)), count = 0;
  for (int axis = 0; axis < rank; axis++) {
    all[axis] = axis;
    if (!ct_has_axis(axes_of(op), axis))
      kept[count++] = axis;
  }
  combiner c = lower_combiner(kind, ct_operand(op, 0)->dtype);
  return lower_reduction(l, op, (ct_ints[]){{rank, all}, {count, kept}}, c.name, c.identity);
}

static bool shape_sum(ct_node *op) {
  if (op->dtype != dtype_of_sum(op->dtype)) {
    op->dtype = dtype_of_sum(op->dtype);
    op->operands = ct_with_item(op->operands, 0, ct_cast(ct_operand(op, 0), op->dtype));
  }
  return shape_reduced(op);
}

static ct_value simplify_sum(const ct_node *op) {
  const ct_node *negate = ct_defined_by(ct_operand(op, 0), &ct_op_negate);
  ct_value simpler = simplify(op);
  if (simpler || !negate)
    return simpler;
  // A sum that cancels is +0 whatever the signs of its terms, and so is this difference.
  ct_value sum = ct_total(ct_operand(negate, 0), axes_of(op));
  return ct_sub(ct_scalar_like(sum, 0), sum);
}

static ct_value transpose_sum(const ct_node *op, int operand, ct_value cotangent) {
  return ct_broadcast(cotangent, ct_operand(op, operand)->shape, axes_of(op));
}

static ir_value lower_sum(ct_lowering *l, const ct_node *op) {
  return lower(l, op, COMBINE_ADD);
}

const ct_op ct_op_sum = {
    .name = "sum",
    .summary = "The sum over these axes. Bools and integers are summed in 64 bits.",
    .operands = "t",
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true}},
    .shape = shape_sum,
    .simplify = simplify_sum,
    .linear = true,
    .transpose = transpose_sum,
    .batch = ct_batch_leading,
    .lower = lower_sum,
};

// The product of all the other elements along an axis. It divides by none, so zeros are safe.
static ct_value cofactors(ct_value x, int axis) {
  return ct_mul(ct_shifted(ct_cumprod(x, axis, false), axis, false, 1),
                ct_shifted(ct_cumprod(x, axis, true), axis, true, 1));
}

static ct_value jvp_prod(const ct_jvp_args *op) {
  ct_value x = op->operands[0], tangent = op->tangents[0];
  for (int axis = ct_rank(x) - 1; axis >= 0; axis--)
    if (ct_has_axis(axes_of(op->node), axis)) {
      tangent = ct_total(ct_mul(tangent, cofactors(x, axis)), ct_axis(axis));
      x = ct_prod(x, CT_INTS(axis));
    }
  return tangent;
}

static ir_value lower_prod(ct_lowering *l, const ct_node *op) {
  return lower(l, op, COMBINE_MUL);
}

const ct_op ct_op_prod = {
    .name = "prod",
    .summary = "The product over these axes. Bools and integers are widened as for a sum.",
    .operands = "t",
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true}},
    .shape = shape_sum,
    .simplify = simplify,
    .jvp = jvp_prod,
    .batch = ct_batch_leading,
    .lower = lower_prod,
};

static bool shape_extreme(ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  for (int axis = 0; axis < ct_rank(x); axis++)
    if (ct_has_axis(axes_of(op), axis) && !op->attributes[ALLOW_EMPTY].integer)
      ct_require(ct_less(ct_size(b, 0), ct_extent(x, axis)), "axis {} of {type} is empty",
                 CT_VALUES(ct_size(b, axis), x));
  return shape_reduced(op);
}

// The mean of the tangents where x ties for the extreme; NaN where the extreme is NaN.
static ct_value jvp_extreme(const ct_jvp_args *op) {
  ct_value x = op->operands[0], zero = ct_scalar_like(x, 0);
  ct_axes axes = axes_of(op->node);
  ct_value extreme = ct_broadcast(op->result, x->shape, axes);
  ct_value loses = op->node->op == &ct_op_max ? ct_less(x, extreme) : ct_less(extreme, x);
  ct_value ties = ct_total(ct_where(loses, zero, ct_scalar_like(x, 1)), axes);
  ties = ct_maximum(ties, ct_scalar_like(x, 1)); // an empty axis has none
  ties = ct_where(ct_equal(op->result, op->result), ties, ct_scalar_like(x, NAN));
  return ct_div(ct_total(ct_where(loses, zero, op->tangents[0]), axes), ties);
}

static ir_value lower_max(ct_lowering *l, const ct_node *op) {
  return lower(l, op, COMBINE_MAX);
}

static ir_value lower_min(ct_lowering *l, const ct_node *op) {
  return lower(l, op, COMBINE_MIN);
}

const ct_op ct_op_max = {
    .name = "max",
    .summary = "The largest over these axes, which must not be empty unless the dtype's "
               "limit is an answer. Ties share the derivative.",
    .operands = "t",
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true},
                   {"allow_empty", ATTRIBUTE_FLAG, .optional = true}},
    .shape = shape_extreme,
    .simplify = simplify,
    .jvp = jvp_extreme,
    .batch = ct_batch_leading,
    .lower = lower_max,
};

const ct_op ct_op_min = {
    .name = "min",
    .summary = "The smallest over these axes, which must not be empty unless the dtype's "
               "limit is an answer. Ties share the derivative.",
    .operands = "t",
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true},
                   {"allow_empty", ATTRIBUTE_FLAG, .optional = true}},
    .shape = shape_extreme,
    .simplify = simplify,
    .jvp = jvp_extreme,
    .batch = ct_batch_leading,
    .lower = lower_min,
};

const ct_op ct_op_any = {
    .name = "any",
    .summary = "Whether any holds, over these axes.",
    .operands = "c",
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true}},
    .shape = shape_reduced,
    .simplify = simplify,
    .batch = ct_batch_leading,
    .lower = lower_max,
};

ct_value ct_sum(ct_value x, ct_ints axes) {
  return CT_APPLY(sum, CT_VALUES(x), {.ints = axes});
}

ct_value ct_prod(ct_value x, ct_ints axes) {
  return CT_APPLY(prod, CT_VALUES(x), {.ints = axes});
}

ct_value ct_max_or_lowest(ct_value x, ct_axes axes) {
  return CT_APPLY(max, CT_VALUES(x), {.axes = axes}, {.integer = true});
}

ct_value ct_max(ct_value x, ct_ints axes) {
  return CT_APPLY(max, CT_VALUES(x), {.ints = axes});
}

ct_value ct_min(ct_value x, ct_ints axes) {
  return CT_APPLY(min, CT_VALUES(x), {.ints = axes});
}

ct_value ct_any(ct_value x, ct_ints axes) {
  return CT_APPLY(any, CT_VALUES(x), {.ints = axes});
}

ct_value ct_total(ct_value x, ct_axes axes) {
  if (x && x->dtype == CT_BOOL)
    return CT_APPLY(any, CT_VALUES(x), {.axes = axes});
  return CT_APPLY(sum, CT_VALUES(x), {.axes = axes});
}

ct_value ct_sum_in_dtype(ct_value x, ct_axes axes) {
  ct_value sum = ct_total(x, axes);
  return sum && sum->dtype != x->dtype ? ct_cast(sum, x->dtype) : sum;
}
