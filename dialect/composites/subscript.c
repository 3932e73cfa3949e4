#include "dialect/composites/subscript.h"

#include "dialect/graph.h"

#include <math.h>

// Indices

ct_value index_wrapped(ct_value indices, ct_value extent) {
  ct_value given = ct_cast(indices, CT_I64);
  return ct_where(ct_less(given, ct_scalar_like(given, 0)), ct_add(given, extent), given);
}

ct_value index_is_inside(ct_value index, ct_value extent) {
  return ct_logical_and(ct_less_equal(ct_scalar_like(index, 0), index), ct_less(index, extent));
}

ct_value index_resolved(ct_value indices, ct_value x, int64_t axis, index_mode mode) {
  ct_builder *b = x->builder;
  ct_value extent = ct_extent(x, axis), index = index_wrapped(indices, extent);
  if (mode != MODE_CHECK || !index)
    return index;
  const char *message =
      text_format(b->arena, "index {} is out of range for axis %d, of extent {}", (int)axis);
  ct_value ok = index_is_inside(index, extent), given = ct_cast(indices, CT_I64);
  if (index->is_extent)
    return ct_require(ok, message, CT_VALUES(given, extent)) ? index : NULL;
  // What a check gives is stored, so it gives the narrower of the two.
  ct_value checked =
      CT_APPLY(check, CT_VALUES(indices, ok, given, extent),
               {.text = text_format(b->arena, "ct.%s: %s", b->blamed->name, message)});
  return index_wrapped(checked, extent);
}

ct_value index_default_fill(ct_value x) {
  if (ct_is_float(x->dtype))
    return ct_scalar_like(x, NAN);
  return ct_scalar_like(x, ct_is_signed(x->dtype) ? -INFINITY : INFINITY);
}

// Slices

// A bound counts from the end when negative, and stops at the ends: -1 and n - 1 when going back.
static ct_value clamped(ct_value extent, ct_value bound, bool backward, bool is_stop) {
  ct_builder *b = extent->builder;
  ct_value first = ct_size(b, -backward), last = ct_add(extent, first);
  ct_number number;
  if (!bound)
    return backward == is_stop ? first : last;
  bound = ct_cast(bound, CT_I64);
  if (ct_known(bound, &number) &&
      (number.integer < -CT_MAX_ELEMENTS || number.integer > CT_MAX_ELEMENTS))
    return number.integer < 0 ? first : last;
  if (bound && !bound->is_extent)
    ct_fail(b, "the bounds of a slice must be scalars computed from constants and ct.dim; "
               "ct.dynamic_slice takes a start that depends on data");
  return ct_where(ct_less_equal(ct_size(b, 0), bound), ct_minimum(last, bound),
                  ct_maximum(ct_add(extent, bound), first));
}

// What a key takes from one axis of x: `size` elements from `start` by `step`, or else its indices.
typedef struct {
  ct_value start, size;
  int64_t step;
  bool is_index, is_whole;
} pick;

static pick pick_slice(ct_value extent, key_item item) {
  ct_builder *b = extent->builder;
  if (!item.step)
    ct_fail(b, "a step must be between 1 and 2^31 in size, and is 0");
  ct_value start = clamped(extent, item.start, item.step < 0, false);
  ct_value stop = clamped(extent, item.stop, item.step < 0, true);
  // The count is (stop - start) / step, rounded up.
  ct_value size = item.step == 1
                      ? ct_sub(stop, start)
                      : ct_negate(ct_floor_div(ct_sub(start, stop), ct_size(b, item.step)));
  size = ct_maximum(size, ct_size(b, 0));
  return (pick){start, size, item.step, .is_whole = item.step == 1 && ct_same_extent(size, extent)};
}

// Keys

// The key's items, an axis at a time. The indices' axes go where the first of them stands, unless
// something parts them, and then they go first.
typedef struct {
  ct_value x;
  pick picks[CT_MAX_RANK];
  int count;
  value_list shape; // without the indices' axes; null for a new axis
  ct_values joint;  // the shape that the indices broadcast to
  ct_value widest;  // of them; null if there are none
  int place;        // of the joint shape
  bool follows_index, is_slice;
} plan;

static void add_slice(plan *p, key_item item) {
  pick *next = &p->picks[p->count];
  *next = pick_slice(ct_extent(p->x, p->count++), item);
  PUSH(ct_arena(p->x->builder), p->shape, next->size);
}

static void add_index(plan *p, ct_value given, index_mode mode) {
  ct_value index = index_resolved(given, p->x, p->count, mode);
  p->picks[p->count++] = (pick){index, ct_size(p->x->builder, 1), 1, .is_index = true};
  p->is_slice &= index && index->is_extent && mode == MODE_CHECK;
  if (!p->follows_index)
    p->place = p->widest ? 0 : p->shape.count;
  p->joint = ct_broadcast_shapes(p->joint, p->widest, given->shape, given);
  p->widest = ct_same_shape(p->joint, given->shape) ? given : p->widest;
}

