// Store or recompute, once the groups are known. A table of all pairs of points costs nothing while
// it stays in a tile, but if a later group reads it, it is better made again than kept whole. That
// group gets copies of the ops that make it.
#include "schedule/stage.h"

#include <math.h>

// How a large stage could be made from much smaller tensors alone.
typedef struct {
  int cost;            // 0 if it cannot be
  const node *product; // the contraction that this takes, if any
  double saved;        // for a contraction: the bytes that making it again would keep from memory
} recipe;

typedef struct {
  arena *arena;
  recipe *recipes; // by node
  const graph_body *body;
  int group;
  map copies; // for that group, by node
  bool changed;
} rewrite;

static double bytes_of(const node *n) {
  return nominal_elements(n) * ir_bytes(n->element);
}

static bool is_much_smaller(const node *source, const node *n) {
  return SMALL_EXTENT * nominal_elements(source) <= nominal_elements(n);
}

// A layer's weights meet every row, so its result grows no faster than its input.
static bool pairs_rows(const node *n) {
  return node_is_contraction(n, &(contraction){0}) && !node_is_pinned(n) &&
         node_is_given(n->inputs.at[0].source) == node_is_given(n->inputs.at[1].source);
}

static bool is_read_sparsely(const stage *s, stage_read read) {
  if (is_much_smaller(read.source, s->node))
    return true;
  return s->node->reduced && is_much_smaller(s->node->inputs.at[read.input].source, s->node);
}

static recipe recipe_of(const stage *s, const recipe *recipes) {
  const node *n = s->node;
  if (node_is_control(n) || bytes_of(n) < RECOMPUTE_BYTES ||
      (node_must_be_stored(n) && !pairs_rows(n)))
    return (recipe){0};
  recipe r = {s->cost};
  if (!node_is_pointwise(n))
    r = (recipe){(int)fmin(nominal_points(n, n->reduced), MAX_RECOMPUTED_COST + 1), n};
  EACH (read, s->reads) {
    recipe part = recipes[read.source->id];
    if (!is_read_sparsely(s, read) && !part.cost)
      return (recipe){0};
    r.cost += part.cost;
    r.product = r.product ? r.product : part.product;
  }
  return r.cost <= MAX_RECOMPUTED_COST ? r : (recipe){0};
}

static bool pays(const rewrite *w, const node *n) {
  recipe r = w->recipes[n->id];
  return r.cost && n->body == w->body &&
         (!r.product || w->recipes[r.product->id].saved >= RECOMPUTE_PRODUCT_BYTES);
}

static ir_value value_for_group(rewrite *w, const node *n);

// Points an op that stands for a node at the group's own values. False if none differs.
static bool redirect(rewrite *w, const node *n, ir_op op) {
  bool differs = false;
  for (int i = 0; i < ir_operand_count(n->op); i++)
    EACH (input, n->inputs)
      if (IR_SAME(ir_operand(n->op, i), input.source->value) &&
          !IR_SAME(value_for_group(w, input.source), input.source->value)) {
        differs = true;
        if (!IR_NULL(op))
          mlirOperationSetOperand(op, i, value_for_group(w, input.source));
      }
  return differs;
}

static ir_value copy_of(rewrite *w, const node *n) {
  ir_attr yes = mlirUnitAttrGet(mlirOperationGetContext(n->op));
  // A copy may have other users than its original, and must round as that does all the same.
  if (n->stage || n->users.count > 1)
    ir_set(n->op, SCHEDULE_ROUNDED, yes);
  ir_builder b = ir_after(w->arena, n->op);
  ir_op copy = ir_clone(&b, n->op, &(map){0});
  ir_set(copy, SCHEDULE_AGAIN, yes);
  redirect(w, n, copy);
  w->changed = true;
  return ir_result(copy, 0);
}

static ir_value value_for_group(rewrite *w, const node *n) {
  ir_value value = {map_get(&w->copies, n)};
  if (IR_NULL(value)) {
    bool copies = n->stage ? n->stage->group != w->group && pays(w, n)
                           : node_is_computed(n) && redirect(w, n, (ir_op){0});
    value = copies ? copy_of(w, n) : n->value;
    map_put(w->arena, &w->copies, n, value.ptr);
  }
  return value;
}

bool schedule_recomputation(graph *g) {
  rewrite w = {g->arena, NEW(g->arena, recipe, g->body->end->id + 1)};
  EACH (n, g->nodes) {
    if (!n->stage)
      continue;
    recipe r = w.recipes[n->id] = recipe_of(n->stage, w.recipes);
    if (r.product && stage_scope(n->stage) == WHOLE)
      w.recipes[r.product->id].saved += bytes_of(n);
  }
  EACH (end, g->nodes) {
    group_list groups = end->kind == NODE_END ? groups_of(g->arena, end->body) : (group_list){0};
    w.body = end->body;
    for (int i = groups.count - 1; i >= 0; i--) { // so that an op is copied before it is changed
      group readers = groups.at[i];
      w.group = readers.id;
      w.copies = (map){0};
      EACH (s, readers.stages)
        if (!node_is_control(s->node))
          redirect(&w, s->node, s->node->op);
    }
  }
  return w.changed;
}
