// The loops of a nest: scalar ones outside, then a line of vectors that serves all of its stages.
#include "cpu/kernel.h"

#include <math.h>

// What one stage writes at one point of its unrolled axes.
typedef struct {
  const stage *stage;
  lane_index *loops;
  bool in_line; // it reduces along the innermost loop, in registers
} sink;

typedef struct {
  kernel *k;
  const stage *first;
  LIST(sink) sinks;
  int narrow, wide; // lanes in one register, and in one step
  int_list breaks;
  int columns; // the position of the loop that all its reductions take down columns, else -1
  int lines;   // the first position from which its reductions keep their totals in vectors
} nest;

static void set_loop(const nest *t, int position, lane_index index) {
  EACH (s, t->sinks)
    s.loops[s.stage->loops.at[position]] = index;
}

static int vector_position(const stage *s) {
  EACH (loop, s->loops)
    if (loop == s->vector)
      return loop_at;
  return -1;
}

static void write_sink(kernel *k, sink s, const lane_index *at, lane_mask mask, ir_value value) {
  ir_builder *b = k->b;
  const node *n = s.stage->node;
  bool accumulates = has_accumulator(s.stage);
  buffer to = accumulates ? accumulator_of(k, s.stage) : kernel_buffer(k, n);
  value = ir_resize(b, value, to.element);
  if (s.in_line && !accumulates && ir_is_zero(node_fill(n)))
    value = ir_add(b, value, cpu_scalar(k->f, node_fill(n)));
  if (n->kind == NODE_SCATTER)
    buffer_update(b, &to, at, mask, n->combine, value);
  else if (accumulates)
    buffer_store(b, &to, at, mask, ir_binary(b, n->combine, buffer_load(b, &to, at, mask), value));
  else
    buffer_store(b, &to, at, mask, value);
}

// For a scatter that drops the updates that fall outside it.
static void write_inside(kernel *k, sink s, lane_index *at, lane_mask mask, ir_value value) {
  const node *n = s.stage->node;
  for (int axis = 0; axis < n->rank; axis++)
    if (!index_confine(k->b, &at[axis], cpu_extent(k->f, n->shape[axis]), &mask))
      return;
  if (!IR_NULL(mask.all))
    ir_if(k->b, mask.all);
  write_sink(k, s, at, (lane_mask){mask.count, .each = mask.each}, value);
  if (!IR_NULL(mask.all))
    ir_end(k->b, NO_VALUES);
}

// Fetches the lines that this step will cover in the next tile.
static void prefetch(const nest *t, int lanes) {
  ir_builder *b = t->k->b;
  const stage *s = t->first;
  if (t->k->ahead.nest != s->nest || vector_position(s) != s->loops.count - 1)
    return;
  EACH (source, t->k->ahead.sources) {
    lane_index *at = NEW(b->arena, lane_index, source->rank);
    EACH (loop, s->loops) {
      int_list tile = stage_tile(s, ONE_INNER_TILE);
      int64_t ahead = loop_at == tile.count - 1 ? tile.at[loop_at] : 0;
      at[loop_at] = index_unknown(b, ir_add(b, t->sinks.at[0].loops[loop].base, ir_i64(b, ahead)));
    }
    buffer memory = kernel_buffer(t->k, source);
    ir_value address = buffer_address(b, &memory, at);
    for (int byte = 0; byte < lanes * ir_bytes(source->element); byte += CACHE_LINE_BYTES)
      ir_prefetch(b, ir_offset_bytes(b, address, ir_i64(b, byte)));
  }
}

// How many of a stage's sinks fill one stretch of memory between them: all, if it is row-major and
// only unrolled axes follow the vector's. Otherwise 1.
static int interleaved_sinks(const stage *s) {
  const node *n = s->node;
  if (!node_is_pointwise(n) || !node_is_pinned(n))
    return 1;
  loop_set trailing = 0;
  int axis = n->rank - 1;
  for (; node_unrolled(n) & LOOP(n->loop_of_axis[axis]); axis--)
    trailing |= LOOP(n->loop_of_axis[axis]);
  return n->loop_of_axis[axis] == s->vector ? (int)nominal_points(n, trailing) : 1;
}

