// Evenly spaced elements of a tensor: reading them, adding to them and replacing them.
#include "dialect/lowering.h"

enum { STARTS, STEPS, SHAPE };

// So that slicing each part out of a long concat stays linear in their number.
enum { MAX_PARTS_SEARCHED = 16 };

static const double least_padded_share = 0.75;

// Larger steps could overflow a position.
static const int64_t max_step = INT64_C(1) << 31;

static bool check_axis(const ct_node *op, int axis, ct_value size) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), extent = ct_extent(x, axis);
  ct_value start = op->attributes[STARTS].extents.items[axis], zero = ct_size(b, 0);
  int64_t step = op->attributes[STEPS].ints.items[axis];
  if (step == 0 || step > max_step || step < -max_step)
    return ct_fail(b, "a step must be between 1 and 2^31 in size, and is %lld", (long long)step);
  if (step == 1 && ct_is_number(start, 0) && ct_same_extent(size, extent))
    return true;
  // How many steps there is room for, without a product that might overflow.
  ct_value room = step > 0 ? ct_sub(ct_sub(extent, ct_size(b, 1)), start) : start;
  ct_value fits = ct_less_equal(ct_sub(size, ct_size(b, 1)),
                                ct_floor_div(room, ct_size(b, step > 0 ? step : -step)));
  ct_value inside = ct_logical_and(ct_less_equal(zero, start), ct_less(start, extent));
  return ct_require(ct_logical_or(ct_logical_and(inside, fits), ct_equal(size, zero)),
                    "{} elements from {} by {} do not fit axis {} of {type}",
                    CT_VALUES(size, start, ct_size(b, step), ct_size(b, axis), x));
}

static bool check_window(ct_node *op, ct_values sizes) {
  ct_value x = ct_operand(op, 0);
  ct_ints *steps = &op->attributes[STEPS].ints;
  int rank = ct_rank(x);
  if (steps->count < 0) {
    int64_t *ones = NEW(ct_arena(op->builder), int64_t, rank);
    for (int axis = 0; axis < rank; axis++)
      ones[axis] = 1;
    *steps = (ct_ints){rank, ones};
  }
  if (sizes.count != rank || steps->count != rank || op->attributes[STARTS].extents.count != rank)
    return ct_fail(op->builder, "needs a start, a step and an extent for each axis of %s",
                   ct_type_text(x));
  for (int axis = 0; axis < rank; axis++)
    if (!check_axis(op, axis, ct_canonical(sizes.items[axis])))
      return false;
  return true;
}

// Whether a window of these extents is all of the first operand, in order.
static bool is_whole(const ct_node *op, ct_values sizes) {
  bool whole = ct_same_shape(ct_operand(op, 0)->shape, sizes);
  for (int axis = 0; whole && axis < sizes.count; axis++)
    whole = op->attributes[STEPS].ints.items[axis] > 0;
  return whole;
}

static position *positions(ct_lowering *l, const ct_node *op) {
  ct_ints steps = op->attributes[STEPS].ints;
  position *at = lower_positions(l, steps.count);
  for (int axis = 0; axis < steps.count; axis++)
    at[axis] = lower_plus(lower_times(at[axis], steps.items[axis]),
                          lower_offset(l, op->attributes[STARTS].extents.items[axis]));
  return at;
}

static ct_value batch(const ct_batch_args *op) {
  ct_setting settings[CT_MAX_ATTRIBUTES];
  ct_batch_settings(op, settings);
  settings[STEPS].ints = ct_prepend(op->node->builder, 1, op->node->attributes[STEPS].ints, 0);
  return ct_batch_with(op, settings);
}

static bool shape_slice(ct_node *op) {
  ct_values sizes = op->attributes[SHAPE].extents;
  return check_window(op, sizes) && ct_result(op, op->dtype, sizes);
}

static ct_value merge_slices(const ct_node *outer, const ct_node *inner) {
  ct_builder *b = outer->builder;
  int rank = ct_rank(ct_operand(outer, 0));
  ct_value starts[CT_MAX_RANK];
  int64_t steps[CT_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) {
    int64_t step = inner->attributes[STEPS].ints.items[axis];
    steps[axis] = step * outer->attributes[STEPS].ints.items[axis];
    if (steps[axis] > max_step || steps[axis] < -max_step)
      return NULL;
    starts[axis] = ct_add(inner->attributes[STARTS].extents.items[axis],
                          ct_mul(outer->attributes[STARTS].extents.items[axis], ct_size(b, step)));
  }
  return CT_APPLY(slice, CT_VALUES(ct_operand(inner, 0)), {.extents = {rank, starts}},
                  {.ints = {rank, steps}}, outer->attributes[SHAPE]);
}

