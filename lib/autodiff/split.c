#include "autodiff/split.h"

#include "autodiff/residuals.h"
#include "autodiff/snapshots.h"
#include "simplify/simplify.h"

// A chunk's stacks are cleared each time that it runs, which at this size costs as much as a step.
enum { CHUNK_BYTES = 4096 };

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

static ct_values split_joint(const ct_node *scan, const map *linear) {
  map halves = {0};
  ct_values residuals = choose_residuals(scan, linear);
  replay_primal_scan(scan, linear, &halves, residuals);
  replay_linear_scan(scan, linear, &halves, residuals);
  return mapped_all(scan->builder, &halves, scan->results);
}

static ct_value bytes_of(ct_builder *b, ct_values values, const map *linear) {
  ct_value bytes = ct_size(b, 0);
  for (int i = 0; i < values.count; i++) {
    ct_value x = values.items[i], size = ct_size(b, (int64_t)ct_dtype_size(x->dtype));
    if (!is_active(linear, x))
      bytes = ct_add(bytes, ct_mul(ct_count(b, x->shape, ct_first_axes(ct_rank(x))), size));
  }
  return bytes;
}

// How many steps' residuals take about the room of one snapshot.
static ct_value chunk_length(const ct_node *scan, const map *linear) {
  ct_builder *b = scan->builder;
  ct_value room = ct_add(bytes_of(b, scan->body->parameters, linear), ct_size(b, CHUNK_BYTES));
  ct_value step = bytes_of(b, choose_residuals(scan, linear), linear);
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
  ct_values chunk = scan_apply(copy_body(b, scan->body, &(map){0}), carries,
                               (loop_form){.length = length, .count = left});
  loop_next_all(&l, CT_VALUES(ct_less(length, left), ct_sub(left, length)));
  if (chunk.count) {
    activity_of_scan(chunk.items[0]->node, linear, THROUGH_DERIVATIVES);
    chunk = split_joint(chunk.items[0]->node, linear);
  }
  for (int i = 0; i < chunk.count; i++) {
    ct_value old = scan->results.items[i];
    loop_next(&l, (loop_output){chunk.items[i], is_active(linear, old) ? &results : NULL, old});
  }
  loop_end(&l);
  return mapped_all(b, &results, scan->results);
}

// Inner loops are split first, so that this one can store their residuals in place of their inputs.
static ct_values split_scan(splitter *s, const ct_node *old) {
  ct_builder *b = s->b;
  ct_body *body = split_body(s, old->body);
  b->location = old->location;
  ct_values joint =
      scan_apply(body, mapped_all(b, &s->values, old->operands), mapped_form(old, &s->values));
  if (!joint.count)
    return joint;
  const ct_node *scan = joint.items[0]->node;
  activity_of_scan(scan, s->linear, THROUGH_DERIVATIVES);
  if (!keeps_snapshots(scan, s->linear))
    return split_joint(scan, s->linear);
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