// Emits one step of the innermost loop, and returns the next totals of the sinks in line. All reads
// come before all writes, as a stage may be updating its input in place.
static ir_values emit_step(const nest *t, lane_mask mask, ir_values totals) {
  ir_builder *b = t->k->b;
  reader r = {t->k, t->first};
  ir_value *values = NEW(b->arena, ir_value, t->sinks.count);
  lane_index **positions = NEW(b->arena, lane_index *, t->sinks.count);
  LIST(ir_value) next = {0};
  EACH (s, t->sinks) {
    const node *n = s.stage->node;
    b->location = mlirOperationGetLocation(n->op);
    if (s.in_line) {
      ir_value total = totals.at[next.count], joined = reduce_unrolled(&r, n, s.loops, mask, total);
      PUSH(b->arena, next, IR_NULL(mask.each) ? joined : ir_select(b, mask.each, joined, total));
    } else if (n->kind == NODE_SCATTER) {
      positions[s_at] = input_position(&r, n, 0, s.loops, mask);
      values[s_at] = input_element(&r, n, 1, s.loops, mask);
    } else {
      positions[s_at] = output_position(b->arena, n, s.loops);
      values[s_at] = node_is_pointwise(n) ? element_at(&r, n, positions[s_at], mask)
                                          : reduce_unrolled(&r, n, s.loops, mask, IR_NONE);
    }
  }
  for (int i = 0, run; i < t->sinks.count; i += run) {
    sink s = t->sinks.at[i];
    run = mask.count > 1 ? interleaved_sinks(s.stage) : 1;
    if (run > 1) {
      buffer to = kernel_buffer(t->k, s.stage->node);
      buffer_store_interleaved(b, &to, positions[i], mask, (ir_values){values + i, run});
    } else if (ir_has(s.stage->node->op, "drops")) {
      write_inside(t->k, s, positions[i], mask, values[i]);
    } else if (!s.in_line) {
      write_sink(t->k, s, positions[i], mask, values[i]);
    }
  }
  return (ir_values){next.at, next.count};
}

// Joins the halves of a vector until at most `lanes` are left.
static ir_value fold(ir_builder *b, const char *combine, ir_value x, int lanes) {
  for (int half = ir_lanes(ir_type_of(x)) / 2; half >= lanes; half /= 2) {
    int32_t *picks = NEW(b->arena, int32_t, 2 * half);
    for (int i = 0; i < 2 * half; i++)
      picks[i] = i;
    x = ir_binary(b, combine, ir_shuffle(b, x, x, half, picks),
                  ir_shuffle(b, x, x, half, picks + half));
  }
  return x;
}

// A value for each sink in line: its reduction's identity, in these lanes or as a wide scalar.
static ir_values identities(const nest *t, int lanes, bool widened) {
  ir_builder *b = t->k->b;
  LIST(ir_value) values = {0};
  EACH (s, t->sinks)
    if (s.in_line) {
      const node *n = s.stage->node;
      // A sum's lanes start from -0. LLVM blends with +0 by vexpand, which Zen runs in sequence.
      ir_value identity = ir_is_zero(node_fill(n)) ? ir_float(b, n->element, -0.0)
                                                   : cpu_scalar(t->k->f, node_fill(n));
      PUSH(b->arena, values,
           widened ? ir_resize(b, identity, total_type(b, n)) : ir_splat(b, identity, lanes));
    }
  return (ir_values){values.at, values.count};
}

