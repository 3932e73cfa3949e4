// C[m, n] += A[m, k] * B[k, n], a block of registers at a time.
//
//   for each few hundred steps of k
//     for each few panels of columns: this block of B stays in the L2 cache
//       for each strip of a few rows, whose part of A stays in the L1 cache
//         for each panel, a few vectors wide: keep C in registers, and broadcast A along k
//
// Short reduced loops besides k, such as a filter's taps, run inside a block.
#include "cpu/product.h"

static lane_index shifted(ir_builder *b, lane_index x, int by, int stride) {
  return (lane_index){ir_add(b, x.base, ir_i64(b, by)), stride, IR_NONE, x.low, x.high, x.bound};
}

lane_mask panel_select(const product *p, int vector) {
  ir_builder *b = p->k->b;
  int offset = vector * p->lanes;
  p->loops[p->roles.n] = shifted(b, p->panel.index, offset, 1);
  return mask_first(b, p->lanes, ir_sub(b, p->panel.active, ir_i64(b, offset)));
}

void row_select(const product *p, const sweep_step *strip, int row) {
  p->loops[p->roles.m] = shifted(p->k->b, strip->index, row, 0);
}

static void open_step(const product *p, block_step *at, int loop, span along) {
  ir_builder *b = p->k->b;
  sweep_step step = sweep_open(b, sweep_by(b, along, 1), at->carried);
  p->loops[loop] = step.index;
  PUSH(b->arena, at->steps, step);
  at->offset = ir_add(b, ir_mul(b, at->offset, along.count), step.offset);
  at->carried = step.carried;
}

block_step block_open(const product *p, ir_values carried) {
  block_step at = {.offset = ir_i64(p->k->b, 0), .carried = carried};
  EACH (loop, p->stage->loops)
    if (p->taps & LOOP(loop))
      open_step(p, &at, (int)loop, kernel_span(p->k, p->stage, (int)loop));
  open_step(p, &at, p->roles.k, p->depth);
  return at;
}

static buffer sums_of(const product *p) {
  return has_accumulator(p->stage) ? accumulator_of(p->k, p->stage)
                                   : kernel_buffer(p->k, p->stage->node);
}

static bool sums_are_far(const product *p) {
  const node *n = p->stage->node;
  return nominal_points(n, LOOP(p->roles.m) | LOOP(p->roles.n)) * ir_bytes(n->element) >
             CACHED_BYTES &&
         p->rows.most > UNPACKED_ROWS;
}

static void fetch_sums(const product *p, const sweep_step *strip, ir_value row) {
  ir_builder *b = p->k->b;
  buffer sums = sums_of(p);
  p->loops[p->roles.m] = index_unknown(b, ir_add(b, strip->index.base, row));
  for (int v = 0; v < p->vectors; v++) {
    panel_select(p, v);
    ir_prefetch(b, buffer_address(b, &sums, output_position(b->arena, p->stage->node, p->loops)));
  }
}

// The micro-kernel's loops. Prefetches in a burst are lost, so if there are any, k is cut into a
// part for each row, which fetches that row of C and a little of the next block of B.
static block_step open_kernel(const product *p, const sweep_step *strip, int rows, ir_values sums) {
  ir_builder *b = p->k->b;
  if (p->tap_count > 1 || p->depth.most < (int64_t)rows * MIN_FETCH_STEPS ||
      (!sums_are_far(p) && !fetches_right(p))) {
    for (int row = 0; sums_are_far(p) && row < rows; row++)
      fetch_sums(p, strip, ir_i64(b, row));
    return block_open(p, sums);
  }
  block_step at = {0};
  sweep_step part = sweep_open(b, sweep_by(b, span_whole(b, ir_i64(b, rows)), 1), sums);
  PUSH(b->arena, at.steps, part);
  if (sums_are_far(p))
    fetch_sums(p, strip, part.offset);
  if (fetches_right(p))
    fetch_right(p, strip, rows, part.offset);
  ir_value length = ir_div_up(b, p->depth.count, ir_i64(b, rows));
  ir_value start = ir_mul(b, part.offset, length);
  sweep steps = {p->depth, start, ir_min(b, ir_add(b, start, length), p->depth.count), 1};
  sweep_step step = sweep_open(b, steps, part.carried);
  PUSH(b->arena, at.steps, step);
  p->loops[p->roles.k] = step.index;
  return (block_step){at.steps, step.offset, step.carried};
}

