// Moves contractions out of loops. One large contraction reads its matrix once, and fills the
// registers and the threads, where a step's reads all of it for a few rows.
#include "autodiff/activity.h"
#include "autodiff/batch.h"
#include "autodiff/loops.h"
#include "autodiff/residuals.h"

enum {
  // It pays if the matrix is at least this share of the two tensors that must be stacked.
  MATRIX_SHARE = 2,
  // The new stacks must be within this many bytes, or this multiple of the loop's own.
  FREE_BYTES = 32 << 20,
  STACK_GROWTH = 4,
};

typedef struct {
  ct_builder *b;
  const ct_node *scan;
  const ct_body *body;
  int carries;
  double room; // for new stacks, in bytes a step
  map scanned; // the values of the body that follow from its slices alone
  map values;  // from the old body to the new
  loop loop;
} mover;

// False for a loop that may skip steps, or that was told to save memory.
static bool survey(const ct_node *scan, mover *m) {
  ct_builder *b = scan->builder;
  loop_form form = scan_form(scan);
  *m = (mover){b, scan, scan->body, scan_carry_count(scan)};
  if (form.count || form.stops || form.branch || form.recomputes || form.snapshots ||
      b->mode.snapshots)
    return false;
  for (int i = m->carries; i < scan->operands.count; i++) {
    activate(&m->scanned, m->body->parameters.items[i]);
    m->room += STACK_GROWTH * estimated_bytes(m->body->parameters.items[i]);
  }
  for (int i = m->carries; i < scan->results.count; i++)
    m->room += STACK_GROWTH * estimated_bytes(m->body->results.items[i]);
  int64_t steps = ct_static(form.length);
  if (steps > 0 && FREE_BYTES / (double)steps > m->room)
    m->room = FREE_BYTES / (double)steps;
  return steps == CT_DYNAMIC || steps > 1;
}

static bool pays(mover *m, double matrix, double first, double second, double stacked) {
  if (MATRIX_SHARE * matrix < first + second || stacked > m->room)
    return false;
  m->room -= stacked;
  return true;
}

static void reopen(mover *m) {
  m->loop = loop_begin(m->b, scan_form(m->scan));
  for (int i = 0; i < m->scan->operands.count; i++)
    map_put(m->b->arena, &m->values, m->body->parameters.items[i],
            (i < m->carries ? loop_carry : loop_slice)(&m->loop, ct_operand(m->scan, i)));
}

// The nodes that `values` holds already are left out.
static void replay_others(mover *m) {
  EACH (node, m->body->nodes)
    if (!map_get(&m->values, node->results.items[0]))
      replay_node(node, &m->values);
}

// Gives the new loop's results for the old one's. It also has any stacks that were added to it.
static ct_values close_loop(mover *m) {
  map results = {0};
  for (int i = 0; i < m->scan->results.count; i++)
    (i < m->carries ? loop_next : loop_stack)(
        &m->loop, (loop_output){mapped(&m->values, m->body->results.items[i]), &results,
                                m->scan->results.items[i]});
  m->b->location = m->scan->location;
  loop_end(&m->loop);
  return mapped_all(m->b, &results, m->scan->results);
}

// Before the loop

static bool is_invariant(const mover *m, ct_value x) {
  return x->body != m->body;
}

// Notes a node that could run for all steps at once, at no more than a view's cost in memory.
static void note_scanned(mover *m, const ct_node *node) {
  const ct_op *op = node->op;
  bool scanned = ct_is_elementwise(op) || (op->view && !op->combines && op->batch && !op->effects);
  for (int i = 0; i < node->operands.count; i++)
    scanned &= is_invariant(m, ct_operand(node, i)) || is_active(&m->scanned, ct_operand(node, i));
  if (scanned)
    activate(&m->scanned, node->results.items[0]);
}

// Which operand of a dot varies, if the other does not; else -1.
static int varying_operand(const mover *m, const ct_node *node) {
  if (node->op != &ct_op_dot)
    return -1;
  if (is_invariant(m, ct_operand(node, 1)))
    return 0;
  return is_invariant(m, ct_operand(node, 0)) ? 1 : -1;
}

