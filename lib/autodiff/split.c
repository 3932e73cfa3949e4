#include "autodiff/split.h"

#include "autodiff/residuals.h"
#include "autodiff/shared.h"
#include "autodiff/snapshots.h"
#include "simplify/simplify.h"

#include <math.h>

enum {
  // A chunk's stacks are cleared each time that it runs, which at this size costs as much as a
  // step.
  CHUNK_BYTES = 4096,
  // A loop gets two levels if its stacks outgrow the caches and a step is quicker than its traffic,
  // which is when it is large enough for threads, and makes at most this many times what it stacks.
  CACHED_BYTES = 16 << 20,
  LARGE_STEP_BYTES = 128 << 10,
  CHEAP_STEP_RATIO = 16,
  // It gets them at any cost if its stacks would be as large as this.
  EXCESSIVE_BYTES = 1 << 30,
};

bool keeps_snapshots(const ct_node *scan, const map *linear) {
  loop_form form = scan_form(scan);
  bool has_state = false;
  for (int i = scan_carry_count(scan) - 1; i >= 0; i--)
    has_state |= !is_active(linear, scan->body->parameters.items[i]);
  int64_t most = scan->builder->mode.snapshots;
  bool too_long = most && form.length &&
                  (ct_static(form.length) == CT_DYNAMIC || ct_static(form.length) > most);
  return has_state && (form.snapshots || form.stops || !form.length || too_long);
}

// A product is linear in one factor, and a quotient in its first.
bool check_linear(const ct_node *node, const map *linear) {
  const ct_op *op = node->op;
  int inputs = 0, outputs = 0;
  for (int i = 0; i < node->operands.count; i++)
    inputs += is_active(linear, ct_operand(node, i));
  for (int i = 0; i < node->results.count; i++)
    outputs += is_active(linear, node->results.items[i]);
  bool is_call = op == &ct_op_call || op == &ct_op_pullback || op == &shared_call;
  bool transposes = (op->transpose || op->transpose_into) && (op->linear || inputs == 1) &&
                    !(op == &ct_op_div && is_active(linear, ct_operand(node, 1)));
  if (node->body || ((is_call || transposes) && outputs == node->results.count))
    return true;
  node->builder->location = node->location;
  return ct_fail(node->builder,
                 "cannot transpose ct.%s, which is not linear in the tangents that it reads",
                 op->name);
}

void replay_primal_scan(const ct_node *scan, const map *linear, map *values, ct_values residuals) {
  ct_builder *b = scan->builder;
  const ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  loop l = loop_begin(b, mapped_form(scan, values));
  for (int i = 0; i < scan->operands.count; i++)
    if (!is_active(linear, body->parameters.items[i]))
      map_put(b->arena, values, body->parameters.items[i],
              (i < carries ? loop_carry : loop_slice)(&l, mapped(values, ct_operand(scan, i))));
  replay_primal(body, linear, values);
  for (int i = 0; i < scan->results.count; i++)
    if (!is_active(linear, scan->results.items[i]))
      (i < carries ? loop_next : loop_stack)(
          &l,
          (loop_output){mapped(values, body->results.items[i]), values, scan->results.items[i]});
  for (int i = 0; i < residuals.count; i++)
    loop_stack(&l, (loop_output){mapped(values, residuals.items[i]), values, residuals.items[i]});
  b->location = scan->location;
  loop_end(&l);
}

void replay_primal(const ct_body *body, const map *linear, map *values) {
  EACH (node, body->nodes)
    if (!any_in(linear, node_inputs(node)))
      replay_node(node, values);
    else if (node->body)
      replay_primal_scan(node, linear, values, CT_NONE);
    else
      check_linear(node, linear);
}

// The linear loop computes again whatever lies between the residuals and the linear ops.
static void replay_linear_scan(const ct_node *scan, const map *linear, map *values,
                               ct_values residuals) {
  ct_builder *b = scan->builder;
  const ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  map inside = {0}, seen = {0};
  value_list outputs = {0}, captures = {0};
  loop l = loop_begin(b, scan_form(scan));
  for (int i = 0; i < scan->operands.count; i++)
    if (i >= carries || is_active(linear, body->parameters.items[i]))
      map_put(b->arena, &inside, body->parameters.items[i],
              (i < carries ? loop_carry : loop_slice)(&l, ct_operand(scan, i)));
  for (int i = 0; i < residuals.count; i++) {
    activate(&seen, residuals.items[i]);
    map_put(b->arena, &inside, residuals.items[i],
            loop_slice(&l, mapped(values, residuals.items[i])));
  }
  for (int i = 0; i < scan->results.count; i++)
    if (is_active(linear, scan->results.items[i]))
      PUSH(b->arena, outputs, body->results.items[i]);
  node_list needed = body_trace(b, body, values_of(outputs), &seen, &captures);
  EACH (node, needed)
    replay_node(node, &inside);
  for (int i = 0; i < scan->results.count; i++)
    if (is_active(linear, scan->results.items[i]))
      (i < carries ? loop_next : loop_stack)(
          &l,
          (loop_output){mapped(&inside, body->results.items[i]), values, scan->results.items[i]});
  b->location = scan->location;
  loop_end(&l);
}