static ir_value multiply_add(const product *p, ir_value x, ir_value y, ir_value total) {
  ir_builder *b = p->k->b;
  return p->k->f->target->math.fma ? ir_fma(b, x, y, total) : ir_add(b, ir_mul(b, x, y), total);
}

static ir_values zero_sums(const product *p, int count) {
  ir_builder *b = p->k->b;
  ir_value *zeros = NEW(b->arena, ir_value, count);
  for (int i = 0; i < count; i++)
    zeros[i] = ir_zero(b, ir_vector_type(p->stage->node->element, p->lanes));
  return (ir_values){zeros, count};
}

// The micro-kernel: returns the block's sums for a strip and a panel, a row's vectors together.
static ir_values sum_block(const product *p, const sweep_step *strip, int rows) {
  ir_builder *b = p->k->b;
  int count = rows * p->vectors;
  ir_value *sums = NEW(b->arena, ir_value, count), *right = NEW(b->arena, ir_value, p->vectors);
  block_step step = open_kernel(p, strip, rows, zero_sums(p, count));
  for (int v = 0; v < p->vectors; v++)
    right[v] = right_vector(p, &step, v);
  for (int row = 0, i = 0; row < rows; row++) {
    ir_value left = left_element(p, &step, strip, row);
    for (int v = 0; v < p->vectors; v++, i++)
      sums[i] = multiply_add(p, left, right[v], step.carried.at[i]);
  }
  return sweep_close_each(b, step.steps, (ir_values){sums, count});
}

// Columns that fill only half a vector take two steps of k at once, in even and odd lanes.
static bool takes_pairs(const product *p) {
  span depth = kernel_span(p->k, p->stage, p->roles.k);
  int64_t steps;
  return kernel_span(p->k, p->stage, p->roles.n).most <= p->lanes / 2 && p->tap_count == 1 &&
         ir_known(depth.count, &steps) && steps % 2 == 0 && IR_NULL(p->left) &&
         stage_reads_along(p->stage, p->roles.a, p->roles.k);
}

static ir_values sum_pairs(const product *p, const sweep_step *strip, int rows) {
  ir_builder *b = p->k->b;
  int lanes = p->lanes;
  int32_t *woven = NEW(b->arena, int32_t, lanes), *pairs = NEW(b->arena, int32_t, lanes);
  int32_t *even = NEW(b->arena, int32_t, lanes), *odd = NEW(b->arena, int32_t, lanes);
  for (int l = 0; l < lanes; l++) {
    woven[l] = l / 2 + l % 2 * lanes;
    pairs[l] = l % 2;
    even[l] = 2 * l % lanes;
    odd[l] = even[l] + 1;
  }
  ir_value *sums = NEW(b->arena, ir_value, rows), right[2];
  sweep_step step = sweep_open(b, sweep_by(b, p->depth, 2), zero_sums(p, rows));
  for (int i = 0; i < 2; i++) {
    p->loops[p->roles.k] = shifted(b, step.index, i, 0);
    right[i] = right_vector(p, &(block_step){.offset = ir_add(b, step.offset, ir_i64(b, i))}, 0);
  }
  ir_value both = ir_shuffle(b, right[0], right[1], lanes, woven);
  p->loops[p->roles.k] = step.index;
  for (int row = 0; row < rows; row++) {
    row_select(p, strip, row);
    ir_value left = product_operand(p, p->roles.a, step.mask);
    sums[row] =
        multiply_add(p, ir_shuffle(b, left, left, lanes, pairs), both, step.carried.at[row]);
  }
  ir_values totals = sweep_close(b, &step, (ir_values){sums, rows});
  EACH (x, totals)
    sums[x_at] = ir_add(b, ir_shuffle(b, x, x, lanes, even), ir_shuffle(b, x, x, lanes, odd));
  return (ir_values){sums, rows};
}