// `x` is the dot's varying operand, or the part of it that meets that share of the matrix.
static bool hoisting_pays(mover *m, const ct_node *dot, int side, ct_value x) {
  double share = estimated_bytes(x) / estimated_bytes(ct_operand(dot, side));
  double result = estimated_bytes(dot->results.items[0]);
  return is_active(&m->scanned, x) && share > 0 &&
         pays(m, share * estimated_bytes(ct_operand(dot, 1 - side)), estimated_bytes(x), result,
              result);
}

// The axis of the matrix that is contracted with the axis that the concat joins, or -1.
static int joined_axis(const ct_node *dot, int side, const ct_node *concat) {
  int64_t label = ct_dot_labels(dot, side).items[concat->attributes[0].integer];
  ct_ints labels = ct_dot_labels(dot, 1 - side);
  for (int axis = 0; label >= ct_rank(dot->results.items[0]) && axis < labels.count; axis++)
    if (labels.items[axis] == label)
      return axis;
  return -1;
}

static bool splitting_pays(mover *m, const ct_node *node) {
  int side = varying_operand(m, node);
  const ct_node *concat = side < 0 ? NULL : ct_defined_by(ct_operand(node, side), &ct_op_concat);
  if (!concat || is_active(&m->scanned, concat->results.items[0]) || ct_is_half(node->dtype) ||
      joined_axis(node, side, concat) < 0)
    return false;
  for (int i = 0; i < concat->operands.count; i++)
    if (hoisting_pays(m, node, side, ct_operand(concat, i)))
      return true;
  return false;
}

static ct_value split_dot(mover *m, const ct_node *dot) {
  int side = varying_operand(m, dot);
  const ct_node *concat = ct_operand(dot, side)->node;
  int axis = joined_axis(dot, side, concat);
  ct_value matrix = ct_operand(dot, 1 - side), sum = NULL, pair[2], starts[CT_MAX_RANK];
  for (int i = 0; i < ct_rank(matrix); i++)
    starts[i] = ct_size(m->b, 0);
  m->b->location = dot->location;
  for (int i = 0; i < concat->operands.count; i++) {
    ct_value size = ct_extent(ct_operand(concat, i), concat->attributes[0].integer);
    pair[side] = mapped(&m->values, ct_operand(concat, i));
    pair[1 - side] = ct_window_at(matrix, (ct_values){ct_rank(matrix), starts},
                                  ct_with_item(matrix->shape, axis, size));
    sum = ct_add_tangents(sum, ct_at(ct_reapply(dot, (ct_values){2, pair}), 0));
    starts[axis] = ct_add(starts[axis], size);
  }
  return sum;
}

ct_values split_contractions(const ct_node *scan) {
  mover m;
  map chosen = {0};
  if (!survey(scan, &m))
    return scan->results;
  EACH (node, m.body->nodes) {
    note_scanned(&m, node);
    if (splitting_pays(&m, node))
      activate(&chosen, node->results.items[0]);
  }
  if (!chosen.count)
    return scan->results;
  reopen(&m);
  EACH (node, m.body->nodes)
    if (is_active(&chosen, node->results.items[0]))
      map_put(m.b->arena, &m.values, node->results.items[0], split_dot(&m, node));
    else
      replay_node(node, &m.values);
  return close_loop(&m);
}

// These scanned values, for all the steps at once.
static ct_values for_all_steps(const mover *m, ct_values scanned) {
  ct_body slices = *m->body;
  slices.parameters = ct_part(slices.parameters, m->carries, slices.parameters.count);
  slices.results = scanned;
  slices.nodes = body_trace(m->b, m->body, scanned, &(map){0}, &(value_list){0});
  return batch_body(&slices, ct_part(m->scan->operands, m->carries, m->scan->operands.count));
}

ct_values hoist_contractions(const ct_node *scan) {
  mover m;
  value_list chosen = {0};
  if (!survey(scan, &m) || scan->operands.count == m.carries)
    return scan->results;
  EACH (node, m.body->nodes) {
    int side = varying_operand(&m, node);
    note_scanned(&m, node);
    if (side >= 0 && hoisting_pays(&m, node, side, ct_operand(node, side))) {
      activate(&m.scanned, node->results.items[0]);
      PUSH(m.b->arena, chosen, node->results.items[0]);
    }
  }
  if (!chosen.count)
    return scan->results;
  ct_values stacks = for_all_steps(&m, values_of(chosen));
  reopen(&m);
  EACH (x, chosen)
    map_put(m.b->arena, &m.values, x, loop_slice(&m.loop, ct_at(stacks, x_at)));
  replay_others(&m);
  return close_loop(&m);
}

