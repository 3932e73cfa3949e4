#include "schedule/loops.h"

#include <string.h>

double nominal(extent e) {
  return e.size == IR_DYNAMIC ? NOMINAL_EXTENT : (double)e.size;
}

double nominal_points(const node *n, loop_set loops) {
  double points = 1;
  for (int d = 0; d < n->loop_count; d++)
    if (loops & LOOP(d))
      points *= nominal(n->domain[d]);
  return points;
}

double nominal_elements(const node *n) {
  double elements = 1;
  for (int axis = 0; axis < n->rank; axis++)
    elements *= nominal(n->shape[axis]);
  return elements;
}

bool node_is_beyond_cache(const node *n) {
  return nominal_elements(n) * ir_bytes(n->element) > CACHED_BYTES;
}

static bool unroll(const node *n, int loop, loop_set *unrolled) {
  int64_t size = n->domain[loop].size;
  if (size < 1 || size > SMALL_EXTENT || nominal_points(n, *unrolled | LOOP(loop)) > MAX_UNROLLED)
    return false;
  *unrolled |= LOOP(loop);
  return true;
}

static loop_set short_loops(const node *n) {
  if (n->along >= 0)
    return 0;
  // A reduction that has a long loop too keeps its leading ones, to share them with its neighbours.
  loop_set unrolled = 0;
  bool is_trailing = true;
  for (int d = n->loop_count - 1; d >= 0; d--) {
    bool reduces = n->reduced & LOOP(d);
    if (n->domain[d].size == 1 || (reduces && is_trailing))
      unroll(n, d, &unrolled);
    is_trailing &= !reduces || unrolled & LOOP(d);
  }
  // With no long loop to vectorise instead, only a handful of elements are better off as scalars.
  bool has_long_loop = false;
  for (int d = 0; d < n->loop_count; d++)
    has_long_loop |= nominal(n->domain[d]) > SMALL_EXTENT;
  if (!has_long_loop && nominal_points(n, ~unrolled) > SMALL_EXTENT)
    return unrolled;
  bool scatters = n->kind == NODE_SCATTER;
  for (int i = (scatters ? n->loop_count : n->rank) - 1; i >= 0; i--)
    if (!unroll(n, scatters ? i : n->loop_of_axis[i], &unrolled))
      break;
  return unrolled;
}

bool node_is_computed(const node *n) {
  return n->kind == NODE_SPLAT || n->kind == NODE_GENERIC || n->kind == NODE_VIEW ||
         n->kind == NODE_SCATTER || n->along >= 0;
}

bool node_is_pointwise(const node *n) {
  return n->kind == NODE_SPLAT || n->kind == NODE_VIEW ||
         (n->kind == NODE_GENERIC && !(n->reduced & ~node_unrolled(n)));
}

bool node_is_pinned(const node *n) {
  EACH (user, n->users) {
    if (!node_is_computed(user) || user->kind == NODE_SORT ||
        (user->kind == NODE_SCATTER && user->inputs.at[0].source == n))
      return true;
    EACH (source, user->needs)
      if (source == n)
        return true;
  }
  return n->kind == NODE_SCATTER || n->kind == NODE_SORT || !node_is_computed(n);
}

bool node_is_given(const node *n) {
  while (n->kind == NODE_VIEW && n->inputs.count == 1)
    n = n->inputs.at[0].source;
  return n->kind == NODE_ARGUMENT || n->kind == NODE_CONSTANT || n->kind == NODE_CARRY;
}

static bool has_term(const node *n, const char *name) {
  return n->kind == NODE_GENERIC && ir_is(ir_definition(node_term(n)), name);
}

bool node_fuses_into_sum(const node *n) {
  if (!has_term(n, "arith.mulf") || n->combine || n->users.count != 1 ||
      ir_has(n->op, SCHEDULE_ROUNDED))
    return false;
  const node *user = n->users.at[0];
  return has_term(user, "arith.addf") || has_term(user, "arith.subf") ||
         (user->combine && strcmp(user->combine, "arith.addf") == 0);
}

int node_axis_of_loop(const node *n, int loop) {
  int found = -1;
  for (int axis = 0; axis < n->rank; axis++) {
    if (n->loop_of_axis[axis] != loop)
      continue;
    if (found >= 0 || !extent_equal(n->shape[axis], n->domain[loop]))
      return -1;
    found = axis;
  }
  return found;
}

void node_layout(const node *n, bool row_major, int *axes) {
  loop_set unrolled = row_major || n->kind == NODE_SCATTER ? 0 : node_unrolled(n);
  for (int outer = 1, placed = 0; outer >= 0; outer--)
    for (int axis = 0; axis < n->rank; axis++)
      if ((unrolled && unrolled & LOOP(n->loop_of_axis[axis])) == outer)
        axes[placed++] = axis;
}

loop_set node_input_loops(const node *n, int i) {
  node_input input = n->inputs.at[i];
  loop_set loops = 0;
  for (int axis = 0; axis < input.source->rank; axis++) {
    int loop = loop_of_expression(mlirAffineMapGetResult(input.map, axis));
    loops |= loop < 0 ? 0 : LOOP(loop);
  }
  return loops;
}

static int last_output_loop(const node *n, loop_set among) {
  for (int axis = n->rank - 1; axis >= 0; axis--)
    if (among & LOOP(n->loop_of_axis[axis]))
      return n->loop_of_axis[axis];
  return -1;
}

static bool sums_products(const node *n) {
  if (n->kind != NODE_GENERIC || n->inputs.count != 2 || !n->combine ||
      strcmp(n->combine, "arith.addf") != 0)
    return false;
  ir_op term = ir_definition(node_term(n));
  ir_block body = ir_body(n->op);
  return ir_is(term, "arith.mulf") && IR_SAME(ir_operand(term, 0), ir_argument(body, 0)) &&
         IR_SAME(ir_operand(term, 1), ir_argument(body, 1));
}

bool node_is_contraction(const node *n, contraction *roles) {
  if (!sums_products(n))
    return false;
  loop_set brief = short_loops(n), uses[] = {node_input_loops(n, 0), node_input_loops(n, 1)};
  loop_set inner = n->reduced & uses[0] & uses[1] & ~brief;
  roles->n = last_output_loop(n, ~brief);
  if (nominal_points(n, brief & ~n->reduced) > 1 || !inner || roles->n < 0)
    return false;
  roles->b = (uses[1] & LOOP(roles->n)) != 0;
  roles->a = !roles->b;
  roles->m = last_output_loop(n, uses[roles->a] & ~uses[roles->b] & ~brief);
  roles->k = 63 - __builtin_clzll(inner);
  return roles->m >= 0 && !(uses[roles->a] & LOOP(roles->n));
}

loop_set node_unrolled(const node *n) {
  contraction roles;
  loop_set unrolled = short_loops(n);
  // A micro-kernel has registers enough at work without copies of itself.
  if (node_is_contraction(n, &roles))
    for (int d = 0; d < n->loop_count; d++)
      unrolled &= n->domain[d].size == 1 ? ALL_LOOPS : ~LOOP(d);
  return unrolled;
}