// Moves to one of the micro-kernel's sums, and returns its place in C.
static lane_index *select_sum(const product *p, const sweep_step *strip, int sum, lane_mask *mask) {
  row_select(p, strip, sum / p->vectors);
  *mask = panel_select(p, sum % p->vectors);
  return output_position(p->k->b->arena, p->stage->node, p->loops);
}

static void emit_strips(product *p, sweep rows) {
  ir_builder *b = p->k->b;
  sweep_step strip = sweep_open(b, rows, NO_VALUES);
  p->panel = sweep_open(b, p->panels, NO_VALUES);
  buffer result = sums_of(p);
  lane_mask mask;
  ir_values sums = (takes_pairs(p) ? sum_pairs : sum_block)(p, &strip, rows.lanes);
  EACH (sum, sums) {
    lane_index *at = select_sum(p, &strip, sum_at, &mask);
    ir_value more = ir_resize(b, sum, result.element);
    ir_value total = ir_add(b, more, buffer_load(b, &result, at, mask));
    buffer_store(b, &result, at, mask, ir_select(b, p->is_first, more, total));
  }
  sweep_close(b, &p->panel, NO_VALUES);
  sweep_close(b, &strip, NO_VALUES);
}

// The length of equal parts that cover a whole: a multiple of `unit`, and at most `most`.
static int even_length(int64_t whole, int64_t most, int unit) {
  int64_t units = most / unit, needed = whole / unit + (whole % unit != 0);
  if (whole < INT64_MAX && needed) {
    int64_t parts = (needed + units - 1) / units;
    units = (needed + parts - 1) / parts;
  }
  return (int)units * unit;
}

static void emit_block(product *p) {
  ir_builder *b = p->k->b;
  pack_right(p);
  // Besides the sums, a register holds each vector of B, one an element of A, and one is spare.
  int height = (p->k->f->target->registers - p->vectors - 2) / p->vectors;
  height = even_length(p->rows.most, height < MAX_KERNEL_ROWS ? height : MAX_KERNEL_ROWS, 1);
  // What is left over makes one strip if it is known, and else goes by twos, then alone.
  ir_value start = ir_i64(b, 0), rest = p->rows.count;
  for (int64_t rows = height; rows;) {
    ir_value taken = ir_mul(b, ir_div(b, rest, ir_i64(b, rows)), ir_i64(b, rows));
    if (!ir_is_int(taken, 0))
      emit_strips(p, (sweep){p->rows, start, ir_add(b, start, taken), (int)rows});
    start = ir_add(b, start, taken);
    rest = ir_sub(b, rest, taken);
    if (!ir_known(rest, &rows))
      rows = rows > 2 ? 2 : rows - 1;
  }
}

// Covers a run of panels of one width, for the present steps of k.
static void emit_blocks(product *p, sweep panels, int length) {
  ir_builder *b = p->k->b;
  ir_value count = ir_sub(b, panels.end, panels.start);
  int64_t columns = panels.masked ? panels.lanes : panels.along.most;
  ir_known(count, &columns);
  p->vectors = (int)((columns < panels.lanes ? columns : panels.lanes) + p->lanes - 1) / p->lanes;
  int64_t most = BLOCK_BYTES / ir_bytes(p->stage->node->element) / length / p->tap_count;
  p->width =
      even_length(columns, most < MAX_BLOCK_COLUMNS ? most : MAX_BLOCK_COLUMNS, panels.lanes);

  span run = {ir_i64(b, 0), count, count, columns};
  sweep_step block = sweep_open(b, sweep_by(b, run, (int)p->width), NO_VALUES);
  p->panels = panels;
  p->panels.start = ir_add(b, panels.start, block.offset);
  p->panels.end = ir_add(b, p->panels.start, span_part(b, run, block.offset, p->width).count);
  ir_value stays = ir_compare(b, IR_LT, p->panels.end, panels.end);
  p->next_column = ir_add(b, panels.along.from, ir_select(b, stays, p->panels.end, panels.start));
  p->next_step = ir_add(b, p->depth.from, ir_select(b, stays, ir_i64(b, 0), p->depth.count));
  emit_block(p);
  sweep_close(b, &block, NO_VALUES);
}

