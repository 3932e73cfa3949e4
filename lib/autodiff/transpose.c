#include "autodiff/transpose.h"

#include "autodiff/custom.h"
#include "autodiff/shared.h"
#include "autodiff/split.h"

cotangent_sum *transpose_sum(transposer *t, ct_value x) {
  cotangent_sum *sum = map_get(&t->sums, x);
  if (!sum && is_active(t->linear, x))
    map_put(t->b->arena, &t->sums, x, sum = NEW(t->b->arena, cotangent_sum, 1));
  return sum;
}

void transpose_add(transposer *t, ct_value x, term cotangent) {
  cotangent_sum *sum = transpose_sum(t, x);
  if (sum)
    cotangent_add(sum, cotangent);
}

term transpose_take(transposer *t, ct_value x) {
  cotangent_sum *sum = transpose_sum(t, x);
  if (!sum)
    return (term){0};
  term total = cotangent_settle(sum, x);
  *sum = (cotangent_sum){0};
  return total;
}

ct_value transpose_take_dense(transposer *t, ct_value x) {
  ct_value value = term_value(transpose_take(t, x));
  return value ? value : ct_full_like(x, 0);
}

// A mask rides through elementwise ops and views, and is applied before any other.
static term pull_through(const ct_node *node, int operand, term t) {
  const ct_op *op = node->op;
  if (op->selects)
    return term_where(t, op->selects(node, operand));
  if (ct_is_elementwise(op))
    return (term){op->transpose(node, operand, t.value), t.mask, t.strict, t.applied && op->linear};
  ct_value value = op->transpose(node, operand, term_value(t));
  if (!op->view || !t.mask)
    return (term){value};
  return (term){value, op->transpose(node, operand, t.mask), t.strict, t.strict || t.applied};
}

static void transpose_node(transposer *t, const ct_node *old) {
  ct_builder *b = t->b;
  term cotangent = transpose_take(t, old->results.items[0]);
  if (!cotangent.value)
    return;
  ct_node *node = arena_copy(b->arena, old, 1, sizeof *node);
  node->operands = mapped_all(b, &t->values, old->operands);
  b->location = node->location;
  // An update's cotangent is read before its destination's is written, which is then in place.
  for (int turn = 0; turn < node->operands.count; turn++) {
    int i = node->op->view ? node->operands.count - 1 - turn : turn;
    cotangent_sum *sum = transpose_sum(t, ct_operand(old, i));
    if (sum && node->op->transpose_into)
      PUSH(b->arena, sum->pending, (update){node, cotangent});
    else if (sum)
      cotangent_add(sum, pull_through(node, i, cotangent));
  }
}

static ct_values take_all_dense(transposer *t, ct_values values) {
  ct_value *cotangents = ct_new_values(t->b, values.count);
  for (int i = 0; i < values.count; i++)
    cotangents[i] = transpose_take_dense(t, values.items[i]);
  return (ct_values){values.count, cotangents};
}

// A function with rules of its own, applied to tangents as a linear solver is: its body must serve.
static void transpose_inlined(transposer *t, const ct_node *old) {
  ct_builder *b = t->b;
  ct_values cotangents = take_all_dense(t, old->results);
  ct_node call = *old;
  value_list tangents = {0}, parameters = {0};
  call.operands = mapped_all(b, &t->values, old->operands);
  body_open(b, false);
  for (int i = 0; i < old->operands.count; i++)
    if (is_active(t->linear, ct_operand(old, i))) {
      PUSH(b->arena, tangents, ct_operand(old, i));
      PUSH(b->arena, parameters, graph_parameter_like(ct_operand(old, i)));
      call.operands = ct_with_item(call.operands, i, parameters.at[parameters.count - 1]);
    }
  ct_body *body = body_close(b, values_of(parameters), custom_inline(&call));
  ct_values results = body ? transpose_linear(body, cotangents) : CT_NONE;
  EACH (x, tangents)
    transpose_add(t, x, (term){ct_at(results, x_at)});
}

// A function gives the cotangents of the tangents, which are the node's last operands.
static void transpose_call(transposer *t, const ct_node *old) {
  ct_builder *b = t->b;
  ct_values cotangents = take_all_dense(t, old->results);
  b->location = old->location;
  ct_values results = (old->op == &shared_call ? shared_backward : custom_backward)(
      old, mapped_all(b, &t->values, old->operands), cotangents);
  for (int i = 0; i < results.count; i++)
    transpose_add(t, ct_operand(old, old->operands.count - results.count + i),
                  (term){results.items[i]});
}

void transpose_body(transposer *t, const ct_body *body, ct_values cotangents) {
  node_list linear = {0};
  EACH (node, body->nodes) {
    if (!any_in(t->linear, node_inputs(node)))
      replay_node(node, &t->values);
    else if (!check_linear(node, t->linear))
      return;
    else if (node->body && keeps_snapshots(node, t->linear))
      map_put(t->b->arena, &t->schedules, node, snapshots_forward(node, t->linear, &t->values));
    else if (node->body && !any_in(t->linear, node->results))
      replay_primal_scan(node, t->linear, &t->values, CT_NONE);
    if (any_in(t->linear, node->results))
      PUSH(t->b->arena, linear, node);
  }
  for (int i = 0; i < cotangents.count; i++)
    transpose_add(t, body->results.items[i], (term){cotangents.items[i]});
  for (int i = linear.count - 1; i >= 0 && !t->b->failed; i--) {
    const ct_node *node = linear.at[i];
    if (node->body)
      transpose_scan(t, node, map_get(&t->schedules, node));
    else if (node->op == &ct_op_call)
      transpose_inlined(t, node);
    else if (node->op == &ct_op_pullback || node->op == &shared_call)
      transpose_call(t, node);
    else
      transpose_node(t, node);
  }
}

ct_values transpose_function(transposer *t, const ct_body *body, ct_values cotangents) {
  transpose_body(t, body, cotangents);
  return take_all_dense(t, body->parameters);
}

ct_values transpose_linear(ct_body *body, ct_values cotangents) {
  ct_builder *b = body->builder;
  map linear = {0};
  map_all(b, &linear, body->parameters, body->parameters);
  ct_value *seeds = ct_new_values(b, body->results.count);
  for (int i = 0, next = 0; i < body->results.count; i++)
    if (ct_is_float(body->results.items[i]->dtype))
      seeds[i] = ct_at(cotangents, next++);
  body = split_loops(body, &linear);
  return body ? transpose_function(&(transposer){b, &linear}, body,
                                   (ct_values){body->results.count, seeds})
              : CT_NONE;
}
