#include "draft.h"

#include <math.h>
#include <string.h>

bool same_extent(extent x, extent y) {
  return !memcmp(&x, &y, sizeof x);
}

int64_t least_size(extent x) {
  return x.in[0] < x.in[1] ? x.in[0] : x.in[1];
}

int64_t most_elements(shape s) {
  int64_t most = 0;
  for (int run = 0; run < RUNS; run++) {
    int64_t count = 1;
    for (int axis = 0; axis < s.rank; axis++)
      count *= s.axes[axis].in[run] ? s.axes[axis].in[run] : 1;
    most = count > most ? count : most;
  }
  return most;
}

bool fits(const draft *d, shape s) {
  return most_elements(s) <= d->element_limit;
}

shape shape_without(shape s, int axis) {
  for (s.rank--; axis < s.rank; axis++)
    s.axes[axis] = s.axes[axis + 1];
  return s;
}

shape shape_with(shape s, int axis, extent added) {
  for (int i = s.rank++; i > axis; i--)
    s.axes[i] = s.axes[i - 1];
  s.axes[axis] = added;
  return s;
}

extent any_extent(draft *d) {
  return d->palette[random_below(&d->random, PALETTE)];
}

shape any_shape(draft *d) {
  static const int ranks[] = {1, 2, 2, 2, 3, 3, 4};
  shape s = {0};
  for (int rank = ranks[random_below(&d->random, LENGTH(ranks))]; rank > 0; rank--) {
    shape wider = shape_with(s, s.rank, any_extent(d));
    if (most_elements(wider) <= d->element_limit)
      s = wider;
  }
  return s;
}

ct_value draft_argument(draft *d, ct_dtype dtype, shape s, extent bound) {
  ct_type type = {.dtype = dtype, .rank = s.rank};
  for (int run = 0; run < RUNS; run++) {
    for (int axis = 0; axis < s.rank; axis++)
      type.extents[axis] = s.axes[axis].in[run];
    rng elements = {random_bits(&d->random)};
    double most = (double)bound.in[run];
    arrays_add(&d->trial->runs[run], array_random(&elements, type, -most, most));
  }
  for (int axis = 0; axis < s.rank; axis++) {
    extent e = s.axes[axis];
    // Now and then a `?` meets a static extent. An extent of 1 stays static, to broadcast.
    bool hidden = d->trial->run_count > 1 && e.in[0] != 1 && one_in(&d->random, 8);
    if (e.in[0] != e.in[1] || hidden)
      type.extents[axis] = CT_DYNAMIC;
  }
  d->argument_count++;
  return ct_capture(d->builder, type, false);
}

bool can_add_argument(const draft *d) {
  return d->argument_count < ARGUMENT_LIMIT;
}

node new_node(draft *d, shape s) {
  return (node){draft_argument(d, d->dtype, s, fixed_extent(ct_is_float(d->dtype) ? 1 : 9)), s, 1};
}

node any_node(draft *d) {
  int i = d->node_count - 1;
  if (one_in(&d->random, 3))
    i = random_below(&d->random, d->node_count);
  d->used[i] = true;
  return d->nodes[i];
}

ct_value draft_number(const draft *d, double value) {
  return ct_is_float(d->dtype) ? ct_float(d->builder, value)
                               : ct_int(d->builder, (int64_t)ceil(2 * value));
}

node tamed(const draft *d, node x) {
  if (x.size <= 3 || !ct_is_float(d->dtype)) // integers wrap, and so stay exact
    return x;
  return (node){ct_tanh(ct_mul(x.value, draft_number(d, 2 / x.size))), x.shape, 1};
}

node conformed(draft *d, node x, shape s) {
  // Which axis of x lies along each axis of s.
  int source[RANK_LIMIT];
  bool taken[RANK_LIMIT] = {0};
  for (int axis = s.rank - 1; axis >= 0; axis--) {
    source[axis] = -1;
    for (int from = x.shape.rank - 1; from >= 0 && source[axis] < 0; from--)
      if (!taken[from] && same_extent(x.shape.axes[from], s.axes[axis]) && !one_in(&d->random, 6)) {
        source[axis] = from;
        taken[from] = true;
      }
  }

  int64_t summed[RANK_LIMIT], order[RANK_LIMIT], position[RANK_LIMIT];
  int summed_count = 0, kept_count = 0;
  shape gone = {0};
  for (int from = 0; from < x.shape.rank; from++) {
    position[from] = from - summed_count;
    if (!taken[from]) {
      summed[summed_count++] = from;
      gone = shape_with(gone, 0, x.shape.axes[from]);
    }
  }
  if (summed_count) {
    x.value = ct_cast(ct_sum(x.value, (ct_ints){summed_count, summed}), d->dtype);
    x.value = ct_mul(x.value, draft_number(d, 1 / (double)most_elements(gone)));
  }
  for (int axis = 0; axis < s.rank; axis++)
    if (source[axis] >= 0)
      order[kept_count++] = position[source[axis]];
  if (kept_count > 1)
    x.value = ct_transpose(x.value, (ct_ints){kept_count, order});

  // Leading axes of 1 are left to broadcasting.
  x.shape.rank = 0;
  for (int axis = 0; axis < s.rank; axis++) {
    if (source[axis] < 0 && x.shape.rank)
      x.value = ct_expand_dims(x.value, x.shape.rank);
    if (source[axis] >= 0 || x.shape.rank)
      x.shape.axes[x.shape.rank++] = source[axis] < 0 ? fixed_extent(1) : s.axes[axis];
  }
  return x;
}

node partner(draft *d, shape s) {
  if (!can_add_argument(d) || !one_in(&d->random, 3)) {
    int i = random_below(&d->random, d->node_count);
    d->used[i] = true;
    return conformed(d, d->nodes[i], s);
  }
  for (int axis = 0; axis < s.rank; axis++)
    if (one_in(&d->random, 4))
      s.axes[axis] = fixed_extent(1);
  while (s.rank && one_in(&d->random, 4))
    s = shape_without(s, 0);
  return new_node(d, s);
}
