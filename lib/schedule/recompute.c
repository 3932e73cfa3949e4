// Store or recompute, once the groups are known. A table of all pairs of points costs nothing while
// it stays in a tile, but if a later group reads it, it is better made again than kept whole.
#include "schedule/stage.h"

static bool is_much_smaller(const node *source, const node *n) {
  return SMALL_EXTENT * nominal_elements(source) < nominal_elements(n);
}

// The cost of making an element from much smaller tensors alone; 0 if it cannot be.
static int cost_from_small(const stage *s, const int *costs) {
  const node *n = s->node;
  if (node_is_control(n) || node_must_be_stored(n) ||
      nominal_elements(n) * ir_bytes(n->element) < RECOMPUTE_BYTES)
    return 0;
  int cost = s->cost;
  EACH (read, s->reads) {
    if (!is_much_smaller(read.source, n) && !costs[read.source->id])
      return 0;
    cost += costs[read.source->id];
  }
  return cost <= MAX_RECOMPUTED_COST ? cost : 0;
}

void schedule_recomputation(graph *g, map *recomputed) {
  int *costs = NEW(g->arena, int, g->body->end->id + 1);
  EACH (n, g->nodes)
    if (n->stage)
      costs[n->id] = cost_from_small(n->stage, costs);
  for (int i = g->nodes.count - 1; i >= 0; i--) {
    const node *n = g->nodes.at[i];
    if (!costs[n->id])
      continue;
    EACH (link, n->stage->readers)
      if (link.reader->group != n->stage->group || map_get(recomputed, link.reader->node))
        map_put(g->arena, recomputed, n, n);
  }
}