// Folds each of `more` to at most `lanes`, and joins it to its total, if there are totals yet.
static ir_values join_totals(const nest *t, ir_values totals, ir_values more, int lanes) {
  ir_builder *b = t->k->b;
  LIST(ir_value) joined = {0};
  EACH (s, t->sinks) {
    if (!s.in_line)
      continue;
    const char *combine = s.stage->node->combine;
    ir_value x = fold(b, combine, more.at[joined.count], lanes);
    if (totals.count) {
      ir_value total = fold(b, combine, totals.at[joined.count], ir_lanes(ir_type_of(x)));
      x = ir_binary(b, combine, total, ir_resize(b, x, ir_element(ir_type_of(total))));
    }
    PUSH(b->arena, joined, x);
  }
  return (ir_values){joined.at, joined.count};
}

// Returns the total of each sink in line, still across lanes.
static ir_values emit_vectors(const nest *t, span along) {
  ir_builder *b = t->k->b;
  ir_values totals = NO_VALUES;
  sweep_list sweeps = sweep_vectors(b, along, t->narrow, t->wide, t->breaks);
  EACH (line, sweeps) {
    ir_values more = identities(t, line.lanes, false);
    step_list steps = {0};
    lane_mask mask = ONE_LANE;
    for (int i = t->lines; i <= vector_position(t->first); i++) {
      span rows = kernel_span(t->k, t->first, (int)t->first->loops.at[i]);
      sweep_step step =
          sweep_open(b, i < vector_position(t->first) ? sweep_by(b, rows, 1) : line, more);
      set_loop(t, i, step.index);
      more = step.carried;
      mask = step.mask;
      PUSH(b->arena, steps, step);
    }
    prefetch(t, line.lanes);
    more = sweep_close_each(b, steps, emit_step(t, mask, more));
    totals = join_totals(t, totals, more, t->narrow);
  }
  return totals.count ? totals : identities(t, 1, false);
}

static bool has_long_sum(const nest *t) {
  EACH (s, t->sinks)
    if (s.in_line && !IR_SAME(total_type(t->k->b, s.stage->node), s.stage->node->element))
      return true;
  return false;
}

static void write_totals(const nest *t, lane_mask mask, ir_values totals) {
  int written = 0;
  EACH (s, t->sinks)
    if (s.in_line)
      write_sink(t->k, s, output_position(t->k->b->arena, s.stage->node, s.loops), mask,
                 totals.at[written++]);
}

static void emit_line(const nest *t) {
  ir_builder *b = t->k->b;
  span along = kernel_span(t->k, t->first, t->first->vector);
  int block = SUM_BLOCK_TERMS * t->wide;
  ir_values totals;
  if (has_long_sum(t) && along.most > block) {
    sweep_step step = sweep_open(b, sweep_by(b, along, block), identities(t, 1, true));
    ir_values more = emit_vectors(t, span_part(b, along, step.offset, block));
    totals = sweep_close(b, &step, join_totals(t, step.carried, more, 1));
  } else {
    totals = join_totals(t, NO_VALUES, emit_vectors(t, along), 1);
  }
  write_totals(t, ONE_LANE, totals);
}

// Every reduction is along the same outer loop, so a block of it goes inside the vector loop, and
// the accumulators in memory are visited once for each block.
static void emit_columns(const nest *t, int position) {
  ir_builder *b = t->k->b;
  span rows = kernel_span(t->k, t->first, (int)t->first->loops.at[position]);
  sweep_step block = sweep_open(b, sweep_by(b, rows, COLUMN_ROWS), NO_VALUES);
  rows = span_part(b, rows, block.offset, COLUMN_ROWS);
  sweep_list sweeps = sweep_vectors(b, kernel_span(t->k, t->first, t->first->vector), t->narrow,
                                    t->wide, t->breaks);
  EACH (line, sweeps) {
    sweep_step step = sweep_open(b, line, NO_VALUES);
    set_loop(t, vector_position(t->first), step.index);
    sweep_step row = sweep_open(b, sweep_by(b, rows, 1), identities(t, line.lanes, false));
    set_loop(t, position, row.index);
    prefetch(t, line.lanes);
    ir_values totals = sweep_close(b, &row, emit_step(t, step.mask, row.carried));
    write_totals(t, step.mask, totals);
    sweep_close(b, &step, NO_VALUES);
  }
  sweep_close(b, &block, NO_VALUES);
}

