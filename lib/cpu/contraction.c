// C[m, n] += A[m, k] * B[k, n], a block of registers at a time.
//
//   for each slab of k, so that the tile's part of A stays in the L2 cache
//     for each panel of columns, a few vectors wide
//       for each block of k: pack that part of B, so that it is contiguous and in the L1 cache
//         for each strip of a few rows: keep its part of C in registers, and broadcast A along k
//
// Short reduced loops besides k, such as a filter's taps, run inside both the packing and the rows.
// Operands are read as any element is, so their views, transposes above all, cost no pass.
#include "cpu/kernel.h"

typedef struct {
  kernel *k;
  const stage *stage;
  contraction roles;
  lane_index *loops;
  int lanes;
  loop_set taps;
  int tap_count; // their points
  bool adds;     // C holds a partial sum before the first block

  // The present panel and block.
  sweep_step columns;
  int vectors;
  span depth;
  ir_value is_first, packed;
  ir_value next_column, next_step; // where the next block of B starts
} product;

static lane_index shifted(ir_builder *b, lane_index x, ir_value by, int stride) {
  return (lane_index){ir_add(b, x.base, by), stride, IR_NONE, x.low, x.high, x.bound};
}

// Moves to one of the panel's vectors, and returns its lanes.
static lane_mask select_vector(const product *p, int vector) {
  ir_builder *b = p->k->b;
  ir_value offset = ir_i64(b, (int64_t)vector * p->lanes);
  p->loops[p->roles.n] = shifted(b, p->columns.index, offset, 1);
  return mask_first(b, p->lanes, ir_sub(b, p->columns.active, offset));
}

static ir_value operand(const product *p, int input, lane_mask mask) {
  reader r = {p->k, p->stage};
  ir_value value = input_element(&r, p->stage->node, input, p->loops, mask);
  return ir_splat(p->k->b, value, mask.count);
}

// The address in the panel of a step along k, and a column.
static ir_value in_panel(const product *p, ir_value step, ir_value column) {
  ir_builder *b = p->k->b;
  ir_type element = p->stage->node->element;
  ir_value row = ir_mul(b, step, ir_i64(b, (int64_t)p->vectors * p->lanes));
  return ir_offset(b, ir_offset(b, p->packed, element, row), element, column);
}

// The loops of one block: the taps, then k.
typedef struct {
  step_list steps;
  ir_value offset; // how many steps came before this one
  ir_values carried;
} block_step;

static void open_step(const product *p, block_step *at, int loop, span along) {
  ir_builder *b = p->k->b;
  sweep_step step = sweep_open(b, sweep_by(b, along, 1), at->carried);
  p->loops[loop] = step.index;
  PUSH(b->arena, at->steps, step);
  at->offset = ir_add(b, ir_mul(b, at->offset, along.count), step.offset);
  at->carried = step.carried;
}

static block_step open_block(const product *p, ir_values carried) {
  block_step at = {.offset = ir_i64(p->k->b, 0), .carried = carried};
  EACH (loop, p->stage->loops)
    if (p->taps & LOOP(loop))
      open_step(p, &at, (int)loop, kernel_span(p->k, p->stage, (int)loop));
  open_step(p, &at, p->roles.k, p->depth);
  return at;
}

static ir_values close_block(const product *p, const block_step *at, ir_values carried) {
  for (int i = at->steps.count - 1; i >= 0; i--)
    carried = sweep_close(p->k->b, &at->steps.at[i], carried);
  return carried;
}

static void pack_along_n(const product *p) {
  ir_builder *b = p->k->b;
  block_step step = open_block(p, NO_VALUES);
  for (int v = 0; v < p->vectors; v++)
    ir_store(b, operand(p, p->roles.b, select_vector(p, v)),
             in_panel(p, step.offset, ir_i64(b, (int64_t)v * p->lanes)), IR_NONE);
  close_block(p, &step, NO_VALUES);
}

static void pack_along_k(const product *p) {
  ir_builder *b = p->k->b;
  span width = span_whole(b, ir_i64(b, (int64_t)p->vectors * p->lanes));
  sweep_step square = sweep_open(b, sweep_by(b, width, p->lanes), NO_VALUES);
  sweep_step step = sweep_open(b, sweep_masked(b, p->depth, p->lanes), NO_VALUES);
  p->loops[p->roles.k] = step.index;

  ir_value *rows = NEW(b->arena, ir_value, p->lanes);
  for (int i = 0; i < p->lanes; i++) {
    p->loops[p->roles.n] = sweep_lane(b, &p->columns, ir_add(b, square.offset, ir_i64(b, i)));
    rows[i] = operand(p, p->roles.b, step.mask);
  }
  rows = lanes_transpose(b, rows, p->lanes);
  for (int i = 0; i < p->lanes; i++)
    ir_store(b, rows[i], in_panel(p, ir_add(b, step.offset, ir_i64(b, i)), square.offset), IR_NONE);
  sweep_close(b, &step, NO_VALUES);
  sweep_close(b, &square, NO_VALUES);
}

