// Loops over part of an axis, a vector at a time.
#ifndef COTAN_CPU_SWEEP_H
#define COTAN_CPU_SWEEP_H

#include "cpu/lanes.h"
#include "schedule/stage.h"

// `count` positions from `from`, on an axis of extent `size`.
typedef struct {
  ir_value from, count, size;
  int64_t most; // count's upper limit, or INT64_MAX
  int unit;     // unless 0, count is a positive multiple of this
} span;

span span_whole(ir_builder *b, ir_value size);
// Up to `length` positions, starting `offset` into a span at a multiple of `length`.
span span_part(ir_builder *b, span whole, ir_value offset, int64_t length);
// The same for a length that may be known only at run time.
span span_from(ir_builder *b, span whole, ir_value offset, ir_value length);

// A loop over the offsets [start, end) of a span, by `lanes`.
typedef struct {
  span along;
  ir_value start, end;
  int lanes;
  bool masked;       // its last step may overrun the end
  int64_t low, high; // unless both are 0, it keeps to these positions of the axis, short of `high`
} sweep;

typedef LIST(sweep) sweep_list;

sweep sweep_by(ir_builder *b, span along, int lanes);
// The same, with a mask unless the lanes are known to divide the span.
sweep sweep_masked(ir_builder *b, span along, int lanes);
// Covers a span with `wide` vectors, then masked ones, as narrow as `narrow` if the rest is not
// static. Each wide vector that holds a break gets a sweep of its own, so the others test nothing.
sweep_list sweep_vectors(ir_builder *b, span along, int narrow, int wide, int_list breaks);

typedef struct {
  ir_value offset; // into the span
  lane_index index;
  ir_value active; // how many lanes are; it may be more than there are
  lane_mask mask;
  ir_values carried;
  bool loops; // a sweep of one step needs no loop
} sweep_step;

// Moves the builder into the loop, and out of it, with the last values that were carried.
sweep_step sweep_open(ir_builder *b, sweep s, ir_values carried);
ir_values sweep_close(ir_builder *b, const sweep_step *step, ir_values carried);

// The position of one lane of a step. A lane that is not active stands for the last that is.
lane_index sweep_lane(ir_builder *b, const sweep_step *step, ir_value lane);

typedef LIST(sweep_step) step_list;

// Closes nested loops, given outermost first, that all carry the same values, or nothing.
ir_values sweep_close_each(ir_builder *b, step_list steps, ir_values carried);
void sweep_close_all(ir_builder *b, step_list steps);

#define NO_VALUES ((ir_values){0})

#endif
