// How tensors that are larger than the caches get to and from memory.
#include "schedule/stage.h"

static bool is_large(const node *n, double bytes) {
  return nominal_elements(n) * ir_bytes(n->element) >= bytes;
}

// Whether a user takes over a tensor's memory, and touches little or none of it.
static bool passes_on(const node *user, const node *n) {
  return user->kind == NODE_RESHAPE ||
         (user->kind == NODE_SCATTER && user->inputs.at[0].source == n &&
          nominal_points(user, ALL_LOOPS) * NOMINAL_EXTENT <= nominal_elements(n));
}

// Only a result is sure not to be read again soon.
bool stage_may_bypass_cache(const stage *s) {
  const node *n = s->node;
  bool is_static = mlirShapedTypeHasStaticShape(ir_type_of(n->value));
  bool writes_once = node_is_pointwise(n) || (n->kind == NODE_CUMULATIVE && s->vector == n->along);
  if (!writes_once || n->body->owner || (is_static && !is_large(n, PREFETCH_BYTES)))
    return false;
  while (n->users.count == 1 && passes_on(n->users.at[0], n))
    n = n->users.at[0];
  return n->users.count == 1 && n->users.at[0]->kind == NODE_END;
}

static bool is_outside(const node *n, group g) {
  return !n->stage || n->stage->group != g.id;
}

node_list group_traffic(arena *a, group g) {
  node_list nodes = {0};
  map seen = {0};
  EACH (s, g.stages) {
    if (stage_scope(s) == WHOLE)
      PUSH(a, nodes, s->node);
    EACH (read, s->reads)
      if (is_outside(read.source, g) && !map_get(&seen, read.source)) {
        map_put(a, &seen, read.source, read.source);
        PUSH(a, nodes, (node *)read.source);
      }
  }
  return nodes;
}

// Whether it goes through the first `depth` axes as it does its loops. Within those it may gather.
static bool sweeps_in_order(const stage *s, stage_read read, int depth) {
  if (!read.at || read.source->rank != s->loops.count)
    return false;
  for (int i = 0; i < depth; i++) {
    place p = read.at[i];
    if (!p.linear || p.step != 1 || p.loops != LOOP(s->loops.at[i]))
      return false;
  }
  return true;
}

static bool has_shape_of_loops(const node *n, const stage *s) {
  for (int axis = 0; n->rank == s->loops.count && axis < n->rank; axis++)
    if (nominal(n->shape[axis]) != nominal(stage_extent(s, axis)))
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
      if (!is_outside(source, g) || !is_large(source, PREFETCH_BYTES) ||
          !has_shape_of_loops(source, host) || !sweeps_in_order(s, read, depth) ||
          map_get(&seen, source))
        continue;
      map_put(a, &seen, source, source);
      PUSH(a, plan.sources, source);
    }
  return plan;
}