static ct_value merge_flip(const ct_node *op, const ct_node *flip) {
  ct_value x = ct_operand(flip, 0), starts[CT_MAX_RANK];
  int64_t steps[CT_MAX_RANK];
  for (int axis = 0; axis < ct_rank(x); axis++) {
    starts[axis] = op->attributes[STARTS].extents.items[axis];
    steps[axis] = op->attributes[STEPS].ints.items[axis];
    if (!ct_has_axis(ct_flipped_axes(flip), axis))
      continue;
    starts[axis] = ct_sub(ct_sub(ct_extent(x, axis), ct_size(op->builder, 1)), starts[axis]);
    steps[axis] = -steps[axis];
  }
  return CT_APPLY(slice, CT_VALUES(x), {.extents = {ct_rank(x), starts}},
                  {.ints = {ct_rank(x), steps}}, op->attributes[SHAPE]);
}

static ct_value slice_before_broadcast(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  ct_axes repeated = ct_repeated_axes(x);
  ct_values sizes = op->attributes[SHAPE].extents;
  int64_t steps[CT_MAX_RANK];
  int rank = 0;
  for (int axis = 0; axis < ct_rank(x); axis++)
    if (!ct_has_axis(repeated, axis))
      steps[rank++] = op->attributes[STEPS].ints.items[axis];
  ct_value part =
      CT_APPLY(slice, CT_VALUES(ct_unrepeated(x)),
               {.extents = ct_without_axes(b, op->attributes[STARTS].extents, repeated)},
               {.ints = {rank, steps}}, {.extents = ct_without_axes(b, sizes, repeated)});
  return ct_broadcast(part, sizes, repeated);
}

// The same slice of `part`, which lies at `origin` in the operand; null unless it surely holds it.
static ct_value slice_within(const ct_node *op, ct_value part, ct_values origin) {
  ct_value starts[CT_MAX_RANK];
  for (int axis = 0; axis < ct_rank(part); axis++) {
    starts[axis] = ct_sub(op->attributes[STARTS].extents.items[axis], origin.items[axis]);
    if (!starts[axis])
      return NULL;
    if (ct_same_extent(ct_extent(part, axis), ct_extent(ct_operand(op, 0), axis)))
      continue;
    int64_t first = ct_static(starts[axis]), extent = ct_static(ct_extent(part, axis));
    int64_t step = op->attributes[STEPS].ints.items[axis];
    int64_t size = ct_static(op->attributes[SHAPE].extents.items[axis]);
    if (first < 0 || first >= extent || size < 1 ||
        size - 1 > (step > 0 ? (extent - 1 - first) / step : first / -step))
      return NULL;
  }
  return CT_APPLY(slice, CT_VALUES(part), {.extents = {ct_rank(part), starts}},
                  op->attributes[STEPS], op->attributes[SHAPE]);
}

static ct_value slice_of_one_part(const ct_node *op, const ct_node *concat) {
  ct_value found = NULL;
  for (int i = 0; !found && i < concat->operands.count && i < MAX_PARTS_SEARCHED; i++)
    found = slice_within(op, ct_operand(concat, i), ct_concat_starts(concat, i));
  return found;
}

static ct_value simplify_slice(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  if (is_whole(op, op->attributes[SHAPE].extents))
    return x;
  if (!ct_rank(ct_unrepeated(x)))
    return ct_unrepeated(x);
  const ct_op *source = x->node ? x->node->op : NULL;
  if (source == &ct_op_broadcast)
    return slice_before_broadcast(op);
  if (source == &ct_op_flip)
    return merge_flip(op, x->node);
  if (source == &ct_op_pad)
    return slice_within(op, ct_operand(x->node, 0), ct_pad_starts(x->node));
  if (source == &ct_op_concat)
    return slice_of_one_part(op, x->node);
  return source == &ct_op_slice ? merge_slices(op, x->node) : NULL;
}

// The cotangent with zeros around it, if it fills most of the operand. Else null.
static ct_value padded(const ct_node *op, ct_value cotangent) {
  ct_value x = ct_operand(op, 0), after[CT_MAX_RANK];
  ct_values starts = op->attributes[STARTS].extents;
  double share = 1;
  for (int axis = 0; axis < ct_rank(x); axis++) {
    ct_value extent = ct_extent(x, axis), size = op->attributes[SHAPE].extents.items[axis];
    bool is_known = ct_static(extent) > 0 && ct_static(size) > 0;
    if (op->attributes[STEPS].ints.items[axis] != 1 || !(is_known || ct_same_extent(extent, size)))
      return NULL;
    share *= is_known ? (double)ct_static(size) / (double)ct_static(extent) : 1;
    after[axis] = ct_sub(ct_sub(extent, size), starts.items[axis]);
  }
  return share < least_padded_share
             ? NULL
             : CT_APPLY(pad, CT_VALUES(cotangent, ct_scalar_like(cotangent, 0)),
                        {.extents = starts}, {.extents = {starts.count, after}});
}

