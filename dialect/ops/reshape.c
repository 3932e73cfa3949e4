#include "dialect/lowering.h"

enum { SHAPE };

static ct_value size_of(ct_builder *b, ct_values shape) {
  return ct_count(b, shape, ct_first_axes(shape.count));
}

static ct_values without_units(ct_builder *b, ct_values shape) {
  return ct_without_axes(b, shape, ct_unit_axes(shape));
}

// The extent that, beside `rest`, holds all of x. A constant factor divides out where it can.
static ct_value quotient(ct_value x, ct_values rest) {
  ct_builder *b = x->builder;
  ct_axes whole = ct_first_axes(ct_rank(x)), dynamic = 0;
  for (int axis = 0; axis < ct_rank(x); axis++)
    dynamic |= ct_static(ct_extent(x, axis)) == CT_DYNAMIC ? ct_axis(axis) : 0;
  ct_value known = ct_count(b, x->shape, whole & ~dynamic), divisor = size_of(b, rest);
  if (!known || !divisor)
    return NULL;
  if (ct_static(divisor) > 0 && ct_static(known) % ct_static(divisor) == 0)
    return ct_mul(ct_count(b, x->shape, dynamic), ct_floor_div(known, divisor));
  ct_require(ct_less(ct_size(b, 0), divisor),
             "cannot infer an extent for {type} when the others multiply to 0", CT_VALUES(x));
  return ct_floor_div(size_of(b, x->shape), divisor);
}

static bool infer_extent(ct_node *op) {
  ct_values *extents = &op->attributes[SHAPE].extents;
  ct_axes missing = 0;
  for (int axis = 0; axis < extents->count; axis++)
    missing |= extents->items[axis] ? 0 : ct_axis(axis);
  if (ct_axis_count(missing) > 1)
    return ct_fail(op->builder, "can infer one extent; give a trailing operand for each ?");
  if (!missing)
    return true;
  ct_value *filled = ct_new_values(op->builder, extents->count);
  ct_value inferred = quotient(ct_operand(op, 0), ct_without_axes(op->builder, *extents, missing));
  for (int axis = 0; axis < extents->count; axis++)
    filled[axis] = extents->items[axis] ? extents->items[axis] : inferred;
  extents->items = filled;
  return inferred;
}

static bool shape(ct_node *op) {
  ct_value x = ct_operand(op, 0);
  return infer_extent(op) && ct_result(op, op->dtype, op->attributes[SHAPE].extents) &&
         ct_unify(size_of(op->builder, x->shape),
                  size_of(op->builder, op->attributes[SHAPE].extents),
                  "cannot reshape {type} to {type}: they hold different numbers of elements",
                  CT_VALUES(x, op->results.items[0]));
}

// A reshape that only adds and drops extents of 1 becomes a squeeze, then a broadcast.
static ct_value simplify(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), source = ct_unrepeated(x);
  ct_values extents = op->attributes[SHAPE].extents;
  const ct_node *inner = ct_defined_by(x, &ct_op_reshape);
  if (ct_same_shape(x->shape, extents))
    return x;
  if (inner)
    return ct_reshape_to(ct_operand(inner, 0), extents);
  if (source != x && !ct_rank(source))
    return source;
  ct_values core = without_units(b, extents);
  if (!ct_same_shape(without_units(b, x->shape), core))
    return NULL;
  if (core.count < extents.count)
    return ct_broadcast(ct_reshape_to(x, core), extents, ct_unit_axes(extents));
  if (source == x)
    return NULL;
  return ct_broadcast(ct_squeeze_axes(source, ct_unit_axes(source->shape)), core,
                      ct_axes_within(ct_repeated_axes(x), ~ct_unit_axes(x->shape)));
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  return ct_reshape_to(cotangent, ct_operand(op, operand)->shape);
}

// The position along an axis of `extent` that the result's axes from `*axis` on split, if they do.
static bool join_axes(ct_lowering *l, ct_value extent, ct_value result, int *axis, position *at) {
  while (*axis < ct_rank(result) && ct_static(ct_extent(result, *axis)) == 1)
    ++*axis;
  if (*axis < ct_rank(result) && ct_same_extent(extent, ct_extent(result, *axis))) {
    *at = lower_axis(l, (*axis)++);
    return true;
  }
  int64_t left = ct_static(extent);
  while (left > 1 && *axis < ct_rank(result)) {
    int64_t part = ct_static(ct_extent(result, *axis));
    if (part <= 0 || left % part)
      return false;
    left /= part;
    *at = lower_plus(*at, lower_times(lower_axis(l, (*axis)++), part == 1 ? 0 : left));
  }
  return left == 1;
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  ct_value x = ct_operand(op, 0), result = op->results.items[0];
  position *at = lower_positions(l, ct_rank(x));
  bool splits = true;
  int next = 0;
  for (int axis = 0; splits && axis < ct_rank(x); axis++) {
    at[axis] = lower_offset(l, ct_size(op->builder, 0));
    splits = ct_static(ct_extent(x, axis)) == 1 ||
             join_axes(l, ct_extent(x, axis), result, &next, &at[axis]);
  }
  return splits ? lower_simple_view(l, op, at) : lower_reshape(l, result, lower_tensor(l, x));
}

const ct_op ct_op_reshape = {
    .name = "reshape",
    .summary = "The same elements in row-major order, under the result's extents.",
    .operands = "t",
    .attributes = {{"shape", ATTRIBUTE_SHAPE, .optional = true}},
    .shape = shape,
    .simplify = simplify,
    .linear = true,
    .view = true,
    .transpose = transpose,
    .batch = ct_batch_leading,
    .lower = lower,
};

ct_value ct_reshape_to(ct_value x, ct_values shape) {
  return CT_APPLY(reshape, CT_VALUES(x), {.extents = shape});
}

ct_value ct_squeeze_axes(ct_value x, ct_axes axes) {
  return x && axes ? ct_reshape_to(x, ct_without_axes(x->builder, x->shape, axes)) : x;
}

ct_value ct_reshape(ct_value x, ct_ints extents) {
  ct_value room[CT_MAX_RANK];
  return ct_reshape_to(x, ct_open_sizes(ct_builder_of(x), extents, room));
}
