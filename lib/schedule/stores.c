// Which nodes are stored and which are recomputed by their readers.
#include "schedule/stage.h"

#include <string.h>

// What it takes to get one element of a node.
typedef struct {
  int work, loads;
  int size; // in nodes
} effort;

static int cost_of_op(ir_op op) {
  if (ir_is(op, "arith.constant") || ir_is(op, "linalg.yield") || ir_is(op, "arith.index_cast") ||
      ir_is(op, "arith.extui") || ir_is(op, "arith.trunci"))
    return 0;
  if (math_size(ir_name(op)))
    return math_size(ir_name(op));
  if (ir_is(op, "math.sqrt") || strstr(ir_name(op), "div") || strstr(ir_name(op), "rem"))
    return DIVIDE_COST;
  return 1;
}

static int own_work(const node *n) {
  int work = n->kind == NODE_SORT ? SORT_COST : 0;
  if (n->kind == NODE_GENERIC)
    IR_EACH_OP (op, ir_body(n->op))
      work += cost_of_op(op);
  if (n->kind == NODE_VIEW)
    work = n->source_count - 1 + (n->inputs.count > n->source_count ? DIVIDE_COST : 0);
  return work;
}

static effort effort_of(const node *n, const effort *efforts) {
  effort total = {own_work(n), 0, 1};
  EACH (input, n->inputs) {
    effort e = efforts[input.source->id];
    total = (effort){total.work + e.work, total.loads + e.loads, total.size + e.size};
  }
  int terms = (int)nominal_points(n, n->reduced & node_unrolled(n));
  return (effort){total.work * terms, total.loads * terms, total.size * terms};
}

bool node_has_guard(const node *n) {
  if (n->kind == NODE_GENERIC)
    IR_EACH_OP (op, ir_body(n->op))
      if (ir_is(op, "ctl.guard"))
        return true;
  return false;
}

// A view that costs nothing, such as a window, passes the need on to its source.
static bool is_read_repeatedly(const node *n) {
  EACH (user, n->users)
    if (user->body != n->body ||
        nominal_points(user, ALL_LOOPS) > SMALL_EXTENT * nominal_elements(n) ||
        (user->kind == NODE_VIEW && user->inputs.count == 1 &&
         nominal_elements(user) > nominal_elements(n) && is_read_repeatedly(user)))
      return true;
  return false;
}

static bool reads_what_is_overwritten(const node *n) {
  EACH (input, n->inputs)
    if (node_heir(input.source))
      return true;
  return false;
}

bool node_must_be_stored(const node *n) {
  return !node_is_pointwise(n) || node_is_pinned(n) || node_has_guard(n) ||
         reads_what_is_overwritten(n);
}

// Whether a view reads its last axis from an outer one of the source, and could read an outer one
// from the source's last.
static bool transposes(const node *n) {
  if (n->kind != NODE_VIEW || n->source_count > 1 || n->rank < 2)
    return false;
  node_input input = n->inputs.at[0];
  bool moves_last = false;
  for (int axis = 0; axis + 1 < input.source->rank; axis++)
    moves_last |= loop_of_expression(mlirAffineMapGetResult(input.map, axis)) == n->rank - 1;
  int inner = moves_last
                  ? loop_of_expression(mlirAffineMapGetResult(input.map, input.source->rank - 1))
                  : -1;
  return inner >= 0 && inner != n->rank - 1 && nominal(n->shape[inner]) >= MIN_TURN_EXTENT &&
         nominal(n->shape[n->rank - 1]) >= MIN_TURN_EXTENT;
}

// Elementwise work on a transpose would gather, where a stage of its own can turn whole squares.
static bool is_worth_turning(const node *n) {
  EACH (user, n->users)
    if (user->kind == NODE_GENERIC && !user->reduced && transposes(n))
      return true;
  return false;
}

static bool is_worth_storing(const node *n, effort e) {
  if ((e.work + e.size > MAX_INLINE_COST && !node_fuses_into_sum(n)) || is_worth_turning(n) ||
      ir_has(n->op, SCHEDULE_STORED))
    return true;
  if (!e.loads && e.work <= MAX_INDEX_COST)
    return false;
  return e.work &&
         (is_read_repeatedly(n) || (n->users.count > 1 && e.work + e.loads > RECOMPUTE_COST));
}

void schedule_stores(graph *g, const target *t) {
  effort *efforts = NEW(g->arena, effort, g->body->end->id + 1);
  EACH (n, g->nodes) {
    efforts[n->id] = (effort){0, 1, 1};
    n->stage = NULL;
    if (node_is_control(n))
      stage_add(g->arena, n);
    if (!node_is_computed(n))
      continue;
    effort e = effort_of(n, efforts);
    if (!node_must_be_stored(n) && !is_worth_storing(n, e)) {
      efforts[n->id] = e;
      continue;
    }
    stage *s = stage_add(g->arena, n);
    s->cost = (e.work + e.loads + 1) * (int)nominal_points(n, node_unrolled(n) & ~n->reduced);
    schedule_loop_order(g->arena, s, t);
  }
}
