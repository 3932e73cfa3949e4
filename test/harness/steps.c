// The kinds of step that a random function is made of. Values stay finite and of order 1, and the
// two sides of a comparison are never equal in exact arithmetic, where rounding would decide.
#include "draft.h"
#include "generator.h"

#include <math.h>

static extent plus(extent x, extent y) {
  return (extent){{x.in[0] + y.in[0], x.in[1] + y.in[1]}};
}

// Pointwise

static ct_value above_zero(const draft *d, ct_value x) {
  return ct_add(ct_square(x), draft_number(d, 0.7));
}

static ct_value askew(const draft *d, ct_value x) {
  return ct_add(ct_mul(x, draft_number(d, 0.8137)), draft_number(d, 0.0719));
}

node unary(draft *d, node x) {
  static ct_value (*const bounded[])(ct_value) = {ct_sin, ct_cos, ct_atan, ct_erf, ct_sigmoid};
  x = tamed(d, x);
  ct_value v = x.value;
  switch (choose(d, ct_is_float(d->dtype) ? 11 : 4)) {
  case 0:
    return (node){ct_negate(v), x.shape, x.size};
  case 1:
    return (node){ct_square(v), x.shape, x.size * x.size};
  case 2:
    return (node){ct_maximum(v, draft_number(d, 0.0317)), x.shape, x.size};
  case 3:
    return (node){askew(d, v), x.shape, x.size};
  case 4:
    return (node){ct_exp(v), x.shape, exp(x.size)};
  case 5:
    return (node){ct_log(above_zero(d, v)), x.shape, x.size};
  case 6:
    return (node){ct_sqrt(above_zero(d, v)), x.shape, x.size + 1};
  case 7:
    return (node){ct_reciprocal(above_zero(d, v)), x.shape, 1.5};
  case 8:
    return (node){bounded[choose(d, LENGTH(bounded))](v), x.shape, 1.5};
  default:
    return (node){ct_tanh(v), x.shape, 1};
  }
}

node combined(draft *d, node x, node y) {
  x = tamed(d, x);
  y = tamed(d, y);
  ct_value (*const divide)(ct_value, ct_value) = ct_is_float(d->dtype) ? ct_div : ct_floor_div;
  switch (choose(d, 8)) {
  case 0:
  case 1:
    return (node){ct_add(x.value, y.value), x.shape, x.size + y.size};
  case 2:
    return (node){ct_sub(askew(d, y.value), x.value), x.shape, x.size + y.size};
  case 3:
    return (node){divide(x.value, above_zero(d, y.value)), x.shape, 1.5 * x.size};
  case 4:
    return (node){(choose(d, 2) ? ct_maximum : ct_minimum)(x.value, askew(d, y.value)), x.shape,
                  fmax(x.size, y.size)};
  default:
    return (node){ct_mul(x.value, y.value), x.shape, x.size * y.size};
  }
}

static node binary(draft *d, node x) {
  return combined(d, x, partner(d, x.shape));
}

// Adds an axis, along which another value varies.
static node outer(draft *d, node x) {
  if (x.shape.rank == RANK_LIMIT || !can_add_argument(d))
    return NOTHING;
  int axis = choose(d, x.shape.rank + 1);
  shape s = shape_with(x.shape, axis, any_extent(d));
  if (!fits(d, s))
    return NOTHING;
  ct_value along = new_node(d, (shape){1, {s.axes[axis]}}).value;
  for (int after = axis + 1; after < s.rank; after++)
    along = ct_expand_dims(along, -1);
  node wide = {ct_add(ct_expand_dims(x.value, axis), along), s, x.size + 1};
  return choose(d, 2) ? wide : combined(d, wide, conformed(d, x, s));
}

// 0, 1, ... along an axis of x, in a shape that broadcasts to x.
static ct_value positions(draft *d, node x, int axis) {
  ct_value i = ct_iota(ct_dim(x.value, axis), choose(d, 2) ? CT_I32 : CT_I64);
  for (int after = axis + 1; after < x.shape.rank; after++)
    i = ct_expand_dims(i, -1);
  return i;
}

ct_value condition(draft *d, node x) {
  int kind = choose(d, 6);
  if (kind == 0 && can_add_argument(d))
    return draft_argument(d, CT_BOOL, x.shape, fixed_extent(1));
  if (kind == 1 && x.shape.rank) {
    ct_value i = positions(d, x, choose(d, x.shape.rank));
    ct_value j = positions(d, x, choose(d, x.shape.rank));
    return ct_less_equal(i, ct_sub(ct_add(j, j), ct_int(d->builder, choose(d, 4))));
  }
  if (kind == 2) {
    ct_value first = condition(d, x), second = ct_logical_not(condition(d, x));
    return (choose(d, 2) ? ct_logical_and : ct_logical_or)(first, second);
  }
  ct_value y = askew(d, partner(d, x.shape).value);
  return (choose(d, 2) ? ct_less : ct_greater_equal)(x.value, y);
}

