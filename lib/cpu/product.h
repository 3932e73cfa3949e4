// The state of a contraction's emitter, which contraction.c and pack.c share.
#ifndef COTAN_CPU_PRODUCT_H
#define COTAN_CPU_PRODUCT_H

#include "cpu/kernel.h"

typedef struct {
  kernel *k;
  const stage *stage;
  contraction roles;
  lane_index *loops;
  int lanes;
  loop_set taps; // the short reduced loops that run inside a block
  int tap_count; // their points
  bool adds;     // C holds a partial sum before the first block

  // The present block.
  span rows, depth;
  sweep panels;
  int vectors;   // in a panel
  int64_t width; // the most columns
  ir_value is_first;
  ir_value left, right;            // the packed A and B; null for one that is read where it is
  ir_value next_column, next_step; // where the next block starts

  sweep_step panel;
} product;

// The loops of one block: the taps, then k.
typedef struct {
  step_list steps;
  ir_value offset; // how many steps came before this one
  ir_values carried;
} block_step;

block_step block_open(const product *p, ir_values carried);
// Moves to one of the present panel's vectors, and returns its lanes.
lane_mask panel_select(const product *p, int vector);
// Moves to a row of the block.
void row_select(const product *p, const sweep_step *strip, int row);

// An operand at the present point of the loops, read where it is.
ir_value product_operand(const product *p, int input, lane_mask mask);
// Each sets the packed operand, if packing pays.
void pack_left(product *p);
void pack_right(product *p);
bool packs_left(const product *p);
bool right_is_large(const product *p);
// An element of A in every lane, and a vector of B.
ir_value left_element(const product *p, const block_step *step, const sweep_step *strip, int row);
ir_value right_vector(const product *p, const block_step *step, int vector);
bool fetches_right(const product *p);
// Fetches the share of the next block of B that falls to one row of the present strip and panel, so
// that packing will not wait for it.
void fetch_right(const product *p, const sweep_step *strip, int height, ir_value row);

#endif
