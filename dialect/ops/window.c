// Sliding windows, as a view; and its transpose, which adds each window into its place.
#include "dialect/ops/window.h"

#include "cotan/nn.h"
#include "dialect/lowering.h"

// The extents are a window's sizes, or overlap_add's shape.
enum { EXTENTS, AXES, STRIDES, DILATIONS };

// Larger steps could overflow a position.
static const int64_t max_step = INT64_C(1) << 31;

bool window_steps(const ct_node *op, int attribute, int count, ct_ints *steps) {
  ct_ints given = op->attributes[attribute].ints;
  const char *name = op->op->attributes[attribute].name;
  if (given.count >= 0 && given.count != count)
    return ct_fail(op->builder, "'%s' must have %d items, not %d", name, count, given.count);
  int64_t *items = NEW(ct_arena(op->builder), int64_t, count);
  for (int i = 0; i < count; i++) {
    items[i] = given.count < 0 ? 1 : given.items[i];
    if (items[i] < 1 || items[i] > max_step)
      return ct_fail(op->builder, "'%s' must be between 1 and 2^31, and one is %lld", name,
                     (long long)items[i]);
  }
  *steps = (ct_ints){count, items};
  return true;
}

ct_axes window_offset_axes(ct_axes axes) {
  ct_axes offsets = 0;
  for (int axis = 0; axis < CT_MAX_RANK; axis++)
    if (ct_has_axis(axes, axis))
      offsets |= ct_axis(axis + ct_axis_count(offsets) + 1);
  return offsets;
}

ct_value window_span(ct_value size, int64_t dilation) {
  ct_builder *b = size->builder;
  ct_value one = ct_size(b, 1), most = ct_size(b, CT_MAX_ELEMENTS / dilation);
  ct_require(ct_logical_and(ct_less_equal(one, size), ct_less_equal(size, most)),
             "a window's size must be between 1 and {}, and is {}", CT_VALUES(most, size));
  return ct_add(ct_mul(ct_sub(size, one), ct_size(b, dilation)), one);
}

static bool check_steps(ct_node *op) {
  int count = ct_axis_count(op->attributes[AXES].axes);
  return window_steps(op, STRIDES, count, &op->attributes[STRIDES].ints) &&
         window_steps(op, DILATIONS, count, &op->attributes[DILATIONS].ints);
}

static window window_in(const ct_node *op, ct_values sizes) {
  return (window){op->attributes[AXES].axes, sizes, op->attributes[STRIDES].ints,
                  op->attributes[DILATIONS].ints};
}

// Gives no extents after an error.
static ct_values windowed_shape(ct_builder *b, ct_values shape, window w) {
  ct_value *extents = ct_new_values(b, shape.count + w.sizes.count);
  int rank = 0;
  for (int axis = 0, i = 0; axis < shape.count; axis++) {
    ct_value extent = ct_canonical(shape.items[axis]);
    if (ct_has_axis(w.axes, axis)) {
      ct_value span = window_span(w.sizes.items[i], w.dilations.items[i]);
      ct_value last = ct_floor_div(ct_sub(extent, span), ct_size(b, w.strides.items[i]));
      extents[rank++] = ct_maximum(ct_add(last, ct_size(b, 1)), ct_size(b, 0));
      if (!extents[rank - 1])
        return CT_NONE;
      extent = w.sizes.items[i++];
    }
    extents[rank++] = extent;
  }
  return (ct_values){rank, extents};
}

static position *positions(ct_lowering *l, const ct_node *op, int rank) {
  window w = window_in(op, CT_NONE);
  position *at = lower_positions(l, rank);
  for (int axis = 0, i = 0; axis < rank; axis++) {
    at[axis] = lower_axis(l, axis + i);
    if (!ct_has_axis(w.axes, axis))
      continue;
    at[axis] = lower_plus(lower_times(at[axis], w.strides.items[i]),
                          lower_times(lower_axis(l, axis + i + 1), w.dilations.items[i]));
    i++;
  }
  return at;
}

static bool shape_window(ct_node *op) {
  ct_values sizes = op->attributes[EXTENTS].extents;
  int count = ct_axis_count(op->attributes[AXES].axes);
  if (sizes.count != count)
    return ct_fail(op->builder, "'sizes' must have %d items, not %d", count, sizes.count);
  return check_steps(op) &&
         ct_result(op, op->dtype,
                   windowed_shape(op->builder, ct_operand(op, 0)->shape, window_in(op, sizes)));
}

static ct_value simplify_window(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  if (!op->attributes[AXES].axes)
    return x;
  return ct_rank(ct_unrepeated(x)) ? NULL : ct_unrepeated(x);
}

// A convolution's cotangent would fill every window, only to be summed; a correlation skips that.
static ct_value transpose_window(const ct_node *op, int operand, ct_value cotangent) {
  ct_values shape = ct_operand(op, operand)->shape;
  ct_value sum = window_correlate(cotangent, window_in(op, op->attributes[EXTENTS].extents), shape);
  return sum ? sum
             : CT_APPLY(overlap_add, CT_VALUES(cotangent), {.extents = shape}, op->attributes[AXES],
                        op->attributes[STRIDES], op->attributes[DILATIONS]);
}

static ir_value lower_window(ct_lowering *l, const ct_node *op) {
  return lower_simple_view(l, op, positions(l, op, ct_rank(ct_operand(op, 0))));
}