static bool make_plan(plan *p, key_items items, index_mode mode) {
  ct_builder *b = p->x->builder;
  int spare = ct_rank(p->x), ellipses = 0;
  EACH (item, items) {
    spare -= item.kind == ITEM_SLICE || item.kind == ITEM_INDEX;
    ellipses += item.kind == ITEM_ELLIPSIS;
  }
  if (spare < 0)
    return ct_fail(b, "too many indices for %s: %d", ct_type_text(p->x), ct_rank(p->x) - spare);
  if (ellipses > 1)
    return ct_fail(b, "a key may hold only one ellipsis");
  EACH (item, items) {
    if (item.kind == ITEM_SLICE)
      add_slice(p, item);
    else if (item.kind == ITEM_INDEX)
      add_index(p, item.start, mode);
    else if (item.kind == ITEM_NEW_AXIS)
      PUSH(b->arena, p->shape, NULL);
    for (int i = 0; item.kind == ITEM_ELLIPSIS && i < spare; i++)
      add_slice(p, (key_item){.step = 1});
    p->follows_index = item.kind == ITEM_INDEX;
  }
  while (p->count < ct_rank(p->x))
    add_slice(p, (key_item){.step = 1});
  int rank = p->shape.count + p->joint.count;
  return rank <= CT_MAX_RANK ? !b->failed
                             : ct_fail(b, "rank %d is not between 0 and %d", rank, CT_MAX_RANK);
}

static void select_slice(const plan *p, selection *part) {
  ct_builder *b = p->x->builder;
  ct_value *starts = ct_new_values(b, p->count), *sizes = ct_new_values(b, p->count);
  int64_t *steps = NEW(b->arena, int64_t, p->count);
  for (int axis = 0; axis < p->count; axis++) {
    starts[axis] = p->picks[axis].start;
    sizes[axis] = p->picks[axis].size;
    steps[axis] = p->picks[axis].step;
  }
  part->picked = (ct_values){p->count, sizes};
  part->attributes[0].extents = (ct_values){p->count, starts};
  part->attributes[1].ints = (ct_ints){p->count, steps};
  part->attributes[2].extents = part->picked;
}

// `x`, whose axes are these of `shape`, repeated along the others.
static ct_value spread(ct_value x, ct_values shape, ct_axes axes) {
  ct_value whole = x ? ct_broadcast_to(x, ct_without_axes(x->builder, shape, ~axes)) : NULL;
  return ct_broadcast(whole, shape, ct_first_axes(shape.count) & ~axes);
}

// One gather serves the whole key, so that its cost does not depend on the size of x. `sliced`
// holds the axes of the part that come from slices, and `joint` those that come from indices.
static void select_points(const plan *p, selection *part, ct_axes sliced, ct_axes joint) {
  ct_builder *b = p->x->builder;
  value_list indices = {0};
  LIST(int64_t) follows = {0}, windows = {0};
  part->picked = part->shape;
  for (int axis = 0; axis < p->count; axis++) {
    pick at = p->picks[axis];
    ct_axes own = at.is_index ? joint : sliced & -sliced;
    sliced &= ~own;
    if (!at.is_index && at.step == 1) {
      PUSH(b->arena, follows, __builtin_ctzll(own));
      if (at.is_whole)
        continue;
      PUSH(b->arena, windows, axis);
    } else if (!at.is_index) {
      at.start = ct_add(at.start, ct_mul(ct_iota(at.size, CT_I64), ct_size(b, at.step)));
    }
    part->attributes[0].axes |= ct_axis(axis);
    PUSH(b->arena, indices, spread(at.start, part->shape, at.start && ct_rank(at.start) ? own : 0));
  }
  part->indices = values_of(indices);
  part->attributes[1].ints = (ct_ints){follows.count, follows.at};
  part->attributes[2].ints = (ct_ints){windows.count, windows.at};
}

bool key_select(ct_value x, key_items items, index_mode mode, selection *part) {
  ct_builder *b = x->builder;
  plan p = {x, .is_slice = true};
  if (!make_plan(&p, items, mode))
    return false;
  ct_axes joint = ct_first_axes(p.joint.count) << p.place, sliced = 0;
  EACH (size, p.shape) {
    sliced |= size ? ct_axis(size_at + (size_at < p.place ? 0 : p.joint.count)) : 0;
    p.shape.at[size_at] = size ? size : ct_size(b, 1);
  }
  *part = (selection){ct_inserted(b, values_of(p.shape), p.place, p.joint), .may_repeat = joint};
  if (p.is_slice) {
    select_slice(&p, part);
    return true;
  }
  select_points(&p, part, sliced, joint);
  part->attributes[3].integer = mode == MODE_DROP;
  if (mode == MODE_DROP) {
    ct_value inside = ct_scalar(b, CT_BOOL, (ct_number){.integer = true});
    for (int axis = 0; axis < p.count; axis++)
      if (p.picks[axis].is_index)
        inside = ct_logical_and(inside, index_is_inside(p.picks[axis].start, ct_extent(x, axis)));
    part->in_range = spread(inside, part->shape, joint);
  }
  return !b->failed;
}

ct_value selection_pick(const selection *part, ct_value x) {
  const ct_setting *s = part->attributes;
  if (!part->indices.count)
    return CT_APPLY(slice, CT_VALUES(x), s[0], s[1], s[2]);
  return CT_APPLY(gather, ct_join(x->builder, CT_VALUES(x), part->indices), s[0], s[1], s[2], s[3]);
}

ct_value key_read(ct_value x, key_items items, index_mode mode, ct_value fill) {
  selection part;
  if (!x || !key_select(x, items, mode, &part))
    return NULL;
  ct_value read = selection_pick(&part, x);
  if (!ct_same_shape(part.picked, part.shape))
    read = ct_reshape_to(read, part.shape);
  return part.in_range ? ct_where(part.in_range, read, fill) : read;
}
