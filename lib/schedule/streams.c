// How tensors that are larger than the caches get to and from memory.
#include "schedule/stage.h"

static bool is_large(const node *n, double bytes) {
  return nominal_elements(n) * ir_bytes(n->element) >= bytes;
}

bool stage_bypasses_cache(const stage *s) {
  const node *n = s->node;
  bool is_static = mlirShapedTypeHasStaticShape(ir_type_of(n->value));
  // Only a result is sure not to be read again soon.
  return is_static && is_large(n, BYPASS_BYTES) && node_is_pointwise(n) && node_is_pinned(n) &&
         n->users.count == 1 && !n->body->owner && !node_is_control(n->users.at[0]) &&
         n->users.at[0]->kind != NODE_SORT;
}

static bool sweeps_in_order(const stage *s, stage_read read) {
  if (!read.at || read.source->rank != s->loops.count)
    return false;
  EACH (loop, s->loops) {
    place p = read.at[loop_at];
    if (!p.linear || p.step != 1 || p.loops != LOOP(loop))
      return false;
  }
  return true;
}

static bool has_shape_of_loops(const node *n, const stage *s) {
  for (int axis = 0; n->rank == s->loops.count && axis < n->rank; axis++)
    if (!extent_equal(n->shape[axis], stage_extent(s, axis)))
      return false;
  return n->rank == s->loops.count;
}

prefetches group_prefetches(arena *a, group g) {
  double *costs = NEW(a, double, g.stages.count);
  const stage *host = g.stages.at[0];
  EACH (s, g.stages) {
    costs[s->nest % g.stages.count] += stage_points(s, 0) * s->cost;
    if (costs[s->nest % g.stages.count] > costs[host->nest % g.stages.count])
      host = s;
  }
  prefetches plan = {host->nest};
  int depth = stage_tile(host, ONE_INNER_TILE).count;
  if (!depth || depth == host->loops.count || stage_points(host, depth) > MAX_ROW_POINTS)
    return plan;
  map seen = {0};
  EACH (s, g.stages)
    EACH (read, s->reads) {
      node *source = (node *)read.source;
      bool is_outside = !source->stage || source->stage->group != g.id;
      if (!is_outside || !is_large(source, PREFETCH_BYTES) || !sweeps_in_order(s, read) ||
          !has_shape_of_loops(source, host) || map_get(&seen, source))
        continue;
      map_put(a, &seen, source, source);
      PUSH(a, plan.sources, source);
    }
  return plan;
}
