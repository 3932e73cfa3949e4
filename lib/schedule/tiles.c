// How a group's shared loops are cut: one step along each but the last, and a run along that.
#include "schedule/stage.h"

#include <math.h>

// The most points that one step of the first `depth` loops has in any stage.
static double row_points(group g, int depth) {
  double most = 1;
  EACH (s, g.stages) {
    contraction c;
    double points = stage_points(s, depth);
    if (node_is_contraction(s->node, &c))
      points /= fmax(nominal_points(s->node, s->node->reduced), 1);
    most = fmax(most, points);
  }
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
  for (; depth < heaviest->tileable && !has_lanes_along(g, heaviest, depth - 1); depth++) {
    if (row_points(g, depth) <= MAX_ROW_POINTS && shares_out(rows, tasks))
      break;
    rows *= nominal(stage_extent(heaviest, depth));
  }
  return depth;
}

static double choose_run(group g, const stage *heaviest, int depth, int tasks, const target *t) {
  double run = ceil(TILE_POINTS / row_points(g, depth));
  double multiple =
      has_lanes_along(g, heaviest, depth - 1) ? stage_lanes(heaviest, t) * MAX_VECTOR_REGISTERS : 1;
  EACH (s, g.stages) {
    contraction c;
    int64_t loop = s->loops.at[depth - 1];
    if (node_is_contraction(s->node, &c) && (loop == c.m || loop == c.n))
      run = fmax(run, CONTRACTION_TILE_ROWS);
  }

  extent e = stage_extent(heaviest, depth - 1);
  double rows = 1, length = fmax(nominal(e), 1);
  for (int i = 0; i < depth - 1; i++)
    rows *= nominal(stage_extent(heaviest, i));
  if (e.size != IR_DYNAMIC) {
    // Tiles of one size, in a number that the tasks divide.
    double tiles = ceil(length / run), even = shares_out(rows, tasks) ? 1 : tasks;
    run = ceil(length / (ceil(tiles / even) * even));
  }
  run = ceil(run / multiple) * multiple;
  return e.size == IR_DYNAMIC ? run : fmin(run, length);
}

void schedule_tiles(arena *a, group g, const target *t) {
  const stage *heaviest = g.stages.at[0];
  double cost = 0;
  EACH (s, g.stages) {
    cost += stage_total_cost(s, t);
    if (stage_total_cost(s, t) > stage_total_cost(heaviest, t))
      heaviest = s;
  }
  int tasks = is_static(g) ? (int)fmin(fmax(cost / TASK_COST, 1), t->threads) : t->threads;
  if (!heaviest->tileable || (is_static(g) && tasks == 1 && row_points(g, 0) <= MAX_ROW_POINTS))
    return;
  int depth = choose_depth(g, heaviest, tasks);
  int64_t run = (int64_t)choose_run(g, heaviest, depth, tasks, t);
  EACH (s, g.stages)
    for (int i = 0; i < depth; i++)
      PUSH(a, s->tile, i + 1 < depth ? 1 : run);
}
