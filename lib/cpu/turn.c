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

void emit_turn(kernel *k, const stage *s) {
  ir_builder *b = k->b;
  lane_index *loops = NEW(b->arena, lane_index, s->node->loop_count);
  set_point(b, s->node, node_unrolled(s->node), 0, loops);
  int lanes = stage_lanes(s, k->f->target);
  step_list steps = kernel_open_loops(k, s, ~(LOOP(s->vector) | LOOP(s->turn)), loops);
  sweep_step written = sweep_open(b, sweep_masked(b, kernel_span(k, s, s->turn), lanes), NO_VALUES);
  sweep_step read = sweep_open(b, sweep_masked(b, kernel_span(k, s, s->vector), lanes), NO_VALUES);
  PUSH(b->arena, steps, written);
  PUSH(b->arena, steps, read);
  emit_square(k, s, loops, &read, &written);
  sweep_close_all(b, steps);
}
