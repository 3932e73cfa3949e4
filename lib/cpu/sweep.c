#include "cpu/sweep.h"

#include <math.h>

span span_whole(ir_builder *b, ir_value size) {
  span whole = {ir_i64(b, 0), size, size, INT64_MAX};
  ir_known(size, &whole.most);
  return whole;
}

span span_part(ir_builder *b, span whole, ir_value offset, int64_t length) {
  int64_t count;
  ir_value part = ir_i64(b, length);
  if (length > 1 && (!ir_known(whole.count, &count) || count % length || !count))
    part = ir_min(b, part, ir_sub(b, whole.count, offset));
  return (span){ir_add(b, whole.from, offset), part, whole.size,
                length < whole.most ? length : whole.most,
                whole.unit && length % whole.unit == 0 ? whole.unit : 0};
}

span span_from(ir_builder *b, span whole, ir_value offset, ir_value length) {
  int64_t known;
  if (ir_known(length, &known))
    return span_part(b, whole, offset, known);
  return (span){ir_add(b, whole.from, offset), ir_min(b, length, ir_sub(b, whole.count, offset)),
                whole.size, whole.most};
}

sweep sweep_by(ir_builder *b, span along, int lanes) {
  return (sweep){along, ir_i64(b, 0), along.count, lanes};
}

static bool divides(int lanes, span along) {
  int64_t count = along.unit;
  return (ir_known(along.count, &count) || along.unit) && count % lanes == 0;
}

sweep sweep_masked(ir_builder *b, span along, int lanes) {
  return (sweep){along, ir_i64(b, 0), along.count, lanes, !divides(lanes, along)};
}

// The next offset after `start` at which a vector with a break in it begins or ends.
static int64_t next_cut(int_list breaks, int64_t start, int64_t end, int wide) {
  EACH (point, breaks) {
    int64_t before = point / wide * wide, after = (point + wide - 1) / wide * wide;
    int64_t cut = before > start ? before : after;
    end = cut > start && cut < end ? cut : end;
  }
  return end;
}

static sweep_list static_sweeps(ir_builder *b, span along, int64_t count, int wide,
                                int_list breaks) {
  sweep_list sweeps = {0};
  int64_t whole = count / wide * wide;
  for (int64_t start = 0, end; start < whole; start = end) {
    end = next_cut(breaks, start, whole, wide);
    PUSH(b->arena, sweeps, (sweep){along, ir_i64(b, start), ir_i64(b, end), wide});
  }
  if (sweeps.count > MAX_SEGMENTS)
    return static_sweeps(b, along, count, wide, (int_list){0});
  int lanes = 1;
  while (lanes < count - whole)
    lanes *= 2;
  if (count > whole)
    PUSH(b->arena, sweeps,
         (sweep){along, ir_i64(b, whole), along.count, lanes, lanes > count - whole});
  return sweeps;
}

// The stretch between breaks that holds the middle of an axis.
static sweep inside_of(int64_t size, int_list breaks) {
  sweep inside = {.high = size};
  EACH (point, breaks)
    if (point <= size / 2 && point > inside.low)
      inside.low = point;
    else if (point > size / 2 && point < inside.high)
      inside.high = point;
  return inside;
}

// A tile may lie anywhere, so it is cut as it runs: before a stretch with no break, in it, and
// after.
static sweep_list sweeps_around(ir_builder *b, span along, int narrow, int wide, sweep inside) {
  ir_value zero = ir_i64(b, 0);
  ir_value before = ir_max(b, ir_sub(b, ir_i64(b, inside.low), along.from), zero);
  before = ir_mul(b, ir_div_up(b, before, ir_i64(b, narrow)), ir_i64(b, narrow));
  inside.start = ir_min(b, before, along.count);
  ir_value reach = ir_min(b, ir_sub(b, ir_i64(b, inside.high), along.from), along.count);
  ir_value length = ir_max(b, ir_sub(b, reach, inside.start), zero);
  inside.end = ir_add(b, inside.start, ir_and(b, length, ir_i64(b, -wide)));
  inside.along = along;
  inside.lanes = wide;
  sweep_list sweeps = {0};
  if (inside.low)
    PUSH(b->arena, sweeps, (sweep){along, zero, inside.start, narrow, true});
  PUSH(b->arena, sweeps, inside);
  PUSH(b->arena, sweeps, (sweep){along, inside.end, along.count, narrow, true});
  return sweeps;
}

