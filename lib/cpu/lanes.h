// Positions and masks across the lanes of a vector, with enough known statically to drop most
// bounds tests and to tell a contiguous access from a gather.
#ifndef COTAN_CPU_LANES_H
#define COTAN_CPU_LANES_H

#include "ir/native.h"

// In lane l: base + stride * l + offsets[l].
typedef struct {
  ir_value base;
  int64_t stride;
  ir_value offsets; // null for none
  // What holds in every active lane.
  double low, high;
  ir_value bound; // unless null, the position is at least 0 and less than this
} lane_index;

// The lanes that are active: all of them, if both conditions are null.
typedef struct {
  int count;
  ir_value all;  // an i1
  ir_value each; // a vector of them
} lane_mask;

#define ONE_LANE ((lane_mask){1})

lane_index index_constant(ir_builder *b, int64_t value);
// Of an i64, or a vector of them, about which nothing is known.
lane_index index_unknown(ir_builder *b, ir_value value);
lane_index index_add(ir_builder *b, lane_index x, lane_index y);
lane_index index_multiply(ir_builder *b, lane_index x, lane_index y, int lanes);
bool index_is_uniform(lane_index x);
// A scalar when all lanes agree.
ir_value index_value(ir_builder *b, lane_index x, int lanes);

// Narrows a mask to the lanes where 0 <= x < size, and records that in x. Returns false, and leaves
// both unspecified, when there can be none.
bool index_confine(ir_builder *b, lane_index *x, ir_value size, lane_mask *mask);

// The first `count` lanes, which may be any number.
lane_mask mask_first(ir_builder *b, int lanes, ir_value count);
lane_mask mask_and(ir_builder *b, lane_mask x, lane_mask y);
// Both conditions in one scalar or vector; null if all lanes are active.
ir_value mask_condition(ir_builder *b, lane_mask mask);
// The same, in the form that a masked load or store needs.
ir_value mask_for_memory(ir_builder *b, lane_mask mask);

// Transposes a square of vectors.
ir_value *lanes_transpose(ir_builder *b, ir_value *rows, int lanes);

#endif
