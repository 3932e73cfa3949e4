// The padding around sliding windows, and pooling.
#include "cotan/nn.h"
#include "dialect/ops/window.h"

#include <math.h>

enum { SIZES = SLIDING_COUNT, EXCLUDE_PADDING };

// Before and after. What is odd goes after.
static void same_padding(ct_value extent, ct_value span, int64_t step, ct_value *widths) {
  ct_builder *b = extent->builder;
  ct_value stride = ct_size(b, step), one = ct_size(b, 1);
  ct_value last = ct_mul(ct_floor_div(ct_sub(extent, one), stride), stride);
  ct_value total =
      step == 1 ? ct_sub(span, one) : ct_maximum(ct_sub(ct_add(last, span), extent), ct_size(b, 0));
  widths[0] = ct_floor_div(total, ct_size(b, 2));
  widths[1] = ct_sub(total, widths[0]);
}

static ct_value cropped(ct_value x, int axis, int64_t before, int64_t after) {
  if (before >= 0 && after >= 0)
    return x;
  return ct_slice(x, axis, before < 0 ? -before : 0, after < 0 ? after : INT64_MAX, 1);
}

static bool check_padding(const ct_node *op, int count) {
  ct_ints padding = op->attributes[SLIDING_PADDING].ints;
  if (padding.count >= 0 && op->attributes[SLIDING_SAME].integer)
    return ct_fail(op->builder, "takes 'padding' or 'same', not both");
  if (padding.count >= 0 && padding.count != 2 * count)
    return ct_fail(op->builder, "'padding' must have %d items, two for each axis, not %d",
                   2 * count, padding.count);
  for (int i = 0; i < padding.count; i++)
    if (padding.items[i] < -CT_MAX_ELEMENTS)
      return ct_fail(op->builder, "cannot crop more than 2^59 elements");
  return true;
}

ct_value sliding_pad(const ct_node *op, ct_value x, ct_value fill, window *w) {
  ct_builder *b = op->builder;
  int count = w->sizes.count;
  if (!x || !window_steps(op, SLIDING_STRIDES, count, &w->strides) ||
      !window_steps(op, SLIDING_DILATIONS, count, &w->dilations) || !check_padding(op, count))
    return NULL;
  ct_ints padding = op->attributes[SLIDING_PADDING].ints;
  int rank = ct_rank(x);
  ct_value before[CT_MAX_RANK], after[CT_MAX_RANK];
  int64_t given[CT_MAX_RANK][2] = {0};
  for (int axis = 0, i = 0; axis < rank; axis++) {
    bool slides = ct_has_axis(w->axes, axis);
    ct_value widths[2];
    for (int side = 0; side < 2; side++) {
      given[axis][side] = slides && padding.count > 0 ? padding.items[2 * i + side] : 0;
      widths[side] = ct_size(b, given[axis][side] > 0 ? given[axis][side] : 0);
    }
    if (slides && op->attributes[SLIDING_SAME].integer)
      same_padding(ct_extent(x, axis), window_span(w->sizes.items[i], w->dilations.items[i]),
                   w->strides.items[i], widths);
    before[axis] = widths[0];
    after[axis] = widths[1];
    i += slides;
  }
  x = CT_APPLY(pad, CT_VALUES(x, fill), {.extents = {rank, before}}, {.extents = {rank, after}});
  for (int axis = 0; axis < rank; axis++)
    x = cropped(x, axis, given[axis][0], given[axis][1]);
  return x;
}

// Leaves out the axes along which each window is one element, and takes every element.
static window moving_part(ct_builder *b, window w) {
  int64_t *strides = NEW(ct_arena(b), int64_t, w.sizes.count);
  int64_t *dilations = NEW(ct_arena(b), int64_t, w.sizes.count);
  int count = 0;
  for (int axis = 0; axis < w.sizes.count; axis++) {
    if (ct_static(w.sizes.items[axis]) == 1 && w.strides.items[axis] == 1) {
      w.axes &= ~ct_axis(axis);
      continue;
    }
    strides[count] = w.strides.items[axis];
    dilations[count++] = w.dilations.items[axis];
  }
  return (window){
      w.axes, ct_without_axes(b, w.sizes, ~w.axes), {count, strides}, {count, dilations}};
}

