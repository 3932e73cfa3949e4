// A stage whose inputs are contiguous along one loop and whose output is along another. It reads a
// square of vectors, transposes it in registers, and writes it.
#include "cpu/kernel.h"

static void emit_square(kernel *k, const stage *s, lane_index *loops, const sweep_step *read,
                        const sweep_step *written) {
  ir_builder *b = k->b;
  const node *n = s->node;
  int lanes = read->mask.count;
  ir_value *rows = NEW(b->arena, ir_value, lanes);
  loops[s->vector] = read->index;
  for (int i = 0; i < lanes; i++) {
    loops[s->turn] = sweep_lane(b, written, ir_i64(b, i));
    ir_value row = element_at(&(reader){k, s}, n, output_position(b->arena, n, loops), read->mask);
    rows[i] = ir_splat(b, row, lanes);
  }
  rows = lanes_transpose(b, rows, lanes);
  buffer result = kernel_buffer(k, n);
  loops[s->turn] = written->index;
  // Lanes past the end all stand for the last one, whose own row is therefore stored after theirs.
  for (int i = lanes - 1; i >= 0; i--) {
    loops[s->vector] = sweep_lane(b, read, ir_i64(b, i));
    buffer_store(b, &result, output_position(b->arena, n, loops), written->mask, rows[i]);
  }
}

// Only a store with no mask can go past the caches, so a ragged end then gets a loop of its own.
static sweep_list written_sweeps(const kernel *k, const stage *s, int lanes) {
  ir_builder *b = k->b;
  sweep_list sweeps = {0};
  sweep rest = sweep_masked(b, kernel_span(k, s, s->turn), lanes);
  if (rest.masked && !IR_NULL(kernel_buffer(k, s->node).bypasses_cache)) {
    rest.start = ir_and(b, rest.end, ir_i64(b, -lanes));
    PUSH(b->arena, sweeps, (sweep){rest.along, ir_i64(b, 0), rest.start, lanes});
  }
  PUSH(b->arena, sweeps, rest);
  return sweeps;
}

void emit_turn(kernel *k, const stage *s) {
  ir_builder *b = k->b;
  lane_index *loops = NEW(b->arena, lane_index, s->node->loop_count);
  set_point(b, s->node, node_unrolled(s->node), 0, loops);
  int lanes = stage_lanes(s, k->f->target);
  step_list outer = kernel_open_loops(k, s, ~(LOOP(s->vector) | LOOP(s->turn)), loops);
  sweep_list sweeps = written_sweeps(k, s, lanes);
  EACH (line, sweeps) {
    sweep_step written = sweep_open(b, line, NO_VALUES);
    sweep_step read =
        sweep_open(b, sweep_masked(b, kernel_span(k, s, s->vector), lanes), NO_VALUES);
    emit_square(k, s, loops, &read, &written);
    sweep_close(b, &read, NO_VALUES);
    sweep_close(b, &written, NO_VALUES);
  }
  sweep_close_all(b, outer);
}