static void emit_depth(product *p) {
  ir_builder *b = p->k->b;
  span depth = kernel_span(p->k, p->stage, p->roles.k);
  // B is transposed by whole squares. Few rows give no time to wait for many streams of it.
  bool streams = p->stage->vector != p->roles.k && p->rows.most <= UNPACKED_ROWS &&
                 p->tap_count == 1 && depth.most > BLOCK_STEPS && right_is_large(p);
  int length = p->tap_count > 1
                   ? even_length(depth.most, 2 * BLOCK_STEPS / p->tap_count, 1)
                   : even_length(depth.most, streams ? STREAMED_STEPS : BLOCK_STEPS, p->lanes);
  // An empty sum still takes one step, to store its zeros.
  sweep blocks = {depth, ir_i64(b, 0), ir_max(b, depth.count, ir_i64(b, 1)), length};
  sweep_step block = sweep_open(b, blocks, NO_VALUES);
  p->depth = span_part(b, depth, block.offset, length);
  p->is_first =
      p->adds ? ir_int(b, ir_int_type(b, 1), 0) : ir_compare(b, IR_EQ, block.offset, ir_i64(b, 0));
  pack_left(p);
  sweep_list runs = sweep_vectors(b, kernel_span(p->k, p->stage, p->roles.n), p->lanes,
                                  p->lanes * p->k->f->target->registers / 8, (int_list){0});
  EACH (panels, runs)
    emit_blocks(p, panels, length);
  sweep_close(b, &block, NO_VALUES);
}

// A packed A has room for only so many rows.
static void emit_rows_in_parts(product *p) {
  ir_builder *b = p->k->b;
  span rows = p->rows;
  int length = even_length(rows.most, CONTRACTION_TILE_ROWS, 1);
  sweep_step part = sweep_open(b, sweep_by(b, rows, length), NO_VALUES);
  p->rows = span_part(b, rows, part.offset, length);
  emit_depth(p);
  sweep_close(b, &part, NO_VALUES);
}

static void choose_taps(product *p) {
  const node *n = p->stage->node;
  p->tap_count = 1;
  for (int d = n->loop_count - 1; d >= 0 && p->stage->vector != p->roles.k; d--) {
    int64_t size = n->domain[d].size;
    if (n->reduced & LOOP(d) && d != p->roles.k && size > 1 &&
        size <= MAX_KERNEL_TAPS / p->tap_count) {
      p->taps |= LOOP(d);
      p->tap_count *= (int)size;
    }
  }
}

void emit_contraction(kernel *k, const stage *s, contraction roles) {
  const node *n = s->node;
  product p = {k,
               s,
               roles,
               NEW(k->b->arena, lane_index, n->loop_count),
               stage_lanes(s, k->f->target),
               .rows = kernel_span(k, s, roles.m)};
  set_point(k->b, n, node_unrolled(n), 0, p.loops);
  choose_taps(&p);
  loop_set inside = LOOP(roles.m) | LOOP(roles.n) | LOOP(roles.k) | p.taps;
  p.adds = n->reduced & ~node_unrolled(n) & ~inside || stage_spans_tiles(s);
  if (p.adds && !stage_spans_tiles(s)) {
    buffer result = sums_of(&p);
    accumulator_clear(k, s, &result);
  }
  step_list outer = kernel_open_loops(k, s, ~inside, p.loops);
  (packs_left(&p) ? emit_rows_in_parts : emit_depth)(&p);
  sweep_close_all(k->b, outer);
  if (has_accumulator(s) && !stage_spans_tiles(s)) {
    ir_fence(k->b);
    accumulator_finish(k, s, ir_i64(k->b, 1), IR_NONE);
  }
}