static void emit_loops(const nest *t) {
  const stage *s = t->first;
  lane_index *loops = NEW(t->k->b->arena, lane_index, s->node->loop_count);
  loop_set inner = s->vector < 0 ? 0 : LOOP(s->vector);
  if (t->columns >= 0)
    inner |= LOOP(s->loops.at[t->columns]);
  for (int i = t->lines; i < vector_position(s); i++)
    inner |= LOOP(s->loops.at[i]);
  step_list outer = kernel_open_loops(t->k, s, ~inner, loops);
  EACH (loop, s->loops)
    set_loop(t, loop_at, loops[loop]);
  if (s->vector < 0)
    emit_step(t, ONE_LANE, NO_VALUES);
  else if (t->columns >= 0)
    emit_columns(t, t->columns);
  else
    emit_line(t);
  sweep_close_all(t->k->b, outer);
}

static void add_sinks(nest *t, const stage *s) {
  ir_builder *b = t->k->b;
  const node *n = s->node;
  loop_set axes = node_unrolled(n) & ~n->reduced;
  int64_t inner = t->columns >= 0 ? s->loops.at[t->columns] : s->vector;
  for (int point = 0; point < (int)nominal_points(n, axes); point++) {
    lane_index *loops = NEW(b->arena, lane_index, n->loop_count);
    set_point(b, n, axes, point, loops);
    PUSH(b->arena, t->sinks, (sink){s, loops, inner >= 0 && n->reduced & LOOP(inner)});
  }
}

// Short lines that are reduced together share one fold across the lanes.
static int first_joined_line(const nest *t) {
  const stage *s = t->first;
  int first = vector_position(s);
  if (first < 1 || t->columns >= 0)
    return first;
  double terms = ceil((double)kernel_span(t->k, s, s->vector).most / t->wide);
  for (; first > 0; first--) {
    terms *= (double)kernel_span(t->k, s, (int)s->loops.at[first - 1]).most;
    bool joins = false;
    EACH (other, t->sinks) {
      if (other.in_line && !(other.stage->node->reduced & LOOP(other.stage->loops.at[first - 1])))
        return first;
      joins |= other.in_line;
    }
    if (!joins || terms > 2 * SUM_BLOCK_TERMS)
      break;
  }
  return first;
}

void emit_nest(kernel *k, stage_list stages) {
  const target *cpu = k->f->target;
  nest t = {k, stages.at[0], .narrow = cpu->vector_bytes};
  t.columns = nest_column_loop(stages);
  int cost = 0, registers = MAX_VECTOR_REGISTERS;
  EACH (s, stages) {
    add_sinks(&t, s);
    cost += s->cost;
    // Interleaved axes are shuffled a whole step at a time, which must fit in the registers.
    while (registers > 1 &&
           registers * nominal_points(s->node, node_unrolled(s->node)) > 2 * MAX_VECTOR_REGISTERS)
      registers /= 2;
    t.narrow = stage_lanes(s, cpu) < t.narrow ? stage_lanes(s, cpu) : t.narrow;
    EACH (point, s->breaks)
      PUSH(k->b->arena, t.breaks, point);
  }
  while (registers > 1 && registers * cost > VECTOR_BODY_COST * cpu->registers)
    registers /= 2;
  t.wide = t.narrow * registers;
  t.lines = first_joined_line(&t);

  EACH (s, stages)
    if (has_accumulator(s) && !stage_spans_tiles(s)) {
      buffer totals = accumulator_of(k, s);
      accumulator_clear(k, s, &totals);
    }
  emit_loops(&t);
  EACH (s, stages)
    if (has_accumulator(s) && !stage_spans_tiles(s))
      accumulator_finish(k, s, ir_i64(k->b, 1), IR_NONE);
}
