// A contraction's operands, as its micro-kernel reads them: in place, or from a packed block.
//
// Operands are read as any element is, so their views, transposes above all, cost no pass.
#include "cpu/product.h"

#include <math.h>

ir_value product_operand(const product *p, int input, lane_mask mask) {
  reader r = {p->k, p->stage};
  ir_value value = input_element(&r, p->stage->node, input, p->loops, mask);
  return ir_splat(p->k->b, value, mask.count);
}

static ir_value advance(const product *p, ir_value address, ir_value count, int64_t stride) {
  ir_builder *b = p->k->b;
  return ir_offset(b, address, p->stage->node->element, ir_mul(b, count, ir_i64(b, stride)));
}

static int64_t whole_vectors(const product *p, int64_t count) {
  return (count + p->lanes - 1) / p->lanes * p->lanes;
}

// A: a step's rows lie together, an odd number of vectors apart so as to use every set of the
// cache.

static int64_t left_pitch(const product *p, int64_t rows) {
  return whole_vectors(p, rows) | p->lanes;
}

static ir_value in_left(const product *p, ir_value step, ir_value row) {
  return advance(p, advance(p, p->left, row, 1), step, left_pitch(p, p->rows.most));
}

bool packs_left(const product *p) {
  return p->tap_count == 1 && stage_reads_along(p->stage, p->roles.a, p->roles.m) &&
         node_is_beyond_cache(p->stage->node->inputs.at[p->roles.a].source) &&
         kernel_span(p->k, p->stage, p->roles.n).most > UNPACKED_COLUMNS;
}

// The packed A comes after this.
static int64_t right_bytes(const product *p) {
  const node *n = p->stage->node;
  if (!mlirShapedTypeHasStaticShape(ir_type_of(n->inputs.at[p->roles.b].source->value)))
    return BLOCK_BYTES;
  double steps = nominal_points(n, n->reduced) + p->lanes;
  double columns = nominal(n->domain[p->roles.n]) + p->lanes * MAX_VECTOR_REGISTERS;
  return (int64_t)fmin(ceil(steps * columns / p->lanes) * p->k->f->target->vector_bytes,
                       BLOCK_BYTES);
}

int64_t packed_bytes(kernel *k, const stage *s, contraction roles) {
  product p = {k, s, roles, .lanes = stage_lanes(s, k->f->target), .tap_count = 1};
  return right_bytes(&p) + (packs_left(&p) ? BLOCK_STEPS * left_pitch(&p, CONTRACTION_TILE_ROWS) *
                                                 ir_bytes(s->node->element)
                                           : 0);
}

void pack_left(product *p) {
  ir_builder *b = p->k->b;
  if (!packs_left(p))
    return;
  p->left = ir_offset_bytes(b, cpu_locate(p->k->f, p->k->scratch, p->k->blocks),
                            ir_i64(b, right_bytes(p)));
  block_step step = block_open(p, NO_VALUES);
  sweep_step rows = sweep_open(b, sweep_masked(b, p->rows, p->lanes), NO_VALUES);
  p->loops[p->roles.m] = rows.index;
  ir_store(b, product_operand(p, p->roles.a, rows.mask), in_left(p, step.offset, rows.offset),
           IR_NONE);
  sweep_close(b, &rows, NO_VALUES);
  sweep_close_all(b, step.steps);
}

ir_value left_element(const product *p, const block_step *step, const sweep_step *strip, int row) {
  ir_builder *b = p->k->b;
  row_select(p, strip, row);
  if (IR_NULL(p->left))
    return product_operand(p, p->roles.a, ONE_LANE);
  return ir_load(b, p->stage->node->element,
                 advance(p, in_left(p, step->offset, strip->offset), ir_i64(b, row), 1), IR_NONE);
}

// B: panel by panel, and a step's vectors together.

static ir_value panel_offset(const product *p) {
  return ir_sub(p->k->b, p->panel.offset, p->panels.start);
}

static ir_value in_right(const product *p, ir_value step, ir_value column) {
  int64_t steps = p->tap_count > 1 ? p->depth.most * p->tap_count : whole_vectors(p, p->depth.most);
  ir_value panel = advance(p, p->right, panel_offset(p), steps);
  return advance(p, advance(p, panel, step, (int64_t)p->vectors * p->lanes), column, 1);
}

static void pack_along_n(product *p) {
  ir_builder *b = p->k->b;
  block_step step = block_open(p, NO_VALUES);
  p->panel = sweep_open(b, p->panels, NO_VALUES);
  for (int v = 0; v < p->vectors; v++)
    ir_store(b, product_operand(p, p->roles.b, panel_select(p, v)),
             in_right(p, step.offset, ir_i64(b, (int64_t)v * p->lanes)), IR_NONE);
  sweep_close(b, &p->panel, NO_VALUES);
  sweep_close_all(b, step.steps);
}