static ir_value multiply_add(const product *p, ir_value x, ir_value y, ir_value total) {
  ir_builder *b = p->k->b;
  return p->k->f->target->math.fma ? ir_fma(b, x, y, total) : ir_add(b, ir_mul(b, x, y), total);
}

// The micro-kernel: returns the block's sums for these rows, a row's vectors together.
static ir_values sum_block(const product *p, lane_index first_row, int rows) {
  ir_builder *b = p->k->b;
  ir_type type = ir_vector_type(p->stage->node->element, p->lanes);
  int count = rows * p->vectors;
  ir_value *sums = NEW(b->arena, ir_value, count), *right = NEW(b->arena, ir_value, p->vectors);
  ir_value *zeros = NEW(b->arena, ir_value, count);
  for (int i = 0; i < count; i++)
    zeros[i] = ir_zero(b, type);
  block_step step = open_block(p, (ir_values){zeros, count});
  for (int v = 0; v < p->vectors; v++)
    right[v] =
        IR_NULL(p->packed)
            ? operand(p, p->roles.b, select_vector(p, v))
            : ir_load(b, type, in_panel(p, step.offset, ir_i64(b, (int64_t)v * p->lanes)), IR_NONE);
  for (int row = 0, i = 0; row < rows; row++) {
    p->loops[p->roles.m] = shifted(b, first_row, ir_i64(b, row), 0);
    ir_value left = operand(p, p->roles.a, ONE_LANE);
    for (int v = 0; v < p->vectors; v++, i++)
      sums[i] = multiply_add(p, left, right[v], step.carried.at[i]);
  }
  return close_block(p, &step, (ir_values){sums, count});
}

// Each strip fetches its share of the next block of B, so that packing it will not wait for memory.
static void fetch_next_block(const product *p, ir_value strip, int64_t strips) {
  ir_builder *b = p->k->b;
  bool along_k = p->stage->vector == p->roles.k;
  int64_t width = (int64_t)p->vectors * p->lanes, length = p->depth.most;
  int64_t share = ((along_k ? width : length) + strips - 1) / strips;
  sweep_step step = sweep_open(b, sweep_by(b, span_whole(b, ir_i64(b, share)), 1), NO_VALUES);
  ir_value across = ir_add(b, ir_mul(b, strip, ir_i64(b, share)), step.offset);
  int line = CACHE_LINE_BYTES / ir_bytes(p->stage->node->element);
  for (int i = 0; i < (along_k ? length : width); i += line) {
    ir_value along = ir_i64(b, i);
    p->loops[p->roles.n] = index_unknown(b, ir_add(b, p->next_column, along_k ? across : along));
    p->loops[p->roles.k] = index_unknown(b, ir_add(b, p->next_step, along_k ? along : across));
    input_element(&(reader){p->k, p->stage, .prefetches = true}, p->stage->node, p->roles.b,
                  p->loops, ONE_LANE);
  }
  sweep_close(b, &step, NO_VALUES);
}

// Moves to one of a strip's sums, and returns its place in C.
static lane_index *select_sum(const product *p, lane_index first_row, int sum, lane_mask *mask) {
  ir_builder *b = p->k->b;
  p->loops[p->roles.m] = shifted(b, first_row, ir_i64(b, sum / p->vectors), 0);
  *mask = select_vector(p, sum % p->vectors);
  return output_position(b->arena, p->stage->node, p->loops);
}

static bool is_beyond_cache(const node *n) {
  return nominal_elements(n) * ir_bytes(n->element) > SLAB_BYTES;
}

static void emit_strip(const product *p, sweep rows) {
  ir_builder *b = p->k->b;
  const node *n = p->stage->node;
  sweep_step step = sweep_open(b, rows, NO_VALUES);
  buffer result = kernel_buffer(p->k, n);
  lane_mask mask;
  int64_t strips = rows.along.most / rows.lanes;
  if (rows.lanes > 1 && ir_is_int(rows.start, 0) && strips > 1 && !IR_NULL(p->packed) &&
      p->tap_count == 1 && is_beyond_cache(n->inputs.at[p->roles.b].source))
    fetch_next_block(p, ir_div(b, step.offset, ir_i64(b, rows.lanes)), strips < 64 ? strips : 64);
  for (int i = 0; is_beyond_cache(n) && i < rows.lanes * p->vectors; i++)
    ir_prefetch(b, buffer_address(b, &result, select_sum(p, step.index, i, &mask)));
  ir_values sums = sum_block(p, step.index, rows.lanes);
  EACH (sum, sums) {
    lane_index *at = select_sum(p, step.index, sum_at, &mask);
    ir_value total = ir_add(b, sum, buffer_load(b, &result, at, mask));
    buffer_store(b, &result, at, mask, ir_select(b, p->is_first, sum, total));
  }
  sweep_close(b, &step, NO_VALUES);
}

