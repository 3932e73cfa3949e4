#include "autodiff/forward.h"

void forward_define(forward *f, ct_value old, ct_value primal, ct_value tangent) {
  map_put(f->b->arena, &f->primals, old, primal);
  map_put(f->b->arena, &f->tangents, old, tangent);
}

ct_value forward_tangent_or_zeros(const forward *f, ct_value old) {
  ct_value tangent = map_get(&f->tangents, old);
  return tangent ? tangent : ct_full_like(old, 0);
}

static ct_value apply_rule(forward *f, const ct_node *node, ct_value result) {
  ct_builder *b = f->b;
  ct_values operands = mapped_all(b, &f->primals, node->operands);
  ct_value *tangents = ct_new_values(b, operands.count);
  if (node->op->jvp) {
    for (int i = 0; i < operands.count; i++)
      tangents[i] = map_get(&f->tangents, ct_operand(node, i));
    return node->op->jvp(&(ct_jvp_args){node, operands.items, tangents, result});
  }
  if (!node->op->linear) {
    ct_fail(b, "ct.%s has no derivative", node->op->name);
    return NULL;
  }
  for (int i = 0; i < operands.count; i++)
    tangents[i] = ct_is_float(operands.items[i]->dtype)
                      ? forward_tangent_or_zeros(f, ct_operand(node, i))
                      : operands.items[i];
  return ct_at(ct_reapply(node, (ct_values){operands.count, tangents}), 0);
}

static void forward_node(forward *f, const ct_node *node) {
  bool active = any_in(&f->tangents, node_inputs(node));
  f->b->location = node->location;
  if (active && node->body) {
    forward_scan(f, node);
    return;
  }
  ct_value old = node->results.items[0], result = map_get(&f->stored, old);
  if (!result)
    result = ct_at(replay_node(node, &f->primals), 0);
  bool varies = active && result && ct_is_float(old->dtype);
  forward_define(f, old, result, varies ? apply_rule(f, node, result) : NULL);
}

void forward_body(forward *f, const ct_body *body) {
  EACH (node, body->nodes)
    if (!f->b->failed)
      forward_node(f, node);
}
