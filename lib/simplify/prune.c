// Dead work inside loops: marks the values that results need, then drops the rest from each scan.
#include "dialect/loop.h"
#include "simplify/simplify.h"

typedef struct {
  ct_builder *b;
  map live;
} pruning;

static bool is_live(const pruning *p, ct_value x) {
  return map_get(&p->live, x);
}

// Whether the value was dead until now.
static bool mark(pruning *p, ct_value x) {
  bool fresh = !is_live(p, x);
  map_put(p->b->arena, &p->live, x, x);
  return fresh;
}

static void mark_body(pruning *p, const ct_body *body);

// A carry that a step reads needs the step's result for it, which may read other carries.
static void mark_scan(pruning *p, const ct_node *scan) {
  const ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  for (int i = 0; i < scan->results.count; i++)
    if (is_live(p, scan->results.items[i]))
      mark(p, i < carries ? body->parameters.items[i] : body->results.items[i]);
  if (scan_form(scan).stops)
    mark(p, body->parameters.items[0]);
  if (body->count)
    mark(p, body->count);
  for (bool changed = true, first = true; changed; first = false) {
    changed = first;
    for (int i = 0; i < carries; i++)
      if (is_live(p, body->parameters.items[i]))
        changed |= mark(p, body->results.items[i]);
    if (changed)
      mark_body(p, body);
  }
  for (int i = 0; i < scan->operands.count; i++)
    if (is_live(p, body->parameters.items[i]))
      mark(p, ct_operand(scan, i));
}

static void mark_body(pruning *p, const ct_body *body) {
  for (int at = body->nodes.count - 1; at >= 0; at--) {
    const ct_node *node = body->nodes.at[at];
    if (!any_in(&p->live, node->results))
      continue;
    if (node->body)
      mark_scan(p, node);
    else
      for (int i = 0; i < node->operands.count; i++)
        mark(p, ct_operand(node, i));
  }
}

static ct_values those_kept(ct_builder *b, ct_values values, const bool *keep) {
  value_list kept = {0};
  for (int i = 0; i < values.count; i++)
    if (keep[i])
      PUSH(b->arena, kept, values.items[i]);
  return values_of(kept);
}

static void sweep_body(const pruning *p, ct_body *body);

static void sweep_scan(const pruning *p, ct_node *scan) {
  ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  bool *keep_in = NEW(p->b->arena, bool, scan->operands.count);
  bool *keep_out = NEW(p->b->arena, bool, scan->results.count);
  for (int i = 0; i < scan->operands.count; i++)
    keep_in[i] = is_live(p, body->parameters.items[i]);
  for (int i = 0; i < scan->results.count; i++)
    keep_out[i] = i < carries ? keep_in[i] : is_live(p, scan->results.items[i]);
  scan->operands = those_kept(p->b, scan->operands, keep_in);
  body->parameters = those_kept(p->b, body->parameters, keep_in);
  scan->results = those_kept(p->b, scan->results, keep_out);
  body->results = those_kept(p->b, body->results, keep_out);
  sweep_body(p, body);
}

static void sweep_body(const pruning *p, ct_body *body) {
  EACH (node, body->nodes)
    if (node->body && any_in(&p->live, node->results))
      sweep_scan(p, node);
  body_list(body, body->results);
}

void prune_loops(ct_body *body, ct_values results) {
  if (!results.count || results.items != body->results.items) // else they are listed already
    body_list(body, results);
  if (!has_loops(body))
    return;
  pruning p = {.b = body->builder};
  for (int i = 0; i < body->results.count; i++)
    mark(&p, body->results.items[i]);
  EACH (x, body->kept)
    mark(&p, x);
  mark_body(&p, body);
  sweep_body(&p, body);
}
