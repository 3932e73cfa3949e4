#include "autodiff/forward.h"

#include "autodiff/activity.h"
#include "autodiff/custom.h"
#include "autodiff/shared.h"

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
  b->location = ir_location_with_note(node->location, node->op->name);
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

// One loop carries the primals and their tangents.
static void forward_scan(forward *f, const ct_node *scan) {
  const ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  map active = {0};
  ct_values inputs = node_inputs(scan);
  for (int i = 0; i < inputs.count; i++)
    if (map_get(&f->tangents, inputs.items[i]))
      activate(&active, inputs.items[i]);
  activity_of_scan(scan, &active, THROUGH_DERIVATIVES);

  loop l = loop_begin(f->b, mapped_form(scan, &f->primals));
  for (int i = 0; i < scan->operands.count; i++) {
    ct_value (*add)(loop *, ct_value) = i < carries ? loop_carry : loop_slice;
    ct_value old = body->parameters.items[i], operand = ct_operand(scan, i);
    ct_value primal = add(&l, mapped(&f->primals, operand));
    forward_define(f, old, primal,
                   is_active(&active, old) ? add(&l, forward_tangent_or_zeros(f, operand)) : NULL);
  }
  forward_body(f, body);
  for (int i = 0; i < scan->results.count; i++) {
    void (*add)(loop *, loop_output) = i < carries ? loop_next : loop_stack;
    ct_value old = body->results.items[i], result = scan->results.items[i];
    add(&l, (loop_output){mapped(&f->primals, old), &f->primals, result});
    if (is_active(&active, result))
      add(&l, (loop_output){forward_tangent_or_zeros(f, old), &f->tangents, result});
  }
  f->b->location = scan->location;
  loop_end(&l);
}

static void forward_node(forward *f, const ct_node *node) {
  bool active = any_in(&f->tangents, node_inputs(node));
  f->b->location = node->location;
  if (active && node->body) {
    forward_scan(f, node);
  } else if (active && node->op == &ct_op_call) {
    custom_forward(f, node);
  } else if (active && node->op == &shared_call) {
    shared_forward(f, node);
  } else {
    ct_values results = replay_node(node, &f->primals);
    for (int i = 0; active && i < results.count; i++)
      if (results.items[i] && ct_is_float(results.items[i]->dtype))
        forward_define(f, node->results.items[i], results.items[i],
                       apply_rule(f, node, results.items[i]));
  }
}

void forward_body(forward *f, const ct_body *body) {
  EACH (node, body->nodes)
    if (!f->b->failed)
      forward_node(f, node);
}
