// A group's tiles, shared out among tasks.
//
// A *share* is a run of tiles with accumulators of its own, and these are joined in order. So
// results do not depend on which task runs a share, or when. Short work has one share for each
// task, which keeps data in the same core's cache from call to call. Long work has more, and each
// task claims them as it goes, so that a slow core holds nobody up.
#include "cpu/kernel.h"
#include "runtime/abi.h"

typedef struct {
  group group;
  ir_value tiles, tasks, shares;
  kernel_sizes sizes;
  ir_value next_share; // its address; null if task i runs share i
} division;

// In units of 64 instructions, which cannot overflow.
static ir_value group_cost(const kernel *k, group g) {
  ir_builder *b = k->b;
  ir_value cost = ir_i64(b, 0);
  EACH (s, g.stages) {
    ir_value work = ir_i64(b, s->cost);
    for (int i = 0; i < s->loops.count; i++)
      work = cpu_size_product(k->f, work, cpu_extent(k->f, stage_extent(s, i)));
    cost = ir_add(b, cost, ir_div(b, work, ir_i64(b, (int64_t)stage_lanes(s, k->f->target) * 64)));
  }
  return cost;
}

// As many parts as the work repays, between two limits.
static ir_value parts_of(const kernel *k, const division *d, int64_t least_cost, ir_value least,
                         int64_t most) {
  ir_builder *b = k->b;
  ir_value parts = ir_div(b, group_cost(k, d->group), ir_i64(b, least_cost / 64));
  return ir_max(b, ir_min(b, parts, ir_min(b, d->tiles, ir_i64(b, most))), least);
}

static void divide(const kernel *k, division *d) {
  int threads = k->f->target->threads;
  d->tasks = d->shares = ir_i64(k->b, 1);
  if (threads == 1)
    return;
  d->tasks = d->shares = parts_of(k, d, TASK_COST, d->tasks, threads);
  double totals = 0;
  EACH (s, d->group.stages)
    totals += stage_spans_tasks(s) ? nominal_elements(s->node) * sizeof(double) : 0;
  if (totals <= SHARED_ACCUMULATOR_BYTES)
    d->shares = parts_of(k, d, SHARE_COST, d->tasks, (int64_t)threads * SHARES_PER_TASK);
}

static void emit_share(kernel k, const division *d, ir_value share) {
  ir_builder *b = k.b;
  k.totals = cpu_locate(k.f, k.totals, ir_mul(b, share, d->sizes.totals));
  if (k.skipping.select)
    skip_open_attempts(&k);
  EACH (s, d->group.stages)
    if (stage_spans_tasks(s)) {
      buffer totals = accumulator_of(&k, s);
      accumulator_clear(&k, s, &totals);
    }
  ir_value start = ir_div(b, ir_mul(b, d->tiles, share), d->shares);
  ir_value end = ir_div(b, ir_mul(b, d->tiles, ir_add(b, share, ir_i64(b, 1))), d->shares);
  if (k.skipping.select) { // tiles differ in cost, so they are dealt out in turn
    start = ir_i64(b, 0);
    end = ir_div_up(b, ir_sub(b, d->tiles, share), d->shares);
  }
  sweep_step tile = sweep_open(b, (sweep){span_whole(b, d->tiles), start, end, 1}, NO_VALUES);
  emit_tiles(&k, d->group,
             k.skipping.select ? ir_add(b, share, ir_mul(b, tile.offset, d->shares)) : tile.offset);
  sweep_close(b, &tile, NO_VALUES);
  if (k.skipping.select)
    skip_close_attempts(&k);
}

static void emit_task(kernel k, const division *d, ir_value task) {
  ir_builder *b = k.b;
  k.scratch = cpu_locate(k.f, k.scratch, ir_mul(b, task, d->sizes.scratch));
  if (IR_NULL(d->next_share)) {
    emit_share(k, d, task);
  } else {
    ir_value share = ir_argument(ir_while(b, IR_VALUES(task)), 0);
    emit_share(k, d, ir_argument(ir_do(b, ir_compare(b, IR_LT, share, d->shares)), 0));
    ir_end(b, IR_VALUES(ir_claim(b, d->next_share)));
  }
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

static void emit_parallel_tasks(const kernel *k, const division *d) {
  if (!IR_NULL(d->next_share))
    ir_store(k->b, d->tasks, d->next_share, IR_NONE);
  cpu_closure task = cpu_open_closure(k->f, "task");
  emit_task(*k, d, ir_argument(task.body, 1));
  ir_value captures = cpu_close_closure(k->f, &task);
  ir_call(k->b, cpu_frame_field(k->f, FRAME_PARALLEL),
          IR_VALUES(ir_address_of(k->b, task.name), captures, d->tasks));
}

void emit_group(cpu_function *f, group g, ir_value scratch) {
  ir_builder *b = f->b;
  kernel k = {f, b, .tile_length = tile_length(f, g), .ahead = group_prefetches(b->arena, g),
              .bypasses_cache = bypasses_cache(f, g)};
  skip_find_mask(&k, g);
  division d = {g, tile_count(&k, g.stages.at[0], g.stages.at[0]->split),
                .sizes = kernel_lay_out(&k, g)};
  divide(&k, &d);
  ir_value base = cpu_frame_field(f, FRAME_WORKSPACE), end = scratch;
  k.scratch =
      cpu_locate(f, base, cpu_append(f, &end, cpu_size_product(f, d.sizes.scratch, d.tasks)));
  k.totals =
      cpu_locate(f, base, cpu_append(f, &end, cpu_size_product(f, d.sizes.totals, d.shares)));
  if (!IR_SAME(d.shares, d.tasks))
    d.next_share = cpu_locate(f, base, cpu_append(f, &end, ir_i64(b, sizeof(int64_t))));
  f->workspace = ir_max(b, f->workspace, end);

  if (ir_is_int(d.shares, 1))
    emit_task(k, &d, ir_i64(b, 0));
  else
    emit_parallel_tasks(&k, &d);
  EACH (s, g.stages)
    if (stage_spans_tasks(s))
      accumulator_finish(&k, s, d.shares, d.sizes.totals);
}