static void pack_along_k(product *p) {
  ir_builder *b = p->k->b;
  p->panel = sweep_open(b, p->panels, NO_VALUES);
  span width = span_whole(b, ir_i64(b, (int64_t)p->vectors * p->lanes));
  sweep_step square = sweep_open(b, sweep_by(b, width, p->lanes), NO_VALUES);
  sweep_step step = sweep_open(b, sweep_masked(b, p->depth, p->lanes), NO_VALUES);
  p->loops[p->roles.k] = step.index;

  ir_value *rows = NEW(b->arena, ir_value, p->lanes);
  for (int i = 0; i < p->lanes; i++) {
    p->loops[p->roles.n] = sweep_lane(b, &p->panel, ir_add(b, square.offset, ir_i64(b, i)));
    rows[i] = product_operand(p, p->roles.b, step.mask);
  }
  rows = lanes_transpose(b, rows, p->lanes);
  ir_value corner = in_right(p, step.offset, square.offset);
  for (int i = 0; i < p->lanes; i++)
    ir_store(b, rows[i], advance(p, corner, ir_i64(b, i), width.most), IR_NONE);
  sweep_close(b, &step, NO_VALUES);
  sweep_close(b, &square, NO_VALUES);
  sweep_close(b, &p->panel, NO_VALUES);
}

bool right_is_large(const product *p) {
  const node *n = p->stage->node;
  return nominal_points(n, n->reduced | LOOP(p->roles.n)) * ir_bytes(n->element) > CACHED_BYTES;
}

void pack_right(product *p) {
  bool along_k = p->stage->vector == p->roles.k;
  // A filter is read again for every row of an image, and those are seldom long.
  bool may_be_few = p->tap_count > 1 && p->stage->node->domain[p->roles.m].size == IR_DYNAMIC;
  if (!along_k && (p->rows.most <= UNPACKED_ROWS || may_be_few))
    return;
  p->right = cpu_locate(p->k->f, p->k->scratch, p->k->blocks);
  (along_k ? pack_along_k : pack_along_n)(p);
}

ir_value right_vector(const product *p, const block_step *step, int vector) {
  ir_builder *b = p->k->b;
  if (IR_NULL(p->right))
    return product_operand(p, p->roles.b, panel_select(p, vector));
  return ir_load(b, ir_vector_type(p->stage->node->element, p->lanes),
                 in_right(p, step->offset, ir_i64(b, (int64_t)vector * p->lanes)), IR_NONE);
}

bool fetches_right(const product *p) {
  return p->rows.most > MAX_KERNEL_ROWS && right_is_large(p);
}

void fetch_right(const product *p, const sweep_step *strip, int height, ir_value row) {
  ir_builder *b = p->k->b;
  // The block is so many runs of memory, each of so many lines.
  bool along_k = p->stage->vector == p->roles.k;
  int line = CACHE_LINE_BYTES / ir_bytes(p->stage->node->element);
  int64_t runs = along_k ? p->width : p->depth.most;
  int64_t lines = ((along_k ? p->depth.most : p->width) + line - 1) / line;
  int64_t panels = p->width / p->panels.lanes;
  int64_t rows = p->rows.most < CONTRACTION_TILE_ROWS ? p->rows.most : CONTRACTION_TILE_ROWS;
  int64_t share = (runs * lines - 1) / (rows * panels) + 1;
  ir_value panel = ir_div(b, panel_offset(p), ir_i64(b, p->panels.lanes));
  ir_value turn = ir_add(b, ir_mul(b, strip->offset, ir_i64(b, panels)),
                         ir_add(b, ir_mul(b, panel, ir_i64(b, height)), row));
  ir_value first = ir_mul(b, turn, ir_i64(b, share));
  span all = span_whole(b, ir_i64(b, runs * lines));
  sweep mine = {all, first, ir_min(b, ir_add(b, first, ir_i64(b, share)), all.count), 1};
  sweep_step step = sweep_open(b, mine, NO_VALUES);
  ir_value run = ir_div(b, step.offset, ir_i64(b, lines));
  ir_value along =
      ir_mul(b, ir_sub(b, step.offset, ir_mul(b, run, ir_i64(b, lines))), ir_i64(b, line));
  p->loops[p->roles.n] = index_unknown(b, ir_add(b, p->next_column, along_k ? run : along));
  p->loops[p->roles.k] = index_unknown(b, ir_add(b, p->next_step, along_k ? along : run));
  input_element(&(reader){p->k, p->stage, .prefetches = true}, p->stage->node, p->roles.b, p->loops,
                ONE_LANE);
  sweep_close(b, &step, NO_VALUES);
}