// The lists have an item for each of the op's axes, which the lanes are not among.
static ct_value batch(const ct_batch_args *op) {
  ct_setting settings[CT_MAX_ATTRIBUTES];
  ct_batch_settings(op, settings);
  settings[STRIDES] = op->node->attributes[STRIDES];
  settings[DILATIONS] = op->node->attributes[DILATIONS];
  if (op->node->op == &ct_op_window)
    settings[EXTENTS] = op->node->attributes[EXTENTS];
  return ct_batch_with(op, settings);
}

const ct_op ct_op_window = {
    .name = "window",
    .summary =
        "Each of these axes becomes two, i and k, which read x at i * stride + k * dilation.",
    .operands = "t",
    .attributes = {{"sizes", ATTRIBUTE_EXTENTS},
                   {"axes", ATTRIBUTE_AXES, .optional = true},
                   {"strides", ATTRIBUTE_INTEGERS, .optional = true},
                   {"dilations", ATTRIBUTE_INTEGERS, .optional = true}},
    .shape = shape_window,
    .simplify = simplify_window,
    .linear = true,
    .transpose = transpose_window,
    .batch = batch,
    .lower = lower_window,
};

ct_value window_of(ct_value x, window w) {
  return CT_APPLY(window, CT_VALUES(x), {.extents = w.sizes}, {.axes = w.axes}, {.ints = w.strides},
                  {.ints = w.dilations});
}

ct_value ct_window(ct_value x, ct_ints axes, ct_ints sizes, ct_ints strides, ct_ints dilations) {
  ct_value room[CT_MAX_RANK];
  return CT_APPLY(window, CT_VALUES(x), {.extents = ct_sizes(ct_builder_of(x), sizes, room)},
                  {.ints = axes}, optional_list(strides), optional_list(dilations));
}

static window overlapped(const ct_node *op) {
  ct_axes offsets = window_offset_axes(op->attributes[AXES].axes);
  return window_in(op, ct_without_axes(op->builder, ct_operand(op, 0)->shape, ~offsets));
}

static bool shape_overlap(ct_node *op) {
  ct_value y = ct_operand(op, 0);
  ct_values shape = op->attributes[EXTENTS].extents;
  const char *message = "{type} is not the windows of {type}";
  if (!check_steps(op) || !ct_result(op, op->dtype, shape))
    return false;
  ct_values both = CT_VALUES(y, op->results.items[0]);
  if (ct_rank(y) != shape.count + ct_axis_count(op->attributes[AXES].axes))
    return ct_refuse(op->builder, message, both);
  ct_values expected = windowed_shape(op->builder, shape, overlapped(op));
  for (int axis = 0; axis < expected.count; axis++)
    ct_unify(ct_extent(y, axis), expected.items[axis], message, both);
  return true;
}

// Windows that tile x are only a reshape, with zeros for what is left over.
static ct_value simplify_overlap(const ct_node *op) {
  ct_builder *b = op->builder;
  window w = overlapped(op);
  for (int i = 0; i < w.sizes.count; i++)
    if (ct_static(w.sizes.items[i]) != w.strides.items[i] || w.dilations.items[i] != 1)
      return NULL;
  ct_value y = ct_operand(op, 0), before[CT_MAX_RANK], after[CT_MAX_RANK], tiled[CT_MAX_RANK];
  ct_values shape = op->attributes[EXTENTS].extents;
  for (int axis = 0, i = 0; axis < shape.count; axis++) {
    tiled[axis] = ct_extent(y, axis + i);
    if (ct_has_axis(w.axes, axis))
      tiled[axis] = ct_mul(tiled[axis], w.sizes.items[i++]);
    before[axis] = ct_size(b, 0);
    after[axis] = ct_sub(ct_canonical(shape.items[axis]), tiled[axis]);
  }
  ct_values starts = {shape.count, before};
  y = CT_APPLY(pad,
               CT_VALUES(ct_reshape_to(y, (ct_values){shape.count, tiled}), ct_scalar_like(y, 0)),
               {.extents = starts}, {.extents = {shape.count, after}});
  // A dynamic extent of the pad equals the result's, but is another value.
  return ct_window_at(y, starts, shape);
}

static ct_value transpose_overlap(const ct_node *op, int operand, ct_value cotangent) {
  (void)operand;
  return window_of(cotangent, overlapped(op));
}

static ir_value lower_overlap(ct_lowering *l, const ct_node *op) {
  ct_value result = op->results.items[0];
  ir_value zeros = lower_splat(l, result, (ct_number){0}), y = lower_tensor(l, ct_operand(op, 0));
  return lower_scatter(l, zeros, y, positions(l, op, ct_rank(result)), lower_addition(op->dtype));
}

const ct_op ct_op_overlap_add = {
    .name = "overlap_add",
    .summary = "The sum of windows along these axes of the result, each in its place.",
    .operands = "t",
    .attributes = {{"shape", ATTRIBUTE_SHAPE},
                   {"axes", ATTRIBUTE_AXES, .optional = true},
                   {"strides", ATTRIBUTE_INTEGERS, .optional = true},
                   {"dilations", ATTRIBUTE_INTEGERS, .optional = true}},
    .shape = shape_overlap,
    .simplify = simplify_overlap,
    .linear = true,
    .transpose = transpose_overlap,
    .batch = batch,
    .lower = lower_overlap,
};