static node selection(draft *d, node x) {
  ct_value chosen = condition(d, x);
  if (one_in(&d->random, 4))
    return (node){ct_mul(ct_cast(chosen, d->dtype), x.value), x.shape, x.size};
  node y = choose(d, 3) ? partner(d, x.shape) : (node){draft_number(d, 0.25), .size = 1};
  return (node){ct_where(chosen, x.value, y.value), x.shape, fmax(x.size, y.size)};
}

// Through the other width, and back.
static node recast(draft *d, node x) {
  static const ct_dtype other[CT_DTYPE_COUNT] = {[CT_I8] = CT_U32,  [CT_U16] = CT_I16,
                                                 [CT_I32] = CT_I64, [CT_I64] = CT_I32,
                                                 [CT_F32] = CT_F64, [CT_F64] = CT_F32};
  if (d->dtype == CT_F64 && d->trial->precision == CT_F64)
    return NOTHING;
  x.value = ct_cast(askew(d, ct_cast(x.value, other[d->dtype])), d->dtype);
  return x;
}

// Views

static node transposed(draft *d, node x) {
  int64_t order[RANK_LIMIT] = {0};
  for (int axis = 0; axis < x.shape.rank; axis++) {
    int other = choose(d, axis + 1);
    order[axis] = order[other];
    order[other] = axis;
  }
  node y = {ct_transpose(x.value, (ct_ints){x.shape.rank, order}), x.shape, x.size};
  for (int axis = 0; axis < x.shape.rank; axis++)
    y.shape.axes[axis] = x.shape.axes[order[axis]];
  return y;
}

static node shifted(draft *d, node x) {
  node y = x;
  int axis = choose(d, x.shape.rank);
  y.value = one_in(&d->random, 3) ? ct_flip(x.value, CT_INTS(axis))
                                  : ct_roll(x.value, random_between(&d->random, -20, 20) / 4, axis);
  return choose(d, 2) ? y : combined(d, y, x);
}

static node sliced(draft *d, node x) {
  static const int steps[] = {1, 1, 1, 2, 3, -1, -2};
  int axis = choose(d, x.shape.rank), step = steps[choose(d, LENGTH(steps))];
  int head = choose(d, 3), tail = choose(d, 3), stride = step < 0 ? -step : step;
  for (int run = 0; run < RUNS; run++) {
    int64_t *size = &x.shape.axes[axis].in[run], span = *size - head - tail;
    *size = span > 0 ? (span + stride - 1) / stride : 0;
  }
  if (most_elements((shape){1, {x.shape.axes[axis]}}) < 2 && !one_in(&d->random, 4))
    return NOTHING;
  x.value = step > 0 ? ct_slice(x.value, axis, head, tail ? -tail : INT64_MAX, step)
                     : ct_slice(x.value, axis, -1 - tail, head ? head - 1 : INT64_MIN, step);
  return x;
}

static node padded(draft *d, node x) {
  int64_t before[RANK_LIMIT] = {0}, after[RANK_LIMIT] = {0};
  node y = x;
  for (int axis = 0; axis < x.shape.rank; axis++)
    if (choose(d, 2)) {
      before[axis] = choose(d, 4);
      after[axis] = choose(d, 3);
      y.shape.axes[axis] = plus(x.shape.axes[axis], fixed_extent(before[axis] + after[axis]));
    }
  node fill = choose(d, 3) ? (node){draft_number(d, 0.5), .size = 1} : partner(d, (shape){0});
  y.value =
      ct_pad(x.value, fill.value, (ct_ints){x.shape.rank, before}, (ct_ints){x.shape.rank, after});
  y.size = fmax(x.size, fill.size);
  if (choose(d, 2))
    return y;
  // Back to the same shape, which makes it a stencil's neighbour.
  for (int axis = 0; axis < x.shape.rank; axis++)
    if (before[axis] + after[axis])
      y.value = ct_slice(y.value, axis, 0, -before[axis] - after[axis], 1);
  y.shape = x.shape;
  return combined(d, y, x);
}

static node concatenated(draft *d, node x) {
  int axis = choose(d, x.shape.rank), count = 2 + one_in(&d->random, 3);
  ct_value parts[3] = {x.value};
  node y = x;
  for (int i = 1; i < count; i++) {
    shape s = x.shape;
    s.axes[axis] = any_extent(d);
    node part = can_add_argument(d) && fits(d, s) && choose(d, 2) ? new_node(d, s) : unary(d, x);
    parts[i] = part.value;
    y.shape.axes[axis] = plus(y.shape.axes[axis], part.shape.axes[axis]);
    y.size = fmax(y.size, part.size);
  }
  y.value = ct_concat((ct_values){count, parts}, axis);
  return y;
}

