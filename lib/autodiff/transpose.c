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

// A function gives the cotangents of the tangents, which are the node's last operands.
static void transpose_call(transposer *t, const ct_node *old) {
  ct_builder *b = t->b;
  ct_value *cotangents = ct_new_values(b, old->results.count);
  for (int i = 0; i < old->results.count; i++)
    cotangents[i] = transpose_take_dense(t, old->results.items[i]);
  b->location = old->location;
  ct_values results = (old->op == &shared_call ? shared_backward : custom_backward)(
      old, mapped_all(b, &t->values, old->operands), (ct_values){old->results.count, cotangents});
  for (int i = 0; i < results.count; i++)
    transpose_add(t, ct_operand(old, old->operands.count - results.count + i),
                  (term){results.items[i]});
}

// For a node with a linear input. A product is linear in one factor, and a quotient in its first.
static bool check_linear(const transposer *t, const ct_node *node) {
  const ct_op *op = node->op;
  int count = 0;
  for (int i = 0; i < node->operands.count; i++)
    count += is_active(t->linear, ct_operand(node, i));
  bool transposes = (op->transpose || op->transpose_into) && (op->linear || count == 1) &&
                    !(op == &ct_op_div && is_active(t->linear, ct_operand(node, 1)));
  if (node->body || op == &ct_op_pullback || op == &shared_call ||
      (transposes && any_in(t->linear, node->results)))
    return true;
  t->b->location = node->location;
  return ct_fail(t->b, "cannot transpose ct.%s, which is not linear in the tangents that it reads",
                 op->name);
}

void transpose_body(transposer *t, const ct_body *body, ct_values cotangents) {
  node_list linear = {0};
  EACH (node, body->nodes) {
    if (!any_in(t->linear, node_inputs(node)))
      replay_node(node, &t->values);
    else if (!check_linear(t, node))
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
    else if (node->op == &ct_op_pullback || node->op == &shared_call)
      transpose_call(t, node);
    else
      transpose_node(t, node);
  }
}

ct_values transpose_function(transposer *t, const ct_body *body, ct_values cotangents) {
  ct_value *results = ct_new_values(t->b, body->parameters.count);
  transpose_body(t, body, cotangents);
  for (int i = 0; i < body->parameters.count; i++)
    results[i] = transpose_take_dense(t, body->parameters.items[i]);
  return (ct_values){body->parameters.count, results};
}
