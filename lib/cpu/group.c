// A group's loop over tiles, shared out among tasks.
//
// Task i takes the i-th run of tiles and has scratch of its own, and accumulators are joined in
// task order. So results do not depend on which thread runs a task, or when.
#include "cpu/kernel.h"
#include "runtime/abi.h"

static ir_value tiles_along(const kernel *k, const stage *s, int position) {
  return ir_div_up(k->b, cpu_extent(k->f, stage_extent(s, position)),
                   ir_i64(k->b, s->tile.at[position]));
}

// Along the first loops.
static ir_value tile_count(const kernel *k, const stage *s, int depth) {
  ir_value count = ir_i64(k->b, 1);
  for (int i = 0; i < depth; i++)
    count = ir_mul(k->b, count, tiles_along(k, s, i));
  return count;
}

// As many as the work repays, and at least one.
static ir_value task_count(const kernel *k, group g) {
  ir_builder *b = k->b;
  const target *t = k->f->target;
  ir_value one = ir_i64(b, 1), cost = ir_i64(b, 0);
  if (t->threads == 1 || !g.stages.at[0]->tile.count)
    return one;
  EACH (s, g.stages) {
    ir_value work = ir_i64(b, s->cost);
    for (int i = 0; i < s->loops.count; i++)
      work = cpu_size_product(k->f, work, cpu_extent(k->f, stage_extent(s, i)));
    cost = ir_add(b, cost, ir_div(b, work, ir_i64(b, (int64_t)stage_lanes(s, t) * 64)));
  }
  ir_value most = ir_min(b, tile_count(k, g.stages.at[0], g.stages.at[0]->split), ir_i64(b, t->threads));
  return ir_max(b, ir_min(b, ir_div(b, cost, ir_i64(b, TASK_COST / 64)), most), one);
}

static span whole_loop(const kernel *k, const stage *s, int position) {
  return span_whole(k->b, cpu_extent(k->f, stage_extent(s, position)));
}

// It is whole along the loops that tasks do not divide.
static span *tile_at(const kernel *k, const stage *s, ir_value number) {
  ir_builder *b = k->b;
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
    tile[i] = span_part(b, tile[i], ir_mul(b, along, ir_i64(b, s->tile.at[i])), s->tile.at[i]);
  }
  return tile;
}

// Opens a loop over the parts of a span, and narrows the span to one.
static void open_parts(ir_builder *b, span *along, int64_t length, step_list *steps) {
  sweep_step step = sweep_open(b, sweep_by(b, *along, (int)length), NO_VALUES);
  *along = span_part(b, *along, step.offset, length);
  PUSH(b->arena, *steps, step);
}

static void emit_nests(kernel *k, group band) {
  group_list nests = nests_of(k->b->arena, band);
  EACH (nest, nests) {
    const stage *first = nest.stages.at[0];
    k->b->location = mlirOperationGetLocation(first->node->op);
    contraction roles;
    if (node_is_contraction(first->node, &roles))
      emit_contraction(k, first, roles);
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

// A function of its own compiles faster, beside others, and once for all that are equal.
static void emit_band_apart(kernel *k, group band) {
  double cost = 0;
  EACH (s, band.stages)
    cost += stage_total_cost(s, k->f->target);
  int64_t calls = NOMINAL_EXTENT;
  ir_known(tile_count(k, band.stages.at[0], band.stages.at[0]->tile.count), &calls);
  if (cost < (double)calls * CALLED_BAND_COST) {
    emit_band(k, band);
    return;
  }
  cpu_closure apart = cpu_open_closure(k->f, "band");
  emit_band(k, band);
  cpu_call_closure(k->f, apart);
}

static void emit_tiles(kernel *k, group g, ir_value number) {
  ir_builder *b = k->b;
  const stage *first = g.stages.at[0];
  span *tile = tile_at(k, first, number);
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
    emit_band_apart(k, band);
  if (k->skipping.select)
    ir_end(b, NO_VALUES);
  sweep_close_all(b, steps);
}

static void emit_task(kernel k, group g, ir_value task, ir_value tasks, ir_value spacing) {
  ir_builder *b = k.b;
  k.scratch = cpu_locate(k.f, k.scratch, ir_mul(b, task, spacing));
  if (k.skipping.select)
    skip_open_attempts(&k);
  EACH (s, g.stages)
    if (stage_spans_tasks(s)) {
      buffer totals = accumulator_of(&k, s);
      accumulator_clear(&k, s, &totals);
    }
  ir_value tiles = tile_count(&k, g.stages.at[0], g.stages.at[0]->split);
  ir_value start = ir_div(b, ir_mul(b, tiles, task), tasks);
  ir_value end = ir_div(b, ir_mul(b, tiles, ir_add(b, task, ir_i64(b, 1))), tasks);
  sweep_step tile = sweep_open(b, (sweep){span_whole(b, tiles), start, end, 1}, NO_VALUES);
  emit_tiles(&k, g, tile.offset);
  sweep_close(b, &tile, NO_VALUES);
  if (k.skipping.select)
    skip_close_attempts(&k);
  if (!IR_NULL(k.bypasses_cache)) {
    ir_if(b, k.bypasses_cache);
    ir_await_stores(b);
    ir_end(b, NO_VALUES);
  }
}

static ir_value bypasses_cache(cpu_function *f, group g) {
  ir_builder *b = f->b;
  int64_t least = INT64_MAX;
  EACH (s, g.stages)
    if (stage_may_bypass_cache(s) && least > TURN_BYPASS_BYTES)
      least = s->turn >= 0 ? TURN_BYPASS_BYTES : BYPASS_BYTES;
  if (least == INT64_MAX)
    return IR_NONE;
  node_list traffic = group_traffic(b->arena, g);
  ir_value bytes = ir_i64(b, 0), limit = ir_i64(b, least);
  EACH (n, traffic)
    bytes = ir_add(b, bytes, ir_min(b, cpu_size_of(f, n), limit));
  ir_value is_large = ir_compare(b, IR_GE, bytes, limit);
  return ir_is_int(is_large, 0) ? IR_NONE : is_large;
}

static void emit_parallel_tasks(const kernel *k, group g, ir_value tasks, ir_value spacing) {
  cpu_closure task = cpu_open_closure(k->f, "task");
  emit_task(*k, g, ir_argument(task.body, 1), tasks, spacing);
  ir_value captures = cpu_close_closure(k->f, &task);
  ir_call(k->b, cpu_frame_field(k->f, FRAME_PARALLEL),
          IR_VALUES(ir_address_of(k->b, task.name), captures, tasks));
}

void emit_group(cpu_function *f, group g, ir_value scratch) {
  ir_builder *b = f->b;
  kernel k = {f, b, .scratch = cpu_locate(f, cpu_frame_field(f, FRAME_WORKSPACE), scratch)};
  k.ahead = group_prefetches(b->arena, g);
  skip_find_mask(&k, g);
  k.bypasses_cache = bypasses_cache(f, g);
  ir_value spacing = kernel_lay_out(&k, g), tasks = task_count(&k, g);
  f->workspace = ir_max(b, f->workspace, ir_add(b, scratch, cpu_size_product(f, spacing, tasks)));
  if (ir_is_int(tasks, 1))
    emit_task(k, g, ir_i64(b, 0), tasks, spacing);
  else
    emit_parallel_tasks(&k, g, tasks, spacing);
  EACH (s, g.stages)
    if (stage_spans_tasks(s))
      accumulator_finish(&k, s, tasks, spacing);
}