sweep_list sweep_vectors(ir_builder *b, span along, int narrow, int wide, int_list breaks) {
  int64_t count, size;
  if (breaks.count && !ir_is_int(along.from, 0) && along.most > wide &&
      ir_known(along.size, &size)) {
    sweep inside = inside_of(size, breaks);
    if (inside.high - inside.low > size / 4 * 3)
      return sweeps_around(b, along, narrow, wide, inside);
  }
  if (ir_known(along.count, &count))
    return static_sweeps(b, along, count, wide, ir_is_int(along.from, 0) ? breaks : (int_list){0});
  sweep_list sweeps = {0};
  if (divides(wide, along)) {
    PUSH(b->arena, sweeps, sweep_by(b, along, wide));
    return sweeps;
  }
  ir_value whole = ir_i64(b, 0);
  if (along.most >= wide) {
    whole = ir_and(b, along.count, ir_i64(b, -wide));
    PUSH(b->arena, sweeps, (sweep){along, ir_i64(b, 0), whole, wide});
  }
  while (narrow / 2 >= along.most)
    narrow /= 2;
  PUSH(b->arena, sweeps, (sweep){along, whole, along.count, narrow, narrow > 1});
  return sweeps;
}

sweep_step sweep_open(ir_builder *b, sweep s, ir_values carried) {
  int64_t start = 0, end = 0, from, size;
  bool is_static = ir_known(s.start, &start) && ir_known(s.end, &end);
  sweep_step step = {s.start, .carried = carried};
  step.loops = !is_static || end <= start || end - start > s.lanes;
  if (step.loops) {
    ir_values arguments =
        ir_arguments(b->arena, ir_for(b, s.start, s.end, ir_i64(b, s.lanes), carried));
    step.offset = arguments.at[0];
    step.carried = (ir_values){arguments.at + 1, carried.count};
  }
  step.index = (lane_index){ir_add(b, s.along.from, step.offset), s.lanes > 1, .low = 0,
                            .high = ir_known(s.along.size, &size) ? (double)size - 1 : INFINITY,
                            .bound = s.along.size};
  if (is_static && ir_known(s.along.from, &from)) {
    step.index.low = (double)(from + start);
    step.index.high = (double)(from + end - 1);
  }
  if (s.high) {
    step.index.low = (double)s.low;
    step.index.high = (double)s.high - 1;
  }
  step.active = s.masked ? ir_sub(b, s.end, step.offset) : ir_i64(b, s.lanes);
  step.mask = mask_first(b, s.lanes, step.active);
  return step;
}

ir_values sweep_close(ir_builder *b, const sweep_step *step, ir_values carried) {
  if (step->loops)
    return ir_results(b->arena, ir_end(b, carried));
  return (ir_values){arena_copy(b->arena, carried.at, (size_t)carried.count, sizeof(ir_value)),
                     carried.count};
}

ir_values sweep_close_each(ir_builder *b, step_list steps, ir_values carried) {
  for (int i = steps.count - 1; i >= 0; i--)
    carried = sweep_close(b, &steps.at[i], carried);
  return carried;
}

void sweep_close_all(ir_builder *b, step_list steps) {
  sweep_close_each(b, steps, NO_VALUES);
}

lane_index sweep_lane(ir_builder *b, const sweep_step *step, ir_value lane) {
  lane = ir_min(b, lane, ir_sub(b, step->active, ir_i64(b, 1)));
  lane_index x = step->index;
  x.base = ir_add(b, x.base, lane);
  x.stride = 0;
  return x;
}