typedef struct {
  ct_builder *b;
  map *linear; // of old values and of new ones
  map values;
} splitter;

static void define(splitter *s, ct_values old, ct_values fresh) {
  map_all(s->b, &s->values, old, fresh);
  for (int i = 0; i < old.count; i++)
    if (is_active(s->linear, old.items[i]))
      activate(s->linear, ct_at(fresh, i));
}

static ct_body *split_body(splitter *s, const ct_body *body);

static ct_values split_joint(const ct_node *scan, const map *linear, ct_values residuals) {
  map halves = {0};
  replay_primal_scan(scan, linear, &halves, residuals);
  replay_linear_scan(scan, linear, &halves, residuals);
  return mapped_all(scan->builder, &halves, scan->results);
}

// The loop that has just given these results, with its linear values marked. Null after an error.
static const ct_node *marked_scan(ct_values results, map *linear) {
  if (!results.count)
    return NULL;
  activity_of_scan(results.items[0]->node, linear, THROUGH_DERIVATIVES);
  return results.items[0]->node;
}

static ct_values split_new(ct_values results, map *linear) {
  const ct_node *scan = marked_scan(results, linear);
  return scan ? split_joint(scan, linear, choose_residuals(scan, linear)) : CT_NONE;
}

// The loop's body on other operands and in another form, split.
static ct_values split_copy(const ct_node *scan, ct_values operands, loop_form form, map *linear) {
  return split_new(scan_apply(copy_body(scan->builder, scan->body, &(map){0}), operands, form),
                   linear);
}

// How many steps' residuals take about the room of one snapshot.
static ct_value chunk_length(const ct_node *scan, const map *linear) {
  ct_builder *b = scan->builder;
  ct_value room = ct_add(primal_bytes(b, scan->body->parameters, linear), ct_size(b, CHUNK_BYTES));
  ct_value step = primal_bytes(b, choose_residuals(scan, linear), linear);
  return ct_maximum(ct_floor_div(room, ct_add(step, ct_size(b, sizeof(int64_t)))), ct_size(b, 1));
}

// A loop of unknown length, as a loop with snapshots over chunks that store their residuals. A step
// that changes a few elements of a large state then pays for those alone.
static ct_values split_in_chunks(const ct_node *scan, ct_value length, map *linear) {
  ct_builder *b = scan->builder;
  map results = {0};
  ct_value steps = snapshots_count_steps(scan, linear, &results), zero = ct_size(b, 0);
  loop l = loop_begin(b, (loop_form){.stops = true});
  loop_carry(&l, ct_less(zero, steps));
  ct_value left = loop_carry(&l, steps);
  ct_values carries = loop_carry_all(&l, scan->operands);
  for (int i = 0; i < carries.count; i++)
    if (is_active(linear, scan->results.items[i]))
      activate(linear, carries.items[i]);
  ct_values chunk = split_copy(scan, carries, (loop_form){.length = length, .count = left}, linear);
  loop_next_all(&l, CT_VALUES(ct_less(length, left), ct_sub(left, length)));
  for (int i = 0; i < chunk.count; i++) {
    ct_value old = scan->results.items[i];
    loop_next(&l, (loop_output){chunk.items[i], is_active(linear, old) ? &results : NULL, old});
  }
  loop_end(&l);
  return mapped_all(b, &results, scan->results);
}

static bool step_is_cheap(const ct_node *scan, const map *linear, double stacked) {
  double made = 0;
  EACH (node, scan->body->nodes) {
    if (any_in(linear, node->results))
      continue;
    if (node->body || node->op->costly || node->op->dtypes == CT_FLOATS)
      return false;
    made += estimated_bytes(node->results.items[0]);
  }
  return made <= CHEAP_STEP_RATIO * stacked;
}

