#include "autodiff/transpose.h"

void transpose_mark_linear(transposer *t, ct_value x) {
  map_put(t->b->arena, &t->sums, x, NEW(t->b->arena, cotangent_sum, 1));
}

cotangent_sum *transpose_sum(const transposer *t, ct_value x) {
  return map_get(&t->sums, x);
}

term transpose_take(transposer *t, ct_value x) {
  cotangent_sum *sum = transpose_sum(t, x);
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
  for (int i = 0; i < node->operands.count; i++) {
    cotangent_sum *sum = transpose_sum(t, ct_operand(old, i));
    if (sum && node->op->transpose_into)
      PUSH(b->arena, sum->pending, (update){node, cotangent});
    else if (sum && node->op->transpose)
      cotangent_add(sum, pull_through(node, i, cotangent));
    else if (sum)
      ct_fail(b, "a derivative rule used ct.%s on a tangent, and it is not linear", node->op->name);
  }
}

void transpose_body(transposer *t, const ct_body *body, ct_values cotangents) {
  node_list linear = {0};
  EACH (node, body->nodes) {
    if (!any_in(&t->sums, node_inputs(node))) {
      replay_node(node, &t->values);
      continue;
    }
    PUSH(t->b->arena, linear, node);
    for (int i = 0; i < node->results.count; i++)
      transpose_mark_linear(t, node->results.items[i]);
  }
  for (int i = 0; i < cotangents.count; i++) {
    cotangent_sum *sum = transpose_sum(t, body->results.items[i]);
    if (sum)
      cotangent_add(sum, (term){cotangents.items[i]});
  }
  for (int i = linear.count - 1; i >= 0 && !t->b->failed; i--)
    if (linear.at[i]->body)
      transpose_scan(t, linear.at[i]);
    else
      transpose_node(t, linear.at[i]);
}
