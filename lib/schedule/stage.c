#include "schedule/stage.h"

#include <stdlib.h>

stage *stage_add(arena *a, node *n) {
  n->stage = NEW(a, stage, 1);
  *n->stage = (stage){n, .vector = -1, .turn = -1};
  return n->stage;
}

extent stage_extent(const stage *s, int position) {
  return s->node->domain[s->loops.at[position]];
}

double stage_points(const stage *s, int from) {
  loop_set outer = 0;
  for (int i = 0; i < from; i++)
    outer |= LOOP(s->loops.at[i]);
  return nominal_points(s->node, ~outer);
}

int stage_lanes(const stage *s, const target *t) {
  if (s->vector < 0)
    return 1;
  // A narrower element is widened, or comes from a comparison of wider ones.
  int bytes = ir_bytes(s->node->element);
  return t->vector_bytes / (bytes < 4 ? 4 : bytes);
}

double stage_total_cost(const stage *s, const target *t) {
  return nominal_points(s->node, ~node_unrolled(s->node)) * s->cost / stage_lanes(s, t);
}

bool stage_spans_tiles(const stage *s) {
  for (int i = 0; i < s->tile.count; i++)
    if (s->node->reduced & LOOP(s->loops.at[i]))
      return true;
  return false;
}

stage *stage_within(stage *s, const graph_body *body) {
  while (s->node->body != body)
    s = s->node->body->owner->stage;
  return s;
}

stage_list stages_of(arena *a, const graph_body *body) {
  stage_list stages = {0};
  EACH (n, body->nodes)
    if (n->stage)
      PUSH(a, stages, n->stage);
  return stages;
}

static int by_order(const void *first, const void *second) {
  const stage *x = *(stage *const *)first, *y = *(stage *const *)second;
  if (x->group != y->group)
    return x->group - y->group;
  return x->nest != y->nest ? x->nest - y->nest : x->node->id - y->node->id;
}

group_list groups_of(arena *a, const graph_body *body) {
  stage_list stages = stages_of(a, body);
  if (stages.count)
    qsort((void *)stages.at, (size_t)stages.count, sizeof(stage *), by_order);
  group_list groups = {0};
  EACH (s, stages) {
    if (!groups.count || groups.at[groups.count - 1].id != s->group)
      PUSH(a, groups, (group){s->group});
    PUSH(a, groups.at[groups.count - 1].stages, s);
  }
  return groups;
}
