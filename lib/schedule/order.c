// The order of a stage's loops, which decides the stages that it can share tiles with.
#include "schedule/stage.h"

#include <string.h>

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

// The operand that is most worth making a tile at a time, if it is larger than the result.
static const node_input *largest_operand(const node *n) {
  const node_input *largest = NULL;
  for (int i = 0; i < n->inputs.count; i++) {
    const node *source = n->inputs.at[i].source;
    if (!node_is_given(source) &&
        nominal_elements(source) > nominal_elements(largest ? largest->source : n))
      largest = &n->inputs.at[i];
  }
  return largest;
}

// Whether to sum over tiles of an operand, in place of storing it whole. `outer` are the loops
// that come before.
static bool may_accumulate(const node *n, const node *operand, loop_set outer) {
  double bytes = nominal_points(n, ~n->reduced & ~outer) * ir_bytes(n->element);
  return nominal_elements(operand) >=
         nominal_elements(n) * (bytes <= CACHED_BYTES ? SMALL_EXTENT : TERMS_PER_ACCUMULATOR);
}

static loop_set set_of(int_list loops) {
  loop_set set = 0;
  EACH (loop, loops)
    set |= LOOP(loop);
  return set;
}

// The outer loops go through the largest tensor in its own order, as far as one of the
// micro-kernel's. False if that is not possible.
static bool follow_largest(arena *a, stage *s, contraction c, loop_set loops) {
  const node *n = s->node;
  const node_input *operand = largest_operand(n);
  for (int axis = 0; axis < (operand ? operand->source : n)->rank; axis++) {
    int loop = operand ? loop_of_expression(mlirAffineMapGetResult(operand->map, axis))
                       : n->loop_of_axis[axis];
    if (loop < 0 || !(loops & ~set_of(s->loops) & LOOP(loop)))
      continue;
    if (operand && n->reduced & LOOP(loop) && !may_accumulate(n, operand->source, set_of(s->loops)))
      break;
    PUSH(a, s->loops, loop);
    if (loop == c.m || loop == c.k)
      return true;
    if (loop == c.n)
      break;
  }
  s->loops.count = 0;
  return false;
}

// Tasks that took a few rows each would all read the whole of the other operand.
static bool is_deep(const node *n, contraction c) {
  return n->domain[c.k].size != IR_DYNAMIC && nominal_elements(n) <= NOMINAL_EXTENT &&
         nominal_points(n, n->reduced) >= 4 * nominal_elements(n);
}

// Tasks share out the rows, unless they are too few.
static void order_contraction(arena *a, stage *s, contraction c, loop_set loops, const target *t) {
  const node *n = s->node;
  double rows = nominal_points(n, ~n->reduced & ~LOOP(c.n));
  int enough = node_is_beyond_cache(n->inputs.at[c.b].source) ? MIN_CONTRACTION_ROWS : SMALL_EXTENT;
  bool by_columns = t->threads > 1 && rows < enough * t->threads && rows < nominal(n->domain[c.n]);
  if (is_deep(n, c) && (by_columns || !largest_operand(n))) {
    append_loops(a, s, loops & n->reduced);
  } else if (by_columns || !follow_largest(a, s, c, loops)) {
    append_loops(a, s, loops & ~n->reduced & ~LOOP(c.m) & ~LOOP(c.n));
    PUSH(a, s->loops, by_columns ? c.n : c.m);
  }
  s->tileable = s->loops.count;
  append_loops(a, s, loops & ~set_of(s->loops) & ~n->reduced);
  append_loops(a, s, loops & ~set_of(s->loops));
  s->cost = 1;
}

// Whether a scatter adds so many narrow rows into so few that each task should have a copy of them.
static bool may_scatter_apart(const node *n, loop_set combined, const target *t) {
  double elements = nominal_elements(n);
  return n->combine && strstr(n->combine, "add") &&
         mlirShapedTypeHasStaticShape(ir_type_of(n->value)) &&
         elements * sizeof(double) <= BLOCK_BYTES &&
         nominal_points(n, ~combined) * ir_bytes(n->element) <
             MAX_VECTOR_REGISTERS * t->vector_bytes * t->threads &&
         nominal_points(n, ALL_LOOPS) >= elements * TERMS_PER_ACCUMULATOR * t->threads;
}

// Otherwise only steps that cannot write the same element may run in parallel.
static void order_scatter(arena *a, stage *s, loop_set loops, const target *t) {
  loop_set combined = node_combined_loops(s->node);
  if (may_scatter_apart(s->node, combined, t)) {
    append_loops(a, s, loops);
    s->tileable = s->loops.count;
    return;
  }
  append_loops(a, s, loops & ~combined);
  s->tileable = s->loops.count;
  append_loops(a, s, loops & combined);
}

// Tiling a reduced loop gives each task a copy of the whole output to accumulate in.
static bool may_tile(const node *n, int loop, const target *t) {
  return !(n->reduced & LOOP(loop)) ||
         nominal_elements(n) * sizeof(double) <= SMALL_ACCUMULATOR_BYTES ||
         nominal(n->domain[loop]) >= TERMS_PER_ACCUMULATOR * t->threads;
}

void schedule_loop_order(arena *a, stage *s, const target *t) {
  const node *n = s->node;
  loop_set loops = ~node_unrolled(n);
  contraction c;
  if (node_is_contraction(n, &c)) {
    order_contraction(a, s, c, loops, t);
  } else if (n->kind == NODE_SCATTER) {
    order_scatter(a, s, loops, t);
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
