// Vector access to a tensor in memory: a broadcast, a plain access, a shuffle or a gather.
#ifndef COTAN_CPU_BUFFER_H
#define COTAN_CPU_BUFFER_H

#include "cpu/lanes.h"

typedef struct {
  ir_value address;
  ir_type element;
  int rank;
  const ir_value *strides; // in elements
  const ir_value *origin;  // the position that is at the address
  ir_value bypasses_cache; // an i1, or null for never
  bool is_far;             // it is likely to come from beyond the L2 cache
} buffer;

// Of one element.
ir_value buffer_address(ir_builder *b, const buffer *memory, const lane_index *at);
// Both give a scalar if all lanes read one element, and touch nothing outside the active lanes
// but the buffer's first element. A read may be shared and hoisted, as ir_read says.
ir_value buffer_read(ir_builder *b, const buffer *from, const lane_index *at, lane_mask mask);
ir_value buffer_load(ir_builder *b, const buffer *from, const lane_index *at, lane_mask mask);
// Writes a value for each step along the last axis, of which the lanes are `values.count` apart.
void buffer_store_interleaved(ir_builder *b, const buffer *to, const lane_index *at, lane_mask mask,
                              ir_values values);
// Joins each lane to its element by `combine`, or without one replaces it. Lanes that meet go in
// order.
void buffer_update(ir_builder *b, const buffer *to, const lane_index *at, lane_mask mask,
                   const char *combine, ir_value value);
// Lanes must write different elements.
void buffer_store(ir_builder *b, const buffer *to, const lane_index *at, lane_mask mask,
                  ir_value value);

#endif
