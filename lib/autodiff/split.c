#include "autodiff/split.h"

#include "autodiff/residuals.h"
#include "simplify/simplify.h"

bool keeps_snapshots(const ct_node *scan, const map *linear) {
  loop_form form = scan_form(scan);
  bool has_state = false;
  for (int i = scan_carry_count(scan) - 1; i >= 0; i--)
    has_state |= !is_active(linear, scan->body->parameters.items[i]);
  return has_state && (form.snapshots || form.stops || !form.length);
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
  if (keeps_snapshots(scan, s->linear))
    return joint;
  map halves = {0};
  ct_values residuals = choose_residuals(scan, s->linear);
  replay_primal_scan(scan, s->linear, &halves, residuals);
  replay_linear_scan(scan, s->linear, &halves, residuals);
  return mapped_all(b, &halves, joint);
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

ct_body *split_loops(const ct_body *body, map *linear) {
  activity_of_body(body, linear, THROUGH_DERIVATIVES);
  ct_body *copy = split_body(&(splitter){body->builder, linear}, body);
  if (copy)
    activity_of_body(copy, linear, THROUGH_DERIVATIVES);
  return copy;
}
