#include "dialect/op.h"

enum { AXIS, START, STOP, STEP };

// A bound counts from the end when negative, and stops at the ends: -1 and n - 1 when going back.
static ct_value clamped(ct_value extent, int64_t bound, bool backward) {
  ct_builder *b = extent->builder;
  ct_value first = ct_size(b, -backward), last = ct_add(extent, first);
  if (bound < -CT_MAX_ELEMENTS || bound > CT_MAX_ELEMENTS)
    return bound < 0 ? first : last;
  return bound < 0 ? ct_maximum(ct_add(extent, ct_size(b, bound)), first)
                   : ct_minimum(last, ct_size(b, bound));
}

static ct_value expand(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), zero = ct_size(b, 0), starts[CT_MAX_RANK];
  int64_t axis = op->attributes[AXIS].integer, step = op->attributes[STEP].integer;
  int64_t steps[CT_MAX_RANK];
  for (int i = 0; i < ct_rank(x); i++)
    starts[i] = zero, steps[i] = 1;
  steps[axis] = step;
  starts[axis] = clamped(ct_extent(x, axis), op->attributes[START].integer, step < 0);
  ct_value stop = clamped(ct_extent(x, axis), op->attributes[STOP].integer, step < 0);
  // The count is (stop - start) / step, rounded up.
  ct_value count = step == 1
                       ? ct_sub(stop, starts[axis])
                       : ct_negate(ct_floor_div(ct_sub(starts[axis], stop), ct_size(b, step)));
  return CT_APPLY(slice, CT_VALUES(x), {.extents = {ct_rank(x), starts}},
                  {.ints = {ct_rank(x), steps}},
                  {.extents = ct_with_item(x->shape, axis, ct_maximum(count, zero))});
}

const ct_op ct_op_slice_axis = {
    .name = "slice_axis",
    .summary = "Python's x[start:stop:step] along one axis.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS},
                   {"start", ATTRIBUTE_INTEGER},
                   {"stop", ATTRIBUTE_INTEGER},
                   {"step", ATTRIBUTE_INTEGER}},
    .expand = expand,
};

ct_value ct_slice(ct_value x, int64_t axis, int64_t start, int64_t stop, int64_t step) {
  return CT_APPLY(slice_axis, CT_VALUES(x), {.integer = axis}, {.integer = start},
                  {.integer = stop}, {.integer = step});
}
