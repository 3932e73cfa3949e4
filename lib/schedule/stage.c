#include "schedule/stage.h"

#include <math.h>
#include <stdlib.h>

stage *stage_add(arena *a, node *n) {
  n->stage = NEW(a, stage, 1);
  *n->stage = (stage){n, .vector = -1, .turn = -1, .skips = -1};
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

static bool reduces_within(const stage *s, int depth) {
  loop_set combined = depth ? node_combined_loops(s->node) : 0;
  for (int i = 0; i < depth; i++)
    if (combined & LOOP(s->loops.at[i]))
      return true;
  return false;
}

bool stage_spans_tiles(const stage *s) {
  return reduces_within(s, s->tile.count);
}

bool stage_spans_tasks(const stage *s) {
  contraction c;
  return reduces_within(s, node_is_contraction(s->node, &c) ? s->split : s->tile.count);
}

double stage_row_points(const stage *s, int depth) {
  contraction c;
  if (!node_is_contraction(s->node, &c))
    return stage_points(s, depth);
  if (reduces_within(s, depth))
    return 1;
  return stage_points(s, depth) / fmax(nominal_points(s->node, s->node->reduced), 1);
}

int stage_column_loop(const stage *s) {
  int position = -1;
  EACH (loop, s->loops)
    position = s->node->reduced & LOOP(loop) ? loop_at : position;
  return s->vector < 0 || s->node->reduced & LOOP(s->vector) ? -1 : position;
}

int nest_column_loop(stage_list stages) {
  int position = -1;
  EACH (s, stages) {
    if (node_is_pointwise(s->node))
      continue;
    if (stage_column_loop(s) < 0 || (position >= 0 && position != stage_column_loop(s)))
      return -1;
    position = stage_column_loop(s);
  }
  return position;
}

int_list stage_tile(const stage *s, scope within) {
  if (within == WHOLE)
    return (int_list){0};
  return within == ONE_INNER_TILE && s->inner_tile.count ? s->inner_tile : s->tile;
}

scope stage_scope(const stage *s) {
  scope within = ONE_INNER_TILE;
  EACH (link, s->readers) {
    if (link.reader->group != s->group)
      return WHOLE;
    within = link.reader->band == s->band ? within : ONE_TILE;
  }
  return node_is_pinned(s->node) || stage_spans_tiles(s) ? WHOLE : within;
}

stage *stage_within(stage *s, const graph_body *body) {
  while (s->node->body != body)
    s = s->node->body->owner->stage;
  return s;
}

node_list stage_nodes(arena *a, const stage *s) {
  node_list nodes = {0};
  map seen = {0};
  PUSH(a, nodes, s->node);
  for (int i = 0; i < nodes.count; i++)
    EACH (input, nodes.at[i]->inputs)
      if (!input.source->stage && node_is_computed(input.source) && !map_get(&seen, input.source)) {
        map_put(a, &seen, input.source, input.source);
        PUSH(a, nodes, input.source);
      }
  return nodes;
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
  if (x->band != y->band)
    return x->band - y->band;
  return x->nest != y->nest ? x->nest - y->nest : x->node->id - y->node->id;
}

// Sorts the stages, and splits them where the number at this offset in a stage changes.
static group_list split(arena *a, stage_list stages, size_t field) {
  if (stages.count)
    qsort((void *)stages.at, (size_t)stages.count, sizeof(stage *), by_order);
  group_list parts = {0};
  EACH (s, stages) {
    int id = *(const int *)((const char *)s + field);
    if (!parts.count || parts.at[parts.count - 1].id != id)
      PUSH(a, parts, (group){id});
    PUSH(a, parts.at[parts.count - 1].stages, s);
  }
  return parts;
}

group_list groups_of(arena *a, const graph_body *body) {
  return split(a, stages_of(a, body), offsetof(stage, group));
}

group_list bands_of(arena *a, group g) {
  return split(a, g.stages, offsetof(stage, band));
}

group_list nests_of(arena *a, group g) {
  return split(a, g.stages, offsetof(stage, nest));
}