// Joins two axes, or splits a factor off one.
static node reshaped(draft *d, node x) {
  int axis = choose(d, x.shape.rank), factor = 2 + choose(d, 3);
  extent e = x.shape.axes[axis];
  shape s = shape_without(x.shape, axis);
  if (s.rank + 2 <= RANK_LIMIT && e.in[0] % factor == 0 && e.in[1] % factor == 0) {
    s = shape_with(s, axis, (extent){{e.in[0] / factor, e.in[1] / factor}});
    s = shape_with(s, axis + choose(d, 2), fixed_extent(factor));
  } else if (axis < s.rank) {
    s.axes[axis] = (extent){{e.in[0] * s.axes[axis].in[0], e.in[1] * s.axes[axis].in[1]}};
  } else {
    return NOTHING;
  }
  int64_t extents[RANK_LIMIT];
  int unknown = 0;
  for (int i = 0; i < s.rank; i++) {
    bool varies = s.axes[i].in[0] != s.axes[i].in[1];
    extents[i] = varies ? CT_DYNAMIC : s.axes[i].in[0];
    unknown += varies;
    if (!extents[i] || unknown > 1)
      return NOTHING;
  }
  return (node){ct_reshape(x.value, (ct_ints){s.rank, extents}), s, x.size};
}

static node broadcast(draft *d, node x) {
  node y = partner(d, x.shape);
  return (node){ct_broadcast_like(y.value, x.value), x.shape, y.size};
}

static node gathered(draft *d, node x) {
  int axis = choose(d, x.shape.rank);
  extent bound = x.shape.axes[axis];
  if (!least_size(bound) || !can_add_argument(d))
    return NOTHING;
  x.shape.axes[axis] = choose(d, 2) ? fixed_extent(1) : any_extent(d);
  if (!fits(d, x.shape))
    return NOTHING;
  ct_value indices = draft_argument(d, choose(d, 2) ? CT_I32 : CT_I64, x.shape, bound);
  x.value = ct_take_along_axis(x.value, indices, axis);
  return x;
}

// Other elements of x: repeated, reflected at the ends, or in a window.
static node rearranged(draft *d, node x) {
  static const char *const modes[] = {"edge", "reflect", "symmetric", "wrap"};
  int axis = choose(d, x.shape.rank), count = 2 + choose(d, 2);
  extent *e = &x.shape.axes[axis];
  int kind = least_size(*e) > 3 ? choose(d, 4) : 0;
  if (kind == 0) {
    x.value = ct_repeat(x.value, ct_int(d->builder, count), axis);
    *e = (extent){{count * e->in[0], count * e->in[1]}};
  } else if (kind == 1) {
    x.value = ct_extend(x.value, axis, count, 1, modes[choose(d, LENGTH(modes))]);
    *e = plus(*e, fixed_extent(count + 1));
  } else {
    int stride = 1 + choose(d, 2);
    x.value = ct_window(x.value, CT_INTS(axis), CT_INTS(count), CT_INTS(stride), (ct_ints){0});
    x.value = ct_cast((kind == 2 ? ct_max : ct_sum)(x.value, CT_INTS(axis + 1)), d->dtype);
    *e = (extent){{(e->in[0] - count) / stride + 1, (e->in[1] - count) / stride + 1}};
    x.size *= count;
  }
  return x;
}

// Reads or updates the slices that one index, or a vector of them, picks along an axis.
static node indexed(draft *d, node x) {
  static const char *const keys[RANK_LIMIT] = {"?", ":, ?", ":, :, ?", ":, :, :, ?"};
  int axis = choose(d, x.shape.rank);
  extent bound = x.shape.axes[axis];
  shape picks = {choose(d, 2), {any_extent(d)}}, part = shape_without(x.shape, axis);
  if (picks.rank)
    part = shape_with(part, axis, picks.axes[0]);
  if (!least_size(bound) || !can_add_argument(d) || !fits(d, part))
    return NOTHING;
  ct_value index = draft_argument(d, CT_I32, picks, bound);
  if (one_in(&d->random, 3))
    return (node){ct_index(x.value, keys[axis], CT_VALUES(index), NULL), part, x.size};
  node updates = partner(d, part);
  x.value = ct_update(x.value, keys[axis], CT_VALUES(index), choose(d, 2) ? "add" : "set",
                      updates.value, NULL);
  x.size += updates.size * sqrt((double)most_elements(picks));
  return x;
}