// The length of the inner loop, a divisor near the root of the steps, or 0 to keep one level.
static int64_t inner_length(const ct_node *scan, const map *linear, ct_values residuals) {
  ct_builder *b = scan->builder;
  loop_form form = scan_form(scan);
  int64_t steps = form.count ? 0 : ct_static(form.length);
  double step = (double)ct_static(primal_bytes(b, residuals, linear)), all = step * (double)steps;
  bool pays = all > CACHED_BYTES && step >= LARGE_STEP_BYTES && step_is_cheap(scan, linear, step);
  // The outer loop stacks whole states, which would be no gain if a step stacks little.
  double state = (double)ct_static(primal_bytes(b, scan->body->parameters, linear));
  if (steps <= 0 || state <= 0 || state > 2 * step || !(pays || all >= EXCESSIVE_BYTES))
    return 0;
  int64_t root = (int64_t)sqrt((double)steps);
  for (int64_t length = root; length > 2 && length > root / 4; length--)
    if (steps % length == 0)
      return length;
  return 0;
}

// A loop over runs of steps, which stacks a state for each and takes the run again in reverse.
static ct_values split_in_levels(const ct_node *scan, int64_t length, map *linear) {
  ct_builder *b = scan->builder;
  int carries = scan_carry_count(scan);
  loop_form form = scan_form(scan);
  ct_value inner = ct_size(b, length), outer = ct_size(b, ct_static(form.length) / length);
  ct_value *inputs = ct_new_values(b, scan->operands.count);
  loop l = loop_begin(b, (loop_form){.length = outer, .reverse = form.reverse});
  for (int i = 0; i < scan->operands.count; i++) {
    ct_value parameter = scan->body->parameters.items[i], x = ct_operand(scan, i);
    if (i >= carries)
      x = ct_reshape_to(x, ct_join(b, CT_VALUES(outer, inner), parameter->shape));
    inputs[i] = (i < carries ? loop_carry : loop_slice)(&l, x);
    if (is_active(linear, parameter))
      activate(linear, inputs[i]);
  }
  form.length = inner;
  ct_values run = split_copy(scan, (ct_values){scan->operands.count, inputs}, form, linear);
  for (int i = 0; i < run.count; i++)
    (i < carries ? loop_next : loop_stack)(&l, (loop_output){run.items[i]});
  ct_values results = split_new(loop_end(&l), linear);
  for (int i = carries; i < results.count; i++)
    results =
        ct_with_item(results, i, ct_reshape_to(ct_at(results, i), scan->results.items[i]->shape));
  return results;
}

// Inner loops are split first, so that this one can store their residuals in place of their inputs.
static ct_values split_scan(splitter *s, const ct_node *old) {
  ct_builder *b = s->b;
  ct_body *body = split_body(s, old->body);
  b->location = old->location;
  ct_values joint =
      scan_apply(body, mapped_all(b, &s->values, old->operands), mapped_form(old, &s->values));
  const ct_node *scan = marked_scan(joint, s->linear);
  if (!scan)
    return CT_NONE;
  if (!keeps_snapshots(scan, s->linear)) {
    ct_values residuals = choose_residuals(scan, s->linear);
    int64_t inner = inner_length(scan, s->linear, residuals);
    return inner ? split_in_levels(scan, inner, s->linear)
                 : split_joint(scan, s->linear, residuals);
  }
  loop_form form = scan_form(scan);
  ct_value length = form.length || form.snapshots ? NULL : chunk_length(scan, s->linear);
  return length && ct_static(length) != 1 ? split_in_chunks(scan, length, s->linear) : joint;
}

static ct_body *split_body(splitter *s, const ct_body *body) {
  ct_builder *b = s->b;
  body_open(b, body->floor == body);
  ct_value *items = ct_new_values(b, body->parameters.count);
  ct_values parameters = {body->parameters.count, items};
  for (int i = 0; i < parameters.count; i++)
    items[i] = graph_parameter_like(body->parameters.items[i]);
  define(s, body->parameters, parameters);
  EACH (node, body->nodes) {
    bool mixed = node->body && any_in(s->linear, node->results);
    if (!b->failed)
      define(s, node->results, mixed ? split_scan(s, node) : replay_node(node, &s->values));
  }
  ct_body *copy = body_close(b, parameters, mapped_all(b, &s->values, body->results));
  if (copy)
    prune_loops(copy, copy->results);
  return copy;
}

ct_body *split_loops(ct_body *body, map *linear) {
  activity_of_body(body, linear, THROUGH_DERIVATIVES);
  if (!has_loops(body))
    return body;
  ct_body *copy = split_body(&(splitter){body->builder, linear}, body);
  if (copy)
    activity_of_body(copy, linear, THROUGH_DERIVATIVES);
  return copy;
}
