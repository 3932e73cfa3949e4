// A group's tiles: their bands, and those bands' nests.
#include "cpu/kernel.h"

static bool may_stretch(group g) {
  bool has_unknown_rows = false;
  EACH (s, g.stages) {
    if (!s->tile.count || s->inner_tile.count || node_is_contraction(s->node, &(contraction){0}))
      return false;
    for (int i = s->tile.count; i < s->loops.count; i++)
      has_unknown_rows |= stage_extent(s, i).size == IR_DYNAMIC;
  }
  return has_unknown_rows;
}

// Where a call's rows are shorter than nominal, a tile takes more.
static ir_value stretched_length(cpu_function *f, group g) {
  ir_builder *b = f->b;
  const stage *first = g.stages.at[0];
  ir_value one = ir_i64(b, 1), longest = one;
  EACH (s, g.stages) {
    ir_value points = ir_i64(b, (int64_t)nominal_points(s->node, node_unrolled(s->node)));
    for (int i = s->tile.count; i < s->loops.count; i++)
      points = cpu_size_product(f, points, cpu_extent(f, stage_extent(s, i)));
    longest = ir_max(b, longest, points);
  }
  ir_value rows = ir_div(b, ir_i64(b, TILE_POINTS), longest);
  ir_value length = ir_i64(b, first->tile.at[first->tile.count - 1]);
  return ir_mul(b, ir_max(b, ir_div(b, rows, length), one), length);
}

// A contraction's tiles are few, so they are cut evenly, in a number that the threads divide.
static ir_value even_length(cpu_function *f, const stage *s, int unit) {
  ir_builder *b = f->b;
  int last = s->tile.count - 1;
  ir_value one = ir_i64(b, 1), outer = one, most = ir_i64(b, s->tile.at[last]);
  for (int i = 0; i < last; i++)
    outer = cpu_size_product(f, outer, cpu_extent(f, stage_extent(s, i)));
  ir_value rows = ir_max(b, cpu_extent(f, stage_extent(s, last)), one);
  ir_value ways = ir_div_up(b, ir_i64(b, f->target->threads), ir_max(b, outer, one));
  ir_value tiles = ir_mul(b, ir_div_up(b, ir_div_up(b, rows, most), ways), ways);
  ir_value units = ir_div_up(b, ir_div_up(b, rows, tiles), ir_i64(b, unit));
  return ir_min(b, ir_mul(b, units, ir_i64(b, unit)), most);
}

ir_value tile_length(cpu_function *f, group g) {
  const stage *first = g.stages.at[0];
  int last = first->tile.count - 1;
  if (last < 0 || first->split <= last)
    return IR_NONE;
  if (may_stretch(g))
    return stretched_length(f, g);
  EACH (s, g.stages) {
    contraction c;
    if (stage_extent(s, last).size == IR_DYNAMIC && s->tile.at[last] >= CONTRACTION_ROW_UNIT &&
        node_is_contraction(s->node, &c))
      return even_length(
          f, s, s->loops.at[last] == c.n ? stage_lanes(s, f->target) : TYPICAL_KERNEL_ROWS);
  }
  return IR_NONE;
}

static ir_value tiles_along(const kernel *k, const stage *s, int position) {
  return ir_div_up(k->b, cpu_extent(k->f, stage_extent(s, position)),
                   kernel_tile_length(k, s, ONE_TILE, position));
}

ir_value tile_count(const kernel *k, const stage *s, int depth) {
  ir_value count = ir_i64(k->b, 1);
  for (int i = 0; i < depth; i++)
    count = ir_mul(k->b, count, tiles_along(k, s, i));
  return count;
}

static span whole_loop(const kernel *k, const stage *s, int position) {
  return span_whole(k->b, cpu_extent(k->f, stage_extent(s, position)));
}

