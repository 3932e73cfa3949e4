// Stages that work through a whole axis in order: running totals, and sorts.
#include "cpu/kernel.h"

// The position that is `step` steps along the axis, in the direction of travel.
static lane_index travel(const kernel *k, const node *n, lane_index step) {
  ir_builder *b = k->b;
  if (!n->reverses)
    return step;
  lane_index last =
      index_unknown(b, ir_sub(b, cpu_extent(k->f, n->domain[n->along]), ir_i64(b, 1)));
  return index_add(b, last, index_multiply(b, step, index_constant(b, -1), 1));
}

// Lane i becomes the total of lanes 0 to i, in log2(lanes) steps.
static ir_value prefix(ir_builder *b, const char *combine, ir_value x, int lanes) {
  int32_t *earlier = NEW(b->arena, int32_t, lanes), *kept = NEW(b->arena, int32_t, lanes);
  // Shifting zeros in would become an expand, which on some processors waits for the one before.
  for (int distance = 1; distance < lanes; distance *= 2) {
    for (int i = 0; i < lanes; i++) {
      earlier[i] = (i + lanes - distance) % lanes;
      kept[i] = i < distance ? i : lanes + i;
    }
    ir_value joined = ir_binary(b, combine, ir_shuffle(b, x, x, lanes, earlier), x);
    x = ir_shuffle(b, x, joined, lanes, kept);
  }
  return x;
}

// The axis runs across the lanes.
static void total_along_lanes(kernel *k, const stage *s, lane_index *at) {
  ir_builder *b = k->b;
  const node *n = s->node;
  buffer result = kernel_buffer(k, n);
  ir_value total = cpu_scalar(k->f, node_fill(n));
  int lanes = stage_lanes(s, k->f->target);
  sweep_list sweeps = sweep_vectors(b, kernel_span(k, s, n->along), lanes, lanes, (int_list){0});
  EACH (line, sweeps) {
    sweep_step step = sweep_open(b, line, IR_VALUES(total));
    at[n->along] = travel(k, n, step.index);
    ir_value x = input_element(&(reader){k, s}, n, 0, at, step.mask);
    x = prefix(b, n->combine, ir_splat(b, x, line.lanes), line.lanes);
    ir_value before = step.carried.at[0];
    buffer_store(b, &result, at, step.mask, ir_binary(b, n->combine, before, x));
    // The carried total waits for one operation, and not for the shuffles.
    ir_value after = ir_binary(b, n->combine, before, ir_lane(b, x, ir_i64(b, line.lanes - 1)));
    total = sweep_close(b, &step, IR_VALUES(after)).at[0];
  }
}

// Another loop runs across the lanes, and each row is joined to the one before.
static void total_across_lanes(kernel *k, const stage *s, lane_index *at) {
  ir_builder *b = k->b;
  const node *n = s->node;
  buffer result = kernel_buffer(k, n);
  int lanes = stage_lanes(s, k->f->target);
  sweep_step row = sweep_open(b, sweep_by(b, kernel_span(k, s, n->along), 1), NO_VALUES);
  ir_value is_first = ir_compare(b, IR_EQ, row.offset, ir_i64(b, 0));
  ir_value previous = ir_select(b, is_first, row.offset, ir_sub(b, row.offset, ir_i64(b, 1)));
  sweep_list sweeps = sweep_vectors(b, kernel_span(k, s, s->vector), lanes, lanes, (int_list){0});
  EACH (line, sweeps) {
    sweep_step step = sweep_open(b, line, NO_VALUES);
    at[s->vector] = step.index;
    at[n->along] = travel(k, n, index_unknown(b, previous));
    ir_value before = buffer_load(b, &result, at, step.mask);
    at[n->along] = travel(k, n, row.index);
    ir_value x = input_element(&(reader){k, s}, n, 0, at, step.mask);
    buffer_store(b, &result, at, step.mask,
                 ir_select(b, is_first, x, ir_binary(b, n->combine, before, x)));
    sweep_close(b, &step, NO_VALUES);
  }
  sweep_close(b, &row, NO_VALUES);
}

static void sort(kernel *k, const stage *s, lane_index *at) {
  const node *n = s->node;
  at[n->along] = index_constant(k->b, 0);
  buffer keys = kernel_buffer(k, n->inputs.at[0].source), order = kernel_buffer(k, n);
  cpu_sort_row(k->f, n, buffer_address(k->b, &keys, at), buffer_address(k->b, &order, at),
               kernel_extra(k, s));
}

void emit_rows(kernel *k, const stage *s) {
  const node *n = s->node;
  loop_set inner = LOOP(n->along) | (s->vector < 0 ? 0 : LOOP(s->vector));
  lane_index *at = NEW(k->b->arena, lane_index, n->loop_count);
  step_list outer = kernel_open_loops(k, s, ~inner, at);
  if (n->kind == NODE_SORT)
    sort(k, s, at);
  else if (s->vector == n->along)
    total_along_lanes(k, s, at);
  else
    total_across_lanes(k, s, at);
  sweep_close_all(k->b, outer);
}
