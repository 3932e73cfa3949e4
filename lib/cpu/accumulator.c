// Starting and finishing the reductions that are accumulated in memory.
#include "cpu/kernel.h"

#include <string.h>

// An f32 contraction adds up its blocks in f64 if they are many and that takes little room.
static bool has_many_blocks(const node *n) {
  bool is_long = nominal_points(n, n->reduced) > SUM_BLOCK_TERMS * BLOCK_STEPS;
  for (int d = 0; d < n->loop_count; d++)
    is_long |= n->reduced & LOOP(d) && n->domain[d].size == IR_DYNAMIC;
  return is_long && ir_bytes(n->element) < 8 &&
         nominal_elements(n) * sizeof(double) <= SHARED_ACCUMULATOR_BYTES;
}

bool has_accumulator(const stage *s) {
  if (node_is_contraction(s->node, &(contraction){0}))
    return stage_spans_tiles(s) ? stage_spans_tasks(s) : has_many_blocks(s->node);
  loop_set in_registers = node_unrolled(s->node) | (s->vector < 0 ? 0 : LOOP(s->vector));
  return s->node->reduced & ~in_registers || stage_spans_tiles(s);
}

ir_type total_type(ir_builder *b, const node *n) {
  bool is_long = strcmp(n->combine, "arith.addf") == 0 &&
                 nominal_points(n, node_combined_loops(n)) > SUM_BLOCK_TERMS;
  if (node_is_contraction(n, &(contraction){0}))
    is_long = has_many_blocks(n);
  return is_long ? ir_float_type(b, 64) : n->element;
}

typedef void visitor(kernel *k, const stage *s, const lane_index *at, lane_mask mask,
                     const void *data);

static span span_of_axis(const kernel *k, const stage *s, int axis) {
  const node *n = s->node;
  return n->kind == NODE_SCATTER ? span_whole(k->b, cpu_extent(k->f, n->shape[axis]))
                                 : kernel_span(k, s, n->loop_of_axis[axis]);
}

// Visits the stage's elements in this tile, a vector at a time.
static void visit_elements(kernel *k, const stage *s, visitor *visit, const void *data) {
  ir_builder *b = k->b;
  const node *n = s->node;
  int *axes = NEW(b->arena, int, n->rank);
  lane_index *at = NEW(b->arena, lane_index, n->rank);
  sweep_step *outer = NEW(b->arena, sweep_step, n->rank);
  node_layout(n, false, axes);
  if (!n->rank) {
    visit(k, s, at, ONE_LANE, data);
    return;
  }
  int last = n->rank - 1, lanes = stage_lanes(s, k->f->target);
  for (int i = 0; i < last; i++) {
    outer[i] = sweep_open(b, sweep_by(b, span_of_axis(k, s, axes[i]), 1), NO_VALUES);
    at[axes[i]] = outer[i].index;
  }
  sweep_list sweeps = sweep_vectors(b, span_of_axis(k, s, axes[last]), lanes, lanes, (int_list){0});
  EACH (line, sweeps) {
    sweep_step step = sweep_open(b, line, NO_VALUES);
    at[axes[last]] = step.index;
    visit(k, s, at, step.mask, data);
    sweep_close(b, &step, NO_VALUES);
  }
  for (int i = last - 1; i >= 0; i--)
    sweep_close(b, &outer[i], NO_VALUES);
}

// A scatter only adds, and an element that it never meets must keep its sign.
static ir_value identity_of(const kernel *k, const node *n) {
  if (n->kind != NODE_SCATTER)
    return cpu_scalar(k->f, node_fill(n));
  return ir_is_float(n->element) ? ir_float(k->b, n->element, -0.0) : ir_zero(k->b, n->element);
}

static void clear(kernel *k, const stage *s, const lane_index *at, lane_mask mask,
                  const void *data) {
  const buffer *totals = data;
  ir_value identity = identity_of(k, s->node);
  buffer_store(k->b, totals, at, mask, ir_resize(k->b, identity, totals->element));
}

void accumulator_clear(kernel *k, const stage *s, const buffer *totals) {
  visit_elements(k, s, clear, totals);
}

typedef struct {
  ir_value shares, spacing;
} parts;

static void finish(kernel *k, const stage *s, const lane_index *at, lane_mask mask,
                   const void *data) {
  ir_builder *b = k->b;
  const parts *p = data;
  buffer totals = accumulator_of(k, s), result = kernel_buffer(k, s->node);
  ir_value total = buffer_load(b, &totals, at, mask);
  if (!ir_is_int(p->shares, 1)) {
    sweep others = {span_whole(b, p->shares), ir_i64(b, 1), p->shares, 1};
    sweep_step share = sweep_open(b, others, (ir_values){&total, 1});
    totals.address = ir_offset_bytes(b, totals.address, ir_mul(b, share.offset, p->spacing));
    ir_value joined =
        ir_binary(b, s->node->combine, share.carried.at[0], buffer_load(b, &totals, at, mask));
    total = sweep_close(b, &share, IR_VALUES(joined)).at[0];
  }
  if (s->node->kind == NODE_SCATTER)
    total = ir_add(b, ir_resize(b, buffer_load(b, &result, at, mask), totals.element), total);
  buffer_store(b, &result, at, mask, ir_resize(b, total, result.element));
}

void accumulator_finish(kernel *k, const stage *s, ir_value shares, ir_value spacing) {
  visit_elements(k, s, finish, &(parts){shares, spacing});
}