// Reductions and contractions

static node accumulated(draft *d, node x) {
  int axis = choose(d, x.shape.rank);
  // In f32, a long line has neighbours that rounding could put in either order.
  if (d->trial->precision == CT_F64 && one_in(&d->random, 3))
    return (node){ct_sort(x.value, axis, choose(d, 2)), x.shape, x.size};
  x.value = ct_cast(ct_cumsum(x.value, axis, choose(d, 2)), d->dtype);
  x.size *= (double)most_elements((shape){1, {x.shape.axes[axis]}});
  return x;
}

static node reduced(draft *d, node x) {
  int64_t axes[RANK_LIMIT];
  int count = 0, surely = choose(d, x.shape.rank);
  bool empty = false;
  node y = x;
  for (int axis = x.shape.rank - 1; axis >= 0; axis--)
    if (axis == surely || one_in(&d->random, 4)) {
      axes[count++] = axis;
      empty |= !least_size(x.shape.axes[axis]);
      y.shape = shape_without(y.shape, axis);
    }
  int kind = empty ? 0 : choose(d, ct_is_float(d->dtype) ? 6 : 4);
  ct_value (*const kinds[])(ct_value, ct_ints) = {ct_sum, ct_sum,  ct_max,
                                                  ct_min, ct_mean, ct_logsumexp};
  y.value = ct_cast(kinds[kind](x.value, (ct_ints){count, axes}), d->dtype);
  if (kind == 5)
    y.size += log((double)most_elements(x.shape));
  if (kind < 2)
    y.size *= fmax(1, (double)most_elements(x.shape) / (double)most_elements(y.shape));
  if (choose(d, 2))
    return y;
  // As a normalisation does.
  while (count)
    y.value = ct_expand_dims(y.value, axes[--count]);
  return combined(d, x, y);
}

static node multiplied(draft *d, node x) {
  if (x.shape.rank < 2)
    return NOTHING;
  x = tamed(d, x);
  int rows = x.shape.rank - 2, columns = rows + 1;
  bool on_left = choose(d, 3);
  extent shared = x.shape.axes[on_left ? columns : rows];
  extent added = choose(d, 3) ? any_extent(d) : x.shape.axes[on_left ? rows : columns];
  shape s = x.shape, other = x.shape;
  s.axes[on_left ? columns : rows] = added;
  other.axes[rows] = on_left ? shared : added;
  other.axes[columns] = on_left ? added : shared;
  while (other.rank > 2 && choose(d, 2))
    other = shape_without(other, 0);
  int64_t depth = most_elements((shape){1, {shared}});
  if (!can_add_argument(d) || !fits(d, s) || !fits(d, other) ||
      most_elements(s) * depth > 32 * d->element_limit)
    return NOTHING;
  node y = new_node(d, other);
  if (choose(d, 2))
    y = tamed(d, binary(d, y));
  ct_value product = on_left ? ct_matmul(x.value, y.value) : ct_matmul(y.value, x.value);
  return (node){product, s, x.size * y.size * sqrt((double)depth)};
}

static const struct {
  node (*take)(draft *d, node x);
  int weight;
  bool needs_axis;
} steps[] = {
    {unary, 4},
    {binary, 6},
    {outer, 2},
    {selection, 2},
    {recast, 1},
    {broadcast, 1},
    {controlled, 4},
    {rearranged, 2, true},
    {indexed, 2, true},
    {accumulated, 1, true},
    {transposed, 2, true},
    {shifted, 2, true},
    {sliced, 2, true},
    {padded, 1, true},
    {concatenated, 1, true},
    {reshaped, 2, true},
    {gathered, 2, true},
    {reduced, 6, true},
    {multiplied, 4, true},
};

static node take_step(draft *d) {
  int total = 0, kind = 0;
  for (int i = 0; i < LENGTH(steps); i++)
    total += steps[i].weight;
  for (int left = choose(d, total); left >= steps[kind].weight; kind++)
    left -= steps[kind].weight;
  node x = any_node(d);
  if (d->wants_control) {
    d->wants_control = false;
    return controlled(d, x);
  }
  return x.shape.rank || !steps[kind].needs_axis ? steps[kind].take(d, x) : NOTHING;
}

void take_steps(draft *d, int count) {
  rng outer = d->random;
  for (int i = 0; i < count && d->steps_taken < GENERATOR_STEPS; i++) {
    int step = d->steps_taken++;
    d->random = (rng){random_bits(&outer)};
    if (d->skipped >> step & 1)
      continue;
    node added = take_step(d);
    if (added.value && fits(d, added.shape)) {
      d->used[d->node_count] = false;
      d->nodes[d->node_count++] = added;
    }
  }
  d->random = outer;
}