// It is whole along the loops that tasks do not divide.
static span *tile_at(const kernel *k, group g, ir_value number) {
  ir_builder *b = k->b;
  const stage *s = g.stages.at[0];
  span *tile = NEW(b->arena, span, s->tile.count);
  for (int i = s->tile.count - 1; i >= 0; i--) {
    tile[i] = whole_loop(k, s, i);
    if (i >= s->split)
      continue;
    ir_value along = number;
    if (i) {
      number = ir_div(b, number, ir_max(b, tiles_along(k, s, i), ir_i64(b, 1)));
      along = ir_sub(b, along, ir_mul(b, number, tiles_along(k, s, i)));
    }
    ir_value length = kernel_tile_length(k, s, ONE_TILE, i);
    tile[i] = span_from(b, tile[i], ir_mul(b, along, length), length);
    if (!may_stretch(g) && s->tile.at[i] < tile[i].most)
      tile[i].most = s->tile.at[i];
  }
  return tile;
}

// Opens a loop over the parts of a span, and narrows the span to one.
static void open_parts(ir_builder *b, span *along, int64_t length, step_list *steps) {
  sweep_step step = sweep_open(b, sweep_by(b, *along, (int)length), NO_VALUES);
  *along = span_part(b, *along, step.offset, length);
  PUSH(b->arena, *steps, step);
}

// A function of its own compiles faster, beside others, and once for all that are equal.
static void emit_apart(kernel *k, group stages, void (*emit)(kernel *, group)) {
  const stage *first = stages.stages.at[0];
  double cost = 0;
  EACH (s, stages.stages)
    cost += stage_total_cost(s, k->f->target);
  int64_t calls = NOMINAL_EXTENT;
  ir_known(tile_count(k, first, first->tile.count), &calls);
  if (cost < (double)calls * CALLED_BAND_COST) {
    emit(k, stages);
    return;
  }
  cpu_closure apart = cpu_open_closure(k->f, "band");
  emit(k, stages);
  cpu_call_closure(k->f, apart);
}

static void emit_contraction_nest(kernel *k, group nest) {
  contraction roles;
  node_is_contraction(nest.stages.at[0]->node, &roles);
  emit_contraction(k, nest.stages.at[0], roles);
}

static void emit_nests(kernel *k, group band) {
  group_list nests = nests_of(k->b->arena, band);
  EACH (nest, nests) {
    const stage *first = nest.stages.at[0];
    k->b->location = mlirOperationGetLocation(first->node->op);
    bool contracts = node_is_contraction(first->node, &(contraction){0});
    if (contracts && nests.count > 1 && !first->inner_tile.count)
      emit_apart(k, nest, emit_contraction_nest);
    else if (contracts)
      emit_contraction_nest(k, nest);
    else if (first->node->along >= 0)
      emit_rows(k, first);
    else if (first->turn >= 0)
      emit_turn(k, first);
    else
      emit_nest(k, nest.stages);
    if (first->skips >= 0)
      skip_check(k, nest.stages);
    ir_fence(k->b);
  }
}

static void emit_band(kernel *k, group band) {
  ir_builder *b = k->b;
  const stage *s = band.stages.at[0];
  span *inner = NEW(b->arena, span, s->inner_tile.count);
  step_list steps = {0};
  EACH (size, s->inner_tile) {
    inner[size_at] =
        size_at < s->tile.count ? k->tile[ONE_TILE][size_at] : whole_loop(k, s, size_at);
    open_parts(b, &inner[size_at], size, &steps);
  }
  k->tile[ONE_INNER_TILE] = steps.count ? inner : k->tile[ONE_TILE];
  ir_fence(b);
  emit_nests(k, band);
  sweep_close_all(b, steps);
  ir_fence(b);
}

void emit_tiles(kernel *k, group g, ir_value number) {
  ir_builder *b = k->b;
  const stage *first = g.stages.at[0];
  span *tile = tile_at(k, g, number);
  k->tile[ONE_TILE] = k->tile[ONE_INNER_TILE] = tile;
  EACH (s, g.stages)
    if (stage_spans_tiles(s) && !stage_spans_tasks(s)) {
      buffer result = kernel_buffer(k, s->node);
      accumulator_clear(k, s, &result);
    }
  step_list steps = {0};
  for (int i = first->split; i < first->tile.count; i++)
    open_parts(b, &tile[i], first->tile.at[i], &steps);
  if (k->skipping.select) {
    skip_open_tile(k);
    skip_choose_columns(k);
  }
  group_list bands = bands_of(b->arena, g);
  EACH (band, bands)
    emit_apart(k, band, emit_band);
  if (k->skipping.select)
    ir_end(b, NO_VALUES);
  sweep_close_all(b, steps);
}
