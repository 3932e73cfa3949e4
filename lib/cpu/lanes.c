#include "cpu/lanes.h"

#include <math.h>

enum { MAX_STRAY = 8 };

lane_index index_constant(ir_builder *b, int64_t value) {
  return (lane_index){ir_i64(b, value), .low = (double)value, .high = (double)value};
}

lane_index index_unknown(ir_builder *b, ir_value value) {
  int64_t known;
  if (ir_known(value, &known))
    return index_constant(b, known);
  if (ir_lanes(ir_type_of(value)) > 1)
    return (lane_index){ir_i64(b, 0), 0, value, -INFINITY, INFINITY};
  return (lane_index){value, .low = -INFINITY, .high = INFINITY};
}

// Joins two values, either of which may be null.
static ir_value join(ir_builder *b, ir_value (*op)(ir_builder *, ir_value, ir_value), ir_value x,
                     ir_value y) {
  if (IR_NULL(x) || IR_NULL(y))
    return IR_NULL(x) ? y : x;
  return op(b, x, y);
}

bool index_is_uniform(lane_index x) {
  return !x.stride && IR_NULL(x.offsets);
}

lane_index index_add(ir_builder *b, lane_index x, lane_index y) {
  if (index_is_uniform(y) && ir_is_int(y.base, 0))
    return x;
  return (lane_index){ir_add(b, x.base, y.base), (int64_t)((uint64_t)x.stride + (uint64_t)y.stride),
                      join(b, ir_add, x.offsets, y.offsets), x.low + y.low, x.high + y.high};
}

// What the lanes add to the base; null for nothing.
static ir_value lane_part(ir_builder *b, lane_index x, int lanes) {
  ir_value steps = x.stride ? ir_steps(b, ir_int_type(b, 64), lanes, x.stride) : IR_NONE;
  return join(b, ir_add, steps, x.offsets);
}

ir_value index_value(ir_builder *b, lane_index x, int lanes) {
  return join(b, ir_add, x.base, lane_part(b, x, lanes));
}

lane_index index_multiply(ir_builder *b, lane_index x, lane_index y, int lanes) {
  int64_t factor;
  if (index_is_uniform(x) && (!index_is_uniform(y) || ir_known(x.base, &factor))) {
    lane_index other = x;
    x = y;
    y = other;
  }
  if (!index_is_uniform(y))
    return index_unknown(b, ir_mul(b, index_value(b, x, lanes), index_value(b, y, lanes)));
  lane_index product = index_unknown(b, ir_mul(b, x.base, y.base));
  if (!ir_known(y.base, &factor)) {
    product.offsets = index_is_uniform(x) ? IR_NONE : ir_mul(b, lane_part(b, x, lanes), y.base);
    product.low = -INFINITY;
    product.high = INFINITY;
  } else if (factor) {
    product.stride = (int64_t)((uint64_t)x.stride * (uint64_t)factor);
    product.offsets = IR_NULL(x.offsets) ? IR_NONE : ir_mul(b, x.offsets, y.base);
    product.low = fmin(x.low * (double)factor, x.high * (double)factor);
    product.high = fmax(x.low * (double)factor, x.high * (double)factor);
  }
  return product;
}

// Lanes are compared as i32, which takes half the registers.
static ir_value compare_lanes(ir_builder *b, ir_relation relation, int lanes, ir_value count) {
  ir_type i32 = ir_int_type(b, 32);
  count = ir_min(b, ir_max(b, count, ir_i64(b, 0)), ir_i64(b, lanes));
  return ir_compare(b, relation, ir_steps(b, i32, lanes, 1), ir_resize(b, count, i32));
}

lane_mask mask_first(ir_builder *b, int lanes, ir_value count) {
  int64_t known;
  if (ir_known(count, &known) && known >= lanes)
    return (lane_mask){lanes};
  return (lane_mask){lanes, .each = compare_lanes(b, IR_LT, lanes, count)};
}

lane_mask mask_and(ir_builder *b, lane_mask x, lane_mask y) {
  return (lane_mask){x.count, join(b, ir_and, x.all, y.all), join(b, ir_and, x.each, y.each)};
}

ir_value mask_condition(ir_builder *b, lane_mask mask) {
  return join(b, ir_and, mask.all, mask.each);
}

