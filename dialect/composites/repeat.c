// Longer axes made of x's own elements. Rows are read through computed positions, and so are not
// stored. Along the last axis that would be a gather, so there a broadcast is stored and reshaped.
#include "dialect/op.h"

#include <string.h>

static ct_value read_at(ct_value x, int64_t axis, ct_value positions) {
  if (!x || !positions)
    return NULL;
  ct_values shape = ct_with_item(x->shape, axis, ct_extent(positions, 0));
  ct_value index = ct_broadcast(positions, shape, ct_first_axes(shape.count) & ~ct_axis(axis));
  return CT_APPLY(gather, CT_VALUES(x, index), {.axes = ct_axis(axis)}, {.ints = CT_ALL});
}

static ct_value modulo(ct_value x, ct_value period) {
  period = x ? ct_cast(period, x->dtype) : NULL;
  return ct_sub(x, ct_mul(ct_floor_div(x, period), period));
}

// Each element `count` times in a row, or with `whole`, all of the axis so many times.
static ct_value multiplied(ct_value x, int axis, ct_value count, bool whole) {
  ct_builder *b = x->builder;
  ct_value extent = ct_extent(x, axis), most = ct_size(b, CT_MAX_ELEMENTS);
  ct_value fits = ct_less_equal(extent, ct_floor_div(most, ct_maximum(count, ct_size(b, 1))));
  if (!ct_require(ct_logical_and(ct_less_equal(ct_size(b, 0), count), fits),
                  "cannot repeat {type} {} times", CT_VALUES(x, count)))
    return NULL;
  ct_value length = ct_mul(extent, count);
  ct_values shape = ct_with_item(x->shape, axis, length);
  if (ct_static(count) == 1 || ct_static(extent) == 1)
    return ct_broadcast_to(x, shape);
  if (axis == ct_rank(x) - 1 && ct_rank(x) < CT_MAX_RANK) {
    ct_values split = ct_inserted(b, x->shape, axis + !whole, CT_VALUES(count));
    return ct_reshape_to(ct_broadcast(x, split, ct_axis(axis + !whole)), shape);
  }
  ct_value at = ct_iota(length, ct_position_dtype(length));
  if (!at)
    return NULL;
  return read_at(x, axis, whole ? modulo(at, extent) : ct_floor_div(at, ct_cast(count, at->dtype)));
}

static ct_value repeat(const ct_node *op) {
  return multiplied(ct_operand(op, 0), (int)op->attributes[1].integer,
                    ct_at(op->attributes[0].extents, 0), false);
}

const ct_op ct_op_repeat = {
    .name = "repeat",
    .summary = "Each element of x, `count` times in a row along an axis.",
    .operands = "t",
    .attributes = {{"count", ATTRIBUTE_EXTENT}, {"axis", ATTRIBUTE_AXIS}},
    .expand = repeat,
};

ct_value ct_repeat(ct_value x, ct_value count, int64_t axis) {
  return CT_APPLY(repeat, CT_VALUES(x), {.extents = CT_VALUES(count)}, {.integer = axis});
}

static ct_value replicate(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  return ct_broadcast(x, ct_join(op->builder, x->shape, op->attributes[0].extents),
                      ct_axis(ct_rank(x)));
}

const ct_op ct_op_replicate = {
    .name = "replicate",
    .summary = "Each element of x, `count` times along a new last axis.",
    .operands = "t",
    .attributes = {{"count", ATTRIBUTE_EXTENT}},
    .expand = replicate,
};

ct_value ct_replicate(ct_value x, ct_value count) {
  return CT_APPLY(replicate, CT_VALUES(x), {.extents = CT_VALUES(count)});
}

static ct_value tile(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_values counts = op->attributes[0].extents;
  while (x && ct_rank(x) < counts.count)
    x = ct_expand_dims(x, 0);
  for (int i = counts.count - 1; x && i >= 0; i--)
    x = multiplied(x, ct_rank(x) - counts.count + i, counts.items[i], true);
  return x;
}

const ct_op ct_op_tile = {
    .name = "tile",
    .summary = "The whole of x, so many times along each of the last axes.",
    .operands = "t",
    .attributes = {{"counts", ATTRIBUTE_EXTENTS}},
    .expand = tile,
};

ct_value ct_tile(ct_value x, ct_values counts) {
  return CT_APPLY(tile, CT_VALUES(x), {.extents = counts});
}

enum { AXIS, BEFORE, AFTER, MODE };

// Goes up to extent - 1 and back down, and lingers at each end for `pause` steps.
static ct_value mirrored(ct_value at, ct_value extent, int pause) {
  ct_builder *b = extent->builder;
  ct_value period = ct_mul(ct_add(extent, ct_size(b, pause - 1)), ct_size(b, 2));
  at = modulo(at, period);
  return ct_minimum(at, ct_sub(ct_sub(period, ct_size(b, pause)), at));
}

// The elements at `count` positions from `first` on, which may lie beyond the axis.
static ct_value stretch(const ct_node *op, ct_value first, ct_value count) {
  ct_value x = ct_operand(op, 0), extent = ct_extent(x, op->attributes[AXIS].integer);
  ct_value at = ct_add(ct_iota(count, CT_I64), first);
  const char *mode = op->attributes[MODE].text;
  if (strcmp(mode, "wrap") == 0)
    at = modulo(at, extent);
  else if (strcmp(mode, "reflect") == 0 || strcmp(mode, "symmetric") == 0)
    at = mirrored(at, extent, strcmp(mode, "symmetric") == 0);
  else if (strcmp(mode, "edge") != 0) // a gather clamps
    ct_fail(op->builder, "the mode must be edge, reflect, symmetric or wrap, and is \"%s\"", mode);
  return read_at(x, op->attributes[AXIS].integer, at);
}

static ct_value extend(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  int64_t axis = op->attributes[AXIS].integer;
  int64_t before = op->attributes[BEFORE].integer, after = op->attributes[AFTER].integer;
  if (before < 0 || after < 0 || before > CT_MAX_ELEMENTS || after > CT_MAX_ELEMENTS) {
    ct_fail(b, "the widths %lld and %lld must be between 0 and 2^59", (long long)before,
            (long long)after);
    return NULL;
  }
  ct_value extent = ct_extent(x, axis), first = ct_size(b, -before);
  if (axis == ct_rank(x) - 1) // only the margins gather
    return ct_concat(CT_VALUES(stretch(op, first, ct_size(b, before)), x,
                               stretch(op, extent, ct_size(b, after))),
                     axis);
  ct_value rows = stretch(op, first, ct_add(extent, ct_size(b, before + after)));
  return before || after ? rows : x;
}

const ct_op ct_op_extend = {
    .name = "extend",
    .summary =
        "Pads an axis with x's own elements, in NumPy's mode edge, reflect, symmetric or wrap.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS},
                   {"before", ATTRIBUTE_INTEGER},
                   {"after", ATTRIBUTE_INTEGER},
                   {"mode", ATTRIBUTE_TEXT}},
    .expand = extend,
};

ct_value ct_extend(ct_value x, int64_t axis, int64_t before, int64_t after, const char *mode) {
  return CT_APPLY(extend, CT_VALUES(x), {.integer = axis}, {.integer = before}, {.integer = after},
                  {.text = mode});
}
