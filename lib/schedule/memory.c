// The memory plan: tensors whose lives do not overlap share a slot.
#include "schedule/schedule.h"
#include "schedule/stage.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  const node *node;
  int first, last; // groups, or nests for scratch
  int slot;
} life;

typedef LIST(life *) life_list;

typedef struct {
  arena *arena;
  life_list lives;
  map life_of;  // by home; a carry's is its spare's
  map provided; // homes whose memory comes from the caller or from a loop
} planner;

static int by_birth(const void *first, const void *second) {
  const life *x = *(life *const *)first, *y = *(life *const *)second;
  return x->first != y->first ? x->first - y->first : x->node->id - y->node->id;
}

// Gives each life the free slot that is nearest to it in size, and returns the number of slots.
static int assign_slots(arena *a, life_list lives) {
  typedef struct {
    double bytes;
    int last;
  } slot;
  LIST(slot) slots = {0};
  if (lives.count)
    qsort((void *)lives.at, (size_t)lives.count, sizeof(life *), by_birth);
  EACH (l, lives) {
    double bytes = ir_bytes(l->node->element) * nominal_elements(l->node), nearest = INFINITY;
    l->slot = slots.count;
    EACH (s, slots)
      if (s.last < l->first && fabs(s.bytes - bytes) < nearest) {
        nearest = fabs(s.bytes - bytes);
        l->slot = s_at;
      }
    if (l->slot == slots.count)
      PUSH(a, slots, (slot){0});
    slots.at[l->slot] = (slot){fmax(bytes, slots.at[l->slot].bytes), l->last};
  }
  return slots.count;
}

static life *add_life(arena *a, life_list *lives, const node *n, int first, int last) {
  life *l = NEW(a, life, 1);
  *l = (life){n, first, last};
  PUSH(a, *lives, l);
  return l;
}

static void record(const life *l, const char *name) {
  ir_set(l->node->op, name, ir_int_attr(mlirOperationGetContext(l->node->op), l->slot));
}

static int last_group(const stage *s) {
  int last = s->group;
  for (const graph_body *inner = s->node->inner; inner; inner = inner->other)
    EACH (n, inner->nodes) {
      int within = n->stage ? last_group(n->stage) : 0;
      last = within > last ? within : last;
    }
  return last;
}

// A tensor that is used in a loop lives through all of that loop.
static void touch(planner *p, const node *n, stage *s) {
  const node *home = n->home;
  if (map_get(&p->provided, home) ||
      (!home->stage && home->kind != NODE_EMPTY && home->kind != NODE_OUTCOME))
    return;
  s = stage_within(s, home->body);
  life *l = map_get(&p->life_of, home);
  if (!l) {
    l = add_life(p->arena, &p->lives, home, s->group, s->group);
    map_put(p->arena, &p->life_of, home, l);
  }
  int last = last_group(s);
  l->last = last > l->last ? last : l->last;
}

// A band's nests take turns many times, so a tensor that enters or leaves one lives through it all.
static void add_scratch_life(planner *p, life_list *lives, const stage *s, const life *bands) {
  bool crosses = stage_scope(s) == ONE_TILE;
  life *l = add_life(p->arena, lives, s->node, crosses ? bands[s->band].first : s->nest, s->nest);
  EACH (link, s->readers) {
    int last = crosses ? bands[link.reader->band].last : link.reader->nest;
    l->last = last > l->last ? last : l->last;
  }
  map_put(p->arena, &p->provided, s->node, s);
}

static void plan_scratch(planner *p, group g) {
  life *bands = NEW(p->arena, life, g.stages.at[g.stages.count - 1]->band + 1);
  for (int i = g.stages.count - 1; i >= 0; i--)
    bands[g.stages.at[i]->band].first = g.stages.at[i]->nest;
  EACH (s, g.stages)
    bands[s->band].last = s->nest;
  life_list lives = {0};
  EACH (s, g.stages)
    if (stage_scope(s) != WHOLE)
      add_scratch_life(p, &lives, s, bands);
  assign_slots(p->arena, lives);
  EACH (l, lives)
    record(l, PLAN_SCRATCH);
}

static bool reads_own_position(const node *reader, const node *source) {
  if (reader->kind != NODE_GENERIC)
    return false;
  for (int axis = 0; axis < reader->rank; axis++)
    if (reader->loop_of_axis[axis] != axis)
      return false;
  EACH (input, reader->inputs)
    if (input.source == source && !mlirAffineMapIsIdentity(input.map))
      return false;
  return !reader->reduced && reader->body == source->body;
}

// Whether nothing can read an element of a carry after its next value has been written.
static bool updates_in_place(const node *carry, const node *next) {
  const node *n = carry;
  while (n != next && n->users.count == 1 && reads_own_position(n->users.at[0], n))
    n = n->users.at[0];
  return n == next || next->home == carry;
}

static void plan_body(planner *p, const graph_body *body);

static void plan_control(planner *p, stage *s) {
  EACH (outcome, s->node->outcomes)
    touch(p, outcome, s);
  for (const graph_body *inner = s->node->inner; inner; inner = inner->other) {
    EACH (carry, inner->arguments)
      if (!updates_in_place(carry, inner->end->inputs.at[carry_at].source))
        map_put(p->arena, &p->life_of, carry,
                add_life(p->arena, &p->lives, carry, s->group, last_group(s)));
    plan_body(p, inner);
  }
}

static void plan_body(planner *p, const graph_body *body) {
  EACH (result, body->end->inputs)
    map_put(p->arena, &p->provided, result.source->home, body);
  group_list groups = groups_of(p->arena, body);
  EACH (g, groups) {
    plan_scratch(p, g);
    EACH (s, g.stages) {
      EACH (read, s->reads)
        touch(p, read.source, s);
      if (node_is_control(s->node))
        plan_control(p, s);
      else
        touch(p, s->node, s);
    }
  }
}

static void record_control(const planner *p, const node *n) {
  int_list slots = {0};
  EACH (tensor, n->kind == NODE_LOOP ? n->inner->arguments : n->outcomes) {
    const life *l = map_get(&p->life_of, tensor);
    PUSH(p->arena, slots, l ? l->slot : -1);
  }
  ir_set(n->op, n->kind == NODE_LOOP ? PLAN_SPARES : PLAN_OUTCOMES,
         ir_ints_attr(p->arena, mlirOperationGetContext(n->op), slots.count, slots.at));
}

static bool plan(arena *a, ir_op function) {
  if (!schedule_is_recorded(function))
    return ir_error(function, "has no schedule; run --ct-fuse first");
  graph *g = graph_read(a, function);
  if (!g || !schedule_restore(g, &(target){0}))
    return false;
  planner p = {a};
  plan_body(&p, g->body);
  int slots = assign_slots(a, p.lives);
  ir_set(function, PLAN_SLOTS, ir_int_attr(mlirOperationGetContext(function), slots));
  EACH (l, p.lives)
    if (l->node->kind != NODE_CARRY && l->node->kind != NODE_OUTCOME)
      record(l, PLAN_SLOT);
  EACH (n, g->nodes)
    if (node_is_control(n))
      record_control(&p, n);
  return true;
}

static bool run(pass_job *job) {
  IR_EACH_OP (function, ir_body(job->module))
    if (graph_is_function(function) && !plan(job->arena, function))
      return false;
  return true;
}

const ct_pass ct_pass_plan_memory = {
    .name = "ct-plan-memory",
    .summary = "Give each stored tensor a place in the workspace or in a task's scratch",
    .run = run,
};
