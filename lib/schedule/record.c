// A stage's decisions as attributes of its op, which are all that later passes know of them.
#include "schedule/stage.h"

static void set_int(ir_op op, const char *name, int64_t value) {
  ir_set(op, name, ir_int_attr(mlirOperationGetContext(op), value));
}

static void set_list(arena *a, ir_op op, const char *name, int_list list) {
  if (list.count)
    ir_set(op, name, ir_ints_attr(a, mlirOperationGetContext(op), list.count, list.at));
}

void schedule_record(const graph *g, const target *t) {
  set_int(g->function, "ct.threads", t->threads);
  EACH (n, g->nodes) {
    const stage *s = n->stage;
    if (!s)
      continue;
    set_int(n->op, "ct.group", s->group);
    if (node_is_control(n))
      continue;
    if (s->band)
      set_int(n->op, "ct.band", s->band);
    set_int(n->op, "ct.nest", s->nest);
    set_int(n->op, "ct.cost", s->cost);
    if (s->vector >= 0)
      set_int(n->op, "ct.vector", s->vector);
    if (s->split < s->tile.count)
      set_int(n->op, "ct.split", s->split);
    if (s->skips >= 0)
      set_int(n->op, "ct.skips", s->skips);
    if (s->turn >= 0)
      set_int(n->op, "ct.turn", s->turn);
    set_list(g->arena, n->op, "ct.loops", s->loops);
    set_list(g->arena, n->op, "ct.tile", s->tile);
    set_list(g->arena, n->op, "ct.inner_tile", s->inner_tile);
    set_list(g->arena, n->op, "ct.breaks", s->breaks);
  }
}

bool schedule_is_recorded(ir_op function) {
  return ir_has(function, "ct.threads");
}

static int_list get_list(arena *a, ir_op op, const char *name) {
  int_list list = {0};
  for (int i = 0; i < ir_length(ir_get(op, name)); i++)
    PUSH(a, list, ir_int_item(ir_get(op, name), i));
  return list;
}

// Catches IR that was changed after it was scheduled. It does not prove a schedule right.
static bool fits(const stage *s) {
  loop_set covered = node_unrolled(s->node);
  bool has_vector = s->vector < 0;
  EACH (loop, s->loops) {
    if (loop < 0 || loop >= s->node->loop_count || covered & LOOP(loop))
      return false;
    covered |= LOOP(loop);
    has_vector |= loop == s->vector;
  }
  for (scope within = ONE_TILE; within < SCOPES; within++)
    EACH (size, stage_tile(s, within))
      if (size < 1 || size_at >= s->loops.count)
        return false;
  return has_vector && s->split >= 0 && s->split <= s->tile.count &&
         s->turn < s->node->loop_count && __builtin_popcountll(covered) == s->node->loop_count;
}

bool schedule_restore(graph *g, target *t) {
  t->threads = (int)ir_get_int(g->function, "ct.threads", 1);
  EACH (n, g->nodes) {
    if (!node_is_computed(n) && !node_is_control(n))
      continue;
    if (!ir_has(n->op, "ct.group")) {
      if (node_must_be_stored(n))
        return ir_error(n->op, "has no schedule; run --ct-fuse on IR that has none");
      continue;
    }
    stage *s = stage_add(g->arena, n);
    s->group = (int)ir_get_int(n->op, "ct.group", 0);
    s->band = (int)ir_get_int(n->op, "ct.band", 0);
    s->nest = (int)ir_get_int(n->op, "ct.nest", 0);
    s->cost = (int)ir_get_int(n->op, "ct.cost", 1);
    s->vector = (int)ir_get_int(n->op, "ct.vector", -1);
    s->turn = (int)ir_get_int(n->op, "ct.turn", -1);
    s->skips = (int)ir_get_int(n->op, "ct.skips", -1);
    s->loops = get_list(g->arena, n->op, "ct.loops");
    s->tile = get_list(g->arena, n->op, "ct.tile");
    s->split = (int)ir_get_int(n->op, "ct.split", s->tile.count);
    s->inner_tile = get_list(g->arena, n->op, "ct.inner_tile");
    s->breaks = get_list(g->arena, n->op, "ct.breaks");
    if (!fits(s))
      return ir_error(n->op, "has a schedule that does not fit its loops");
  }
  schedule_trace(g);
  return true;
}
