#include "schedule/schedule.h"
#include "schedule/stage.h"

static void shape_group(arena *a, group g, const target *t) {
  schedule_tiles(a, g, t);
  schedule_bands(a, g, t);
  group_list bands = bands_of(a, g);
  int nests = 0;
  EACH (band, bands) {
    schedule_inner_tiles(a, band, t);
    nests = schedule_nests(a, band, nests);
  }
  group kept = {g.id};
  EACH (s, g.stages)
    if (s->node->stage)
      PUSH(a, kept.stages, s);
  schedule_masks(a, kept);
}

static void shape_groups(arena *a, const graph_body *body, const target *t) {
  group_list groups = groups_of(a, body);
  EACH (g, groups) {
    const node *first = g.stages.at[0]->node;
    for (const graph_body *inner = first->inner; inner; inner = inner->other)
      shape_groups(a, inner, t);
    if (!node_is_control(first))
      shape_group(a, g, t);
  }
}

static void keep_vector_breaks(arena *a, stage *s) {
  EACH (point, s->all_breaks) {
    bool matters =
        point.loop == s->vector && point.at > 0 && point.at < s->node->domain[point.loop].size;
    EACH (known, s->breaks)
      matters &= known != point.at;
    if (matters && s->breaks.count <= MAX_SEGMENTS * MAX_UNROLLED)
      PUSH(a, s->breaks, point.at);
  }
}

static void form_groups(graph *g, const target *t) {
  schedule_stores(g, t);
  schedule_trace(g);
  EACH (n, g->nodes)
    if (n->stage)
      schedule_vector_loop(n->stage, t);
  schedule_groups(g, t);
}

static bool fuse(arena *a, ir_op function, const target *t) {
  graph *g = schedule_copies(a, function);
  if (!g)
    return false;
  form_groups(g, t);
  if (schedule_recomputation(g)) {
    g = graph_read(a, function);
    form_groups(g, t);
  }
  shape_groups(a, g->body, t);
  schedule_trace(g); // through the stages that were dropped
  EACH (n, g->nodes)
    if (n->stage)
      keep_vector_breaks(a, n->stage);
  schedule_record(g, t);
  return true;
}

static bool run(pass_job *job) {
  target t;
  if (!target_from_options(job, &t))
    return false;
  IR_EACH_OP (function, ir_body(job->module))
    if (graph_is_function(function) && !schedule_is_recorded(function) &&
        !fuse(job->arena, function, &t))
      return false;
  return true;
}

const ct_pass ct_pass_fuse = {
    .name = "ct-fuse",
    .summary = "Decide what is stored, and how loops are fused, tiled and vectorised",
    .options = TARGET_OPTIONS,
    .run = run,
};