// After the loop

// The values of a body that have a second reader, counting its results as read.
static map read_twice(const ct_body *body) {
  ct_builder *b = body->builder;
  value_list reads = {0};
  map once = {0}, twice = {0};
  push_all(b, &reads, body->results);
  EACH (node, body->nodes)
    push_all(b, &reads, node_inputs(node));
  EACH (x, reads)
    activate(is_active(&once, x) ? &twice : &once, x);
  return twice;
}

// The terms of a carry's next value. None unless the carry is among them, and serves nothing else.
static value_list terms_of_sum(const mover *m, const map *shared, int carry) {
  ct_value parameter = m->body->parameters.items[carry];
  value_list found = {0}, terms = {0};
  bool sums = false;
  PUSH(m->b->arena, found, m->body->results.items[carry]);
  EACH (x, found) {
    bool is_own = !is_invariant(m, x) && !is_active(shared, x);
    if (is_own && ct_defined_by(x, &ct_op_add) &&
        ct_same_shape(ct_operand(x->node, 0)->shape, ct_operand(x->node, 1)->shape))
      push_all(m->b, &found, x->node->operands);
    else
      PUSH(m->b->arena, terms, x);
    sums |= is_own && x == parameter;
  }
  return sums ? terms : (value_list){0};
}

static bool deferring_pays(mover *m, const map *shared, ct_value x) {
  if (!ct_defined_by(x, &ct_op_dot) || is_invariant(m, x) || is_active(shared, x))
    return false;
  double bytes[2], stacked = 0;
  for (int side = 0; side < 2; side++) {
    ct_value factor = ct_operand(x->node, side);
    bytes[side] = estimated_bytes(factor);
    stacked += is_active(&m->scanned, factor) ? 0 : bytes[side]; // a slice has its stack
  }
  return pays(m, estimated_bytes(x), bytes[0], bytes[1], stacked);
}

typedef struct {
  const ct_node *dot;
  int carry;
} deferral;

// The steps are one more contracted label.
static ct_value over_all_steps(const ct_node *dot, const map *stacks) {
  ct_builder *b = dot->builder;
  b->location = dot->location;
  return ct_dot(mapped(stacks, ct_operand(dot, 0)), mapped(stacks, ct_operand(dot, 1)),
                ct_prepend(b, -1, ct_dot_labels(dot, 0), 0),
                ct_prepend(b, -1, ct_dot_labels(dot, 1), 0),
                ct_range(b, ct_rank(dot->results.items[0])));
}

ct_values defer_contractions(const ct_node *scan) {
  mover m;
  if (!survey(scan, &m))
    return scan->results;
  map shared = read_twice(m.body), stacks = {0};
  LIST(deferral) chosen = {0};
  value_list *rest = NEW(m.b->arena, value_list, m.carries);
  for (int i = 0; i < m.carries; i++) {
    value_list terms = terms_of_sum(&m, &shared, i);
    EACH (x, terms)
      if (deferring_pays(&m, &shared, x))
        PUSH(m.b->arena, chosen, (deferral){x->node, i});
      else
        PUSH(m.b->arena, rest[i], x);
  }
  if (!chosen.count)
    return scan->results;
  reopen(&m);
  replay_others(&m);
  EACH (d, chosen) {
    ct_value next = NULL;
    EACH (x, rest[d.carry])
      next = ct_add_tangents(next, mapped(&m.values, x));
    map_put(m.b->arena, &m.values, m.body->results.items[d.carry], next);
    for (int side = 0; side < 2; side++)
      loop_stack(&m.loop, (loop_output){mapped(&m.values, ct_operand(d.dot, side)), &stacks,
                                        ct_operand(d.dot, side)});
  }
  ct_values results = close_loop(&m);
  ct_value *sums = arena_copy(m.b->arena, results.items, results.count, sizeof *sums);
  EACH (d, chosen) // a contraction never gives -0, so adding zeros to it changes nothing
    if (rest[d.carry].count == 1 && ct_is_number(ct_unrepeated(ct_operand(scan, d.carry)), 0))
      sums[d.carry] = NULL;
  EACH (d, chosen)
    sums[d.carry] = ct_add_tangents(sums[d.carry], over_all_steps(d.dot, &stacks));
  return (ct_values){results.count, sums};
}
