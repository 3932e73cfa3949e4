// Which nodes are stored and which are recomputed by their readers, and each stage's loops.
#include "schedule/stage.h"

#include <string.h>

// What it takes to get one element of a node.
typedef struct {
  int work, loads;
  int size; // in nodes
} effort;

static int cost_of_op(ir_op op) {
  if (ir_is(op, "arith.constant") || ir_is(op, "linalg.yield"))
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

static bool has_guard(const node *n) {
  if (n->kind == NODE_GENERIC)
    IR_EACH_OP (op, ir_body(n->op))
      if (ir_is(op, "ctl.guard"))
        return true;
  return false;
}

static bool is_read_repeatedly(const node *n) {
  EACH (user, n->users)
    if (user->body != n->body ||
        nominal_points(user, ALL_LOOPS) > SMALL_EXTENT * nominal_elements(n))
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
  return !node_is_pointwise(n) || node_is_pinned(n) || has_guard(n) || reads_what_is_overwritten(n);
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

static bool is_worth_storing(const node *n, effort e, const map *recomputed) {
  if (e.work + e.size > MAX_INLINE_COST || is_worth_turning(n))
    return true;
  return e.work && (is_read_repeatedly(n) || (n->users.count > 1 && !map_get(recomputed, n) &&
                                              e.work + e.loads > RECOMPUTE_COST));
}

// Appends the loops of a set in the order of an input that has them all, else in their own.
static void append_loops(arena *a, stage *s, loop_set loops) {
  const node *n = s->node;
  int order[MAX_LOOPS];
  for (int d = 0; d < n->loop_count; d++)
    order[d] = d;
  EACH (input, n->inputs)
    if (n->reduced && mlirAffineMapIsPermutation(input.map))
      for (int axis = 0; axis < n->loop_count; axis++)
        order[axis] = loop_of_expression(mlirAffineMapGetResult(input.map, axis));
  for (int i = 0; i < n->loop_count; i++)
    if (loops & LOOP(order[i]))
      PUSH(a, s->loops, order[i]);
}

// Each task tiles the rows, unless they are too few to share out.
static void order_contraction(arena *a, stage *s, contraction c, loop_set loops, const target *t) {
  const node *n = s->node;
  double rows = nominal(n->domain[c.m]);
  bool by_columns =
      t->threads > 1 && rows < MIN_CONTRACTION_ROWS * t->threads && rows < nominal(n->domain[c.n]);
  append_loops(a, s, loops & ~n->reduced & ~LOOP(c.m) & ~LOOP(c.n));
  PUSH(a, s->loops, by_columns ? c.n : c.m);
  s->tileable = s->loops.count;
  PUSH(a, s->loops, by_columns ? c.m : c.n);
  append_loops(a, s, loops & n->reduced);
  s->cost = 1;
}

// Only iterations that cannot write the same element may run in parallel.
static void order_scatter(arena *a, stage *s, loop_set loops) {
  loop_set distinct = 0;
  for (int axis = 0; axis < s->node->rank; axis++) {
    place p = place_of_write(a, s->node, axis);
    if (p.step)
      distinct |= p.loops;
  }
  append_loops(a, s, loops & distinct);
  s->tileable = s->loops.count;
  append_loops(a, s, loops & ~distinct);
}

// Tiling a reduced loop gives each task a copy of the whole output to accumulate in.
static bool may_tile(const node *n, int loop, const target *t) {
  return !(n->reduced & LOOP(loop)) ||
         nominal_elements(n) * sizeof(double) <= SMALL_ACCUMULATOR_BYTES ||
         nominal(n->domain[loop]) >= TERMS_PER_ACCUMULATOR * t->threads;
}

static void order_loops(arena *a, stage *s, const target *t) {
  const node *n = s->node;
  loop_set loops = ~node_unrolled(n);
  contraction c;
  if (node_is_contraction(n, &c)) {
    order_contraction(a, s, c, loops, t);
  } else if (n->kind == NODE_SCATTER) {
    order_scatter(a, s, loops);
  } else if (n->along >= 0) {
    append_loops(a, s, ~LOOP(n->along));
    s->tileable = s->loops.count;
    PUSH(a, s->loops, n->along);
  } else {
    append_loops(a, s, loops);
    if (s->loops.count && !may_tile(n, (int)s->loops.at[0], t)) {
      s->loops.count = 0;
      append_loops(a, s, loops & ~n->reduced);
      append_loops(a, s, loops & n->reduced);
    }
    while (s->tileable < s->loops.count && may_tile(n, (int)s->loops.at[s->tileable], t))
      s->tileable++;
  }
}

void schedule_stores(graph *g, const target *t, const map *recomputed) {
  effort *efforts = NEW(g->arena, effort, g->body->end->id + 1);
  EACH (n, g->nodes) {
    efforts[n->id] = (effort){0, 1, 1};
    n->stage = NULL;
    if (node_is_control(n))
      stage_add(g->arena, n);
    if (!node_is_computed(n))
      continue;
    effort e = effort_of(n, efforts);
    if (!node_must_be_stored(n) && !is_worth_storing(n, e, recomputed)) {
      efforts[n->id] = e;
      continue;
    }
    stage *s = stage_add(g->arena, n);
    s->cost = (e.work + e.loads + 1) * (int)nominal_points(n, node_unrolled(n) & ~n->reduced);
    order_loops(g->arena, s, t);
  }
}