static void emit_block(product *p) {
  ir_builder *b = p->k->b;
  span rows = kernel_span(p->k, p->stage, p->roles.m);
  bool along_k = p->stage->vector == p->roles.k;
  p->packed = along_k || rows.most > UNPACKED_ROWS ? kernel_extra(p->k, p->stage) : IR_NONE;
  if (!IR_NULL(p->packed))
    (along_k ? pack_along_k : pack_along_n)(p);

  // Besides the sums, a register holds each vector of B, one an element of A, and one is spare.
  int height = (p->k->f->target->registers - p->vectors - 2) / p->vectors;
  height = height < MAX_KERNEL_ROWS ? height : MAX_KERNEL_ROWS;
  ir_value whole = ir_mul(b, ir_div(b, rows.count, ir_i64(b, height)), ir_i64(b, height));
  int64_t rest = 1;
  ir_known(ir_sub(b, rows.count, whole), &rest);
  if (!ir_is_int(whole, 0))
    emit_strip(p, (sweep){rows, ir_i64(b, 0), whole, height});
  if (rest)
    emit_strip(p, (sweep){rows, whole, rows.count, (int)rest});
}

static int block_length(const product *p, span depth) {
  int unit = p->tap_count > 1 ? 1 : p->lanes; // packing along k goes by squares
  int64_t units =
      PANEL_BYTES / (p->vectors * p->k->f->target->vector_bytes) / (unit * p->tap_count);
  int64_t needed = depth.most / unit + (depth.most % unit != 0);
  if (depth.most < INT64_MAX && needed) { // blocks of one length
    int64_t blocks = (needed + units - 1) / units;
    units = (needed + blocks - 1) / blocks;
  }
  return (int)units * unit;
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

// An empty sum still takes one step, to store its zeros.
static sweep_step open_parts(ir_builder *b, span depth, int length) {
  sweep parts = {depth, ir_i64(b, 0), ir_max(b, depth.count, ir_i64(b, 1)), length};
  return sweep_open(b, parts, NO_VALUES);
}

static void emit_panels(product *p, span depth) {
  ir_builder *b = p->k->b;
  int widest = p->lanes * p->k->f->target->registers / 8;
  sweep_list panels =
      sweep_vectors(b, kernel_span(p->k, p->stage, p->roles.n), p->lanes, widest, (int_list){0});
  EACH (panel, panels) {
    p->columns = sweep_open(b, panel, NO_VALUES);
    int64_t width = panel.lanes;
    ir_known(p->columns.active, &width);
    p->vectors = (int)(width + p->lanes - 1) / p->lanes;

    int length = block_length(p, depth);
    sweep_step block = open_parts(b, depth, length);
    p->depth = span_part(b, depth, block.offset, length);
    p->is_first = p->adds ? ir_int(b, ir_int_type(b, 1), 0)
                          : ir_compare(b, IR_EQ, p->depth.from, ir_i64(b, 0));
    ir_value next = ir_add(b, block.offset, ir_i64(b, length));
    ir_value stays = ir_compare(b, IR_LT, next, depth.count), zero = ir_i64(b, 0);
    p->next_step = ir_add(b, depth.from, ir_select(b, stays, next, zero));
    p->next_column =
        ir_add(b, p->columns.index.base, ir_select(b, stays, zero, ir_i64(b, panel.lanes)));
    emit_block(p);
    sweep_close(b, &block, NO_VALUES);
    sweep_close(b, &p->columns, NO_VALUES);
  }
}

static void emit_slabs(product *p) {
  ir_builder *b = p->k->b;
  span depth = kernel_span(p->k, p->stage, p->roles.k);
  int64_t rows = kernel_span(p->k, p->stage, p->roles.m).most;
  rows = rows < CONTRACTION_TILE_ROWS ? rows + !rows : CONTRACTION_TILE_ROWS;
  int64_t length = SLAB_BYTES / rows / ir_bytes(p->stage->node->element);
  if (depth.most <= length) {
    emit_panels(p, depth);
    return;
  }
  length = INT64_C(1) << (63 - __builtin_clzll((uint64_t)length)); // a whole number of blocks
  sweep_step slab = open_parts(b, depth, (int)length);
  emit_panels(p, span_part(b, depth, slab.offset, length));
  sweep_close(b, &slab, NO_VALUES);
}

void emit_contraction(kernel *k, const stage *s, contraction roles) {
  const node *n = s->node;
  product p = {k, s, roles, NEW(k->b->arena, lane_index, n->loop_count),
               stage_lanes(s, k->f->target)};
  set_point(k->b, n, node_unrolled(n), 0, p.loops);
  choose_taps(&p);
  loop_set inside = LOOP(roles.m) | LOOP(roles.n) | LOOP(roles.k) | p.taps;
  p.adds = n->reduced & ~node_unrolled(n) & ~inside;
  if (p.adds) {
    buffer result = kernel_buffer(k, n);
    accumulator_clear(k, s, &result);
  }
  step_list outer = kernel_open_loops(k, s, ~inside, p.loops);
  emit_slabs(&p);
  sweep_close_all(k->b, outer);
}
