// How a group's shared loops are cut: one step along each but the last, and a run along that.
#include "schedule/stage.h"

#include <math.h>

double group_row_points(group g, int depth) {
  double most = 1;
  EACH (s, g.stages)
    most = fmax(most, stage_row_points(s, depth));
  return most;
}

static bool is_static(group g) {
  EACH (s, g.stages)
    for (int i = 0; i < s->loops.count; i++)
      if (stage_extent(s, i).size == IR_DYNAMIC)
        return false;
  return true;
}

static bool shares_out(double rows, int tasks) {
  return rows >= 4 * tasks || fmod(rows, tasks) == 0;
}

// Such a loop needs a run of steps in each tile.
static bool has_lanes_along(group g, const stage *heaviest, int position) {
  EACH (s, g.stages) {
    int64_t loop = s->loops.at[position];
    contraction c;
    if (node_is_contraction(s->node, &c)
            ? loop == c.n
            : (s == heaviest || s->turn >= 0) && (loop == s->vector || loop == s->turn))
      return true;
  }
  return false;
}

static int choose_depth(group g, const stage *heaviest, int tasks) {
  int depth = 1;
  double rows = nominal(stage_extent(heaviest, 0));
  for (; depth < heaviest->shared && !has_lanes_along(g, heaviest, depth - 1); depth++) {
    if (group_row_points(g, depth) <= MAX_ROW_POINTS && shares_out(rows, tasks))
      break;
    rows *= nominal(stage_extent(heaviest, depth));
  }
  return depth;
}

// Each tile goes through the tensor that lacks the tiled loop, which takes longer from beyond the
// cache.
static double contraction_rows(const node *n, contraction c, int64_t tiled, double row_points) {
  loop_set revisited = (n->reduced | LOOP(c.m) | LOOP(c.n)) & ~LOOP(tiled);
  double bytes =
      nominal_points(n, tiled == c.k ? LOOP(c.m) | LOOP(c.n) : revisited) * ir_bytes(n->element);
  bool is_far = bytes > CACHED_BYTES;
  double points = is_far ? FAR_TILE_POINTS : NEAR_TILE_POINTS;
  double units =
      fmax(floor(points / row_points / CONTRACTION_ROW_UNIT), is_far ? FAR_ROW_UNITS : 1);
  return fmin(units * CONTRACTION_ROW_UNIT, CONTRACTION_TILE_ROWS);
}

static double choose_run(group g, const stage *heaviest, int depth, int tasks, const target *t) {
  double run = ceil(TILE_POINTS / group_row_points(g, depth));
  double multiple =
      has_lanes_along(g, heaviest, depth - 1) ? stage_lanes(heaviest, t) * MAX_VECTOR_REGISTERS : 1;
  bool contracts = false;
  EACH (s, g.stages) {
    contraction c;
    int64_t loop = s->loops.at[depth - 1];
    if (node_is_contraction(s->node, &c) && (loop == c.m || loop == c.n || loop == c.k)) {
      run = fmax(run, contraction_rows(s->node, c, loop, group_row_points(g, depth)));
      contracts = true;
    }
  }
  if (!contracts && nest_column_loop(g.stages) == depth - 1)
    multiple = COLUMN_ROWS;

  extent e = stage_extent(heaviest, depth - 1);
  double rows = 1, length = fmax(nominal(e), 1);
  for (int i = 0; i < depth - 1; i++)
    rows *= nominal(stage_extent(heaviest, i));
  if (e.size != IR_DYNAMIC) {
    // Tiles of one size, in a number that the tasks divide.
    double tiles = ceil(length / run), even = shares_out(rows, tasks) ? 1 : tasks;
    run = ceil(length / (ceil(tiles / even) * even));
  }
  if (contracts && multiple == 1 && fmod(length, run) != 0)
    multiple = TYPICAL_KERNEL_ROWS;
  run = ceil(run / multiple) * multiple;
  return e.size == IR_DYNAMIC ? run : fmin(run, length);
}

static const stage *heaviest_of(group g, const target *t) {
  const stage *heaviest = g.stages.at[0];
  EACH (s, g.stages)
    if (stage_total_cost(s, t) > stage_total_cost(heaviest, t))
      heaviest = s;
  return heaviest;
}

static int_list tile_of(arena *a, int depth, double run) {
  int_list tile = {0};
  for (int i = 0; i < depth; i++)
    PUSH(a, tile, i + 1 < depth ? 1 : (int64_t)run);
  return tile;
}

// A contraction over tiles sums in place if tasks can keep to the loops outside its reduced one.
static int choose_split(group g, int depth, int tasks) {
  double rows = 1;
  for (int i = 0; i < depth; i++) {
    EACH (s, g.stages) {
      contraction c;
      if (s->node->reduced & LOOP(s->loops.at[i]) && node_is_contraction(s->node, &c))
        return shares_out(rows, tasks) ? i : depth;
    }
    rows *= nominal(stage_extent(g.stages.at[0], i));
  }
  return depth;
}

void schedule_tiles(arena *a, group g, const target *t) {
  const stage *heaviest = heaviest_of(g, t);
  double cost = 0;
  EACH (s, g.stages)
    cost += stage_total_cost(s, t);
  int tasks = is_static(g) ? (int)fmin(fmax(cost / TASK_COST, 1), t->threads) : t->threads;
  if (!heaviest->shared || (is_static(g) && tasks == 1 && group_row_points(g, 0) <= MAX_ROW_POINTS))
    return;
  int depth = choose_depth(g, heaviest, tasks);
  int_list tile = tile_of(a, depth, choose_run(g, heaviest, depth, tasks, t));
  int split = choose_split(g, depth, tasks);
  EACH (s, g.stages) {
    s->tile = tile;
    s->split = split;
  }
}

void schedule_inner_tiles(arena *a, group band, const target *t) {
  const stage *heaviest = heaviest_of(band, t);
  int_list outer = heaviest->tile;
  if (band.stages.count == 1 || !outer.count || heaviest->shared < outer.count)
    return;
  int depth = outer.count;
  while (depth < heaviest->shared && !has_lanes_along(band, heaviest, depth - 1) &&
         group_row_points(band, depth) > MAX_BAND_POINTS)
    depth++;
  double run = choose_run(band, heaviest, depth, 1, t);
  if (depth == outer.count && 2 * run > (double)outer.at[depth - 1])
    return;
  EACH (s, band.stages)
    s->inner_tile = tile_of(a, depth, run);
}