// The windows of x, which has the operand's shape, and the axes that run within them.
static ct_value pool_windows(const ct_node *op, ct_value x, ct_value fill, ct_axes *offsets) {
  ct_value room[CT_MAX_RANK];
  window w = {ct_first_axes(ct_rank(x)), ct_sizes(op->builder, op->attributes[SIZES].ints, room)};
  if (w.sizes.count != ct_axis_count(w.axes)) {
    ct_fail(op->builder, "'sizes' needs an item for each axis of %s", ct_type_text(x));
    return NULL;
  }
  x = sliding_pad(op, x, fill, &w);
  if (!x)
    return NULL;
  w = moving_part(op->builder, w);
  *offsets = window_offset_axes(w.axes);
  return window_of(x, w);
}

static ct_value extreme_pool(const ct_node *op) {
  bool is_max = op->op == &ct_op_max_pool;
  // A cast saturates, and so finds an integer's extreme.
  ct_value loser = ct_float(op->builder, is_max ? -INFINITY : INFINITY);
  ct_value fill = op->dtype == CT_BOOL ? ct_scalar(op->builder, CT_BOOL, (ct_number){0, !is_max})
                                       : ct_cast(loser, op->dtype);
  ct_axes offsets = 0;
  ct_value windows = pool_windows(op, ct_operand(op, 0), fill, &offsets);
  return is_max ? CT_APPLY(max, CT_VALUES(windows), {.axes = offsets})
                : CT_APPLY(min, CT_VALUES(windows), {.axes = offsets});
}

static ct_value window_sums(const ct_node *op, ct_value x) {
  ct_axes offsets = 0;
  ct_value windows = x ? pool_windows(op, x, ct_scalar_like(x, 0), &offsets) : NULL;
  return ct_sum_in_dtype(windows, offsets);
}

static ct_value sum_pool(const ct_node *op) {
  return window_sums(op, ct_operand(op, 0));
}

static ct_value avg_pool(const ct_node *op) {
  ct_value x = ct_operand(op, 0), sums = window_sums(op, x);
  if (!sums || op->attributes[EXCLUDE_PADDING].integer)
    return ct_div(sums, window_sums(op, ct_full_like(x, 1)));
  double count = 1;
  for (int axis = 0; axis < ct_rank(x); axis++)
    count *= (double)op->attributes[SIZES].ints.items[axis];
  return ct_div(sums, ct_scalar_like(x, count));
}

const ct_op ct_op_max_pool = {
    .name = "max_pool",
    .summary = "The largest element of each window. Ties share the derivative.",
    .operands = "t",
    .attributes = {SLIDING_ATTRIBUTES, {"sizes", ATTRIBUTE_INTEGERS}},
    .expand = extreme_pool,
};

const ct_op ct_op_min_pool = {
    .name = "min_pool",
    .summary = "The smallest element of each window. Ties share the derivative.",
    .operands = "t",
    .attributes = {SLIDING_ATTRIBUTES, {"sizes", ATTRIBUTE_INTEGERS}},
    .expand = extreme_pool,
};

const ct_op ct_op_sum_pool = {
    .name = "sum_pool",
    .summary = "The sum of each window, in x's dtype.",
    .operands = "t",
    .attributes = {SLIDING_ATTRIBUTES, {"sizes", ATTRIBUTE_INTEGERS}},
    .expand = sum_pool,
};

const ct_op ct_op_avg_pool = {
    .name = "avg_pool",
    .summary = "The mean of each window. Padding counts as zeros, unless it is excluded.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {SLIDING_ATTRIBUTES,
                   {"sizes", ATTRIBUTE_INTEGERS},
                   {"exclude_padding", ATTRIBUTE_FLAG, .optional = true}},
    .expand = avg_pool,
};

static ct_value pool(const ct_op *op, ct_value x, ct_ints sizes, ct_sliding sliding, bool flag) {
  ct_setting settings[CT_MAX_ATTRIBUTES] = {
      SLIDING_SETTINGS(sliding), {.ints = sizes}, {.integer = flag}};
  return ct_at(ct_apply(&(ct_node){.op = op, .operands = CT_VALUES(x), .attributes = settings}), 0);
}

ct_value ct_max_pool(ct_value x, ct_ints sizes, ct_sliding sliding) {
  return pool(&ct_op_max_pool, x, sizes, sliding, false);
}

ct_value ct_min_pool(ct_value x, ct_ints sizes, ct_sliding sliding) {
  return pool(&ct_op_min_pool, x, sizes, sliding, false);
}

ct_value ct_sum_pool(ct_value x, ct_ints sizes, ct_sliding sliding) {
  return pool(&ct_op_sum_pool, x, sizes, sliding, false);
}

ct_value ct_avg_pool(ct_value x, ct_ints sizes, ct_sliding sliding, bool exclude_padding) {
  return pool(&ct_op_avg_pool, x, sizes, sliding, exclude_padding);
}