// Several pads add up in one pass over memory, where each scatter takes one of its own.
static ct_value transpose_slice(const ct_node *op, ct_value cotangent, ct_value sum) {
  ct_value whole = padded(op, cotangent);
  if (whole)
    return ct_is_number(ct_unrepeated(sum), 0) ? whole : ct_add(sum, whole);
  return CT_APPLY(scatter_slice, CT_VALUES(sum, cotangent), op->attributes[STARTS],
                  op->attributes[STEPS]);
}

static ir_value lower_slice(ct_lowering *l, const ct_node *op) {
  return lower_simple_view(l, op, positions(l, op));
}

const ct_op ct_op_slice = {
    .name = "slice",
    .summary = "Element i of the result is element starts + i * steps of x.",
    .operands = "t",
    .attributes = {{"starts", ATTRIBUTE_EXTENTS},
                   {"steps", ATTRIBUTE_INTEGERS, .optional = true},
                   {"shape", ATTRIBUTE_SHAPE}},
    .shape = shape_slice,
    .simplify = simplify_slice,
    .linear = true,
    .view = true,
    .transpose_into = transpose_slice,
    .batch = batch,
    .lower = lower_slice,
};

ct_value ct_window_at(ct_value x, ct_values starts, ct_values shape) {
  return CT_APPLY(slice, CT_VALUES(x), {.extents = starts}, {.ints = CT_ALL}, {.extents = shape});
}

static bool shape_scatter(ct_node *op) {
  return check_window(op, ct_operand(op, 1)->shape) && ct_shape_same(op);
}

static ct_value simplify_scatter(const ct_node *op) {
  ct_value updates = ct_operand(op, 1);
  return is_whole(op, updates->shape) ? ct_add(ct_operand(op, 0), updates) : NULL;
}

static ct_value transpose_scatter(const ct_node *op, int operand, ct_value cotangent) {
  if (operand == 0)
    return cotangent;
  return CT_APPLY(slice, CT_VALUES(cotangent), op->attributes[STARTS], op->attributes[STEPS],
                  {.extents = ct_operand(op, 1)->shape});
}

static ct_value update_halves(const ct_node *op) {
  ct_value x = ct_operand(op, 0), sum = ct_add(transpose_scatter(op, 1, x), ct_operand(op, 1));
  return CT_APPLY(update_slice, CT_VALUES(x, sum), op->attributes[STARTS], op->attributes[STEPS]);
}

static ir_value lower_scatter_slice(ct_lowering *l, const ct_node *op) {
  ir_value x = lower_tensor(l, ct_operand(op, 0)), updates = lower_tensor(l, ct_operand(op, 1));
  return lower_scatter(l, x, updates, positions(l, op), lower_addition(op->dtype));
}

const ct_op ct_op_scatter_slice = {
    .name = "scatter_slice",
    .summary = "x, with element i of the updates added to its element starts + i * steps.",
    .operands = "tt",
    .attributes = {{"starts", ATTRIBUTE_EXTENTS}, {"steps", ATTRIBUTE_INTEGERS, .optional = true}},
    .shape = shape_scatter,
    .simplify = simplify_scatter,
    .linear = true,
    .view = true,
    .combines = true,
    .transpose = transpose_scatter,
    .update_halves = update_halves,
    .batch = batch,
    .lower = lower_scatter_slice,
};

static ct_value simplify_update(const ct_node *op) {
  ct_value updates = ct_operand(op, 1);
  return is_whole(op, updates->shape) ? updates : NULL;
}

static ct_value transpose_update(const ct_node *op, int operand, ct_value cotangent) {
  if (operand == 1)
    return transpose_scatter(op, operand, cotangent);
  ct_value zeros = ct_broadcast_to(ct_scalar_like(cotangent, 0), ct_operand(op, 1)->shape);
  return ct_at(ct_reapply(op, CT_VALUES(cotangent, zeros)), 0);
}

static ir_value lower_update(ct_lowering *l, const ct_node *op) {
  ir_value x = lower_tensor(l, ct_operand(op, 0)), updates = lower_tensor(l, ct_operand(op, 1));
  return lower_scatter(l, x, updates, positions(l, op), NULL);
}

const ct_op ct_op_update_slice = {
    .name = "update_slice",
    .summary = "x, with element i of the updates in place of its element starts + i * steps.",
    .operands = "tt",
    .attributes = {{"starts", ATTRIBUTE_EXTENTS}, {"steps", ATTRIBUTE_INTEGERS, .optional = true}},
    .shape = shape_scatter,
    .simplify = simplify_update,
    .linear = true,
    .view = true,
    .transpose = transpose_update,
    .batch = batch,
    .lower = lower_update,
};