// On AVX2, LLVM 22 may fold `all & each`, where a whole register of `each` is false, into a mask
// that it then takes for true: it loads those lanes, or aborts. It folds the equal
// (all ? 2 : 0) > (each ? 1 : 3) correctly.
ir_value mask_for_memory(ir_builder *b, lane_mask mask) {
  if (IR_NULL(mask.all) || IR_NULL(mask.each))
    return mask_condition(b, mask);
  ir_type i32 = ir_int_type(b, 32);
  ir_value level = ir_select(b, mask.all, ir_int(b, i32, 2), ir_int(b, i32, 0));
  return ir_compare(b, IR_GT, level, ir_select(b, mask.each, ir_int(b, i32, 1), ir_int(b, i32, 3)));
}

// x < limit, or else x >= limit, in each lane.
static lane_mask compare(ir_builder *b, lane_index x, bool below, ir_value limit, int lanes) {
  lane_mask mask = {lanes};
  ir_relation relation = below ? IR_LT : IR_GE;
  if (index_is_uniform(x))
    mask.all = ir_compare(b, relation, x.base, limit);
  else if (IR_NULL(x.offsets) && x.stride == 1)
    mask.each = compare_lanes(b, relation, lanes, ir_sub(b, limit, x.base));
  else if (IR_NULL(x.offsets) && x.stride == -1)
    mask.each = compare_lanes(b, below ? IR_GE : IR_LT, lanes,
                              ir_add(b, ir_sub(b, x.base, limit), ir_i64(b, 1)));
  else
    mask.each = ir_compare(b, relation, index_value(b, x, lanes), limit);
  return mask;
}

// A masked-off read of an unmapped page takes hundreds of cycles, so a position with no lane inside
// the axis moves to its start. Static padding of the vector axis strays too little to matter.
static ir_value nearby(ir_builder *b, lane_index x, ir_value size, double last, int lanes) {
  int stray = x.stride ? MAX_STRAY : 0; // one step along an outer axis may be pages away
  bool may_overrun = !IR_SAME(x.bound, size) && (isinf(last) || x.high > last + stray);
  if (!IR_NULL(x.offsets) || x.stride < -1 || x.stride > 1 || (x.low >= -stray && !may_overrun))
    return x.base;
  ir_value reach = ir_i64(b, x.stride ? lanes - 1 : 0), zero = ir_i64(b, 0);
  ir_value highest = x.stride > 0 ? ir_add(b, x.base, reach) : x.base;
  return ir_select(b, ir_compare(b, IR_BELOW, highest, ir_add(b, size, reach)), x.base,
                   x.stride < 0 ? reach : zero);
}

bool index_confine(ir_builder *b, lane_index *x, ir_value size, lane_mask *mask) {
  int64_t known;
  double last = ir_known(size, &known) ? (double)known - 1 : INFINITY;
  if (fmax(x->low, 0) > fmin(x->high, last))
    return false;
  if (x->low < 0)
    *mask = mask_and(b, *mask, compare(b, *x, false, ir_i64(b, 0), mask->count));
  if (!IR_SAME(x->bound, size) && (isinf(last) || x->high > last))
    *mask = mask_and(b, *mask, compare(b, *x, true, size, mask->count));
  *x = (lane_index){nearby(b, *x, size, last, mask->count),
                    x->stride,
                    x->offsets,
                    fmax(x->low, 0),
                    fmin(x->high, last),
                    size};
  return true;
}

// Interleaving row i with row i + lanes / 2, log2(lanes) times over, transposes a square.
ir_value *lanes_transpose(ir_builder *b, ir_value *rows, int lanes) {
  int32_t *picks = NEW(b->arena, int32_t, 2 * lanes);
  for (int i = 0; i < 2 * lanes; i++)
    picks[i] = i / 2 + i % 2 * lanes;
  for (int round = 1; round < lanes; round *= 2) {
    ir_value *next = NEW(b->arena, ir_value, lanes);
    for (int i = 0; i < lanes; i++)
      next[i] =
          ir_shuffle(b, rows[i / 2], rows[(i + lanes) / 2], lanes, i % 2 ? picks + lanes : picks);
    rows = next;
  }
  return rows;
}
