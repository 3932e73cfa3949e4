#include "autodiff/loops.h"

#include "simplify/simplify.h"

// What a parameter is at every step, if that is one value from outside.
static ct_value invariant_input(const ct_node *scan, int i, int carries) {
  const ct_body *body = scan->body;
  ct_value x = ct_operand(scan, i), parameter = body->parameters.items[i];
  if (i >= carries)
    return ct_has_axis(ct_repeated_axes(x), 0)
               ? ct_broadcast(ct_unrepeated(x), parameter->shape, ct_repeated_axes(x) >> 1)
               : NULL;
  bool stays = body->results.items[i] == parameter || body->results.items[i] == x;
  return stays && (i || !scan_form(scan).stops) ? x : NULL;
}

// Takes out the inputs that do not vary, so that work on them moves ahead of the loop and no
// derivative stacks them. Takes out the stacks that can be had without the loop, and repeated ones.
static ct_values tidy(const ct_node *scan) {
  ct_builder *b = scan->builder;
  const ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  map values = {0}, slices = {0}, stacks = {0}, results = {0};
  loop l = loop_begin(b, scan_form(scan));
  for (int i = 0; i < scan->operands.count; i++) {
    ct_value x = ct_operand(scan, i), inside = invariant_input(scan, i, carries);
    if (inside && i < carries)
      map_put(b->arena, &results, scan->results.items[i], x);
    if (!inside && i >= carries)
      inside = map_get(&slices, x);
    if (!inside && i >= carries) {
      map_put(b->arena, &slices, x, inside = loop_slice(&l, x));
      map_put(b->arena, &stacks, inside, body->count ? NULL : x);
    }
    map_put(b->arena, &values, body->parameters.items[i], inside ? inside : loop_carry(&l, x));
  }
  ct_values next = replay_body(b, body, &values);
  ct_value *stand_ins = ct_new_values(b, next.count);
  b->location = scan->location;
  for (int i = 0; i < next.count; i++) {
    ct_value y = next.items[i], result = stand_ins[i] = scan->results.items[i];
    if (i >= carries && map_get(&stacks, y))
      stand_ins[i] = map_get(&stacks, y);
    else if (i >= carries && y->body != b->body && !body->count)
      stand_ins[i] = ct_broadcast(y, result->shape, ct_axis(0));
    else if (!map_get(&results, result))
      (i < carries ? loop_next : loop_stack)(&l, (loop_output){y, &results, result});
    if (i >= carries)
      map_put(b->arena, &stacks, y, stand_ins[i]);
  }
  loop_end(&l);
  return mapped_all(b, &results, (ct_values){next.count, stand_ins});
}

typedef ct_values loop_rewrite(const ct_node *scan);

// The rewrite goes in as `data`. It meets the loops inside before the loop around them.
static ct_values rewrite_node(const ct_node *old, const ct_node *draft, void *data) {
  ct_builder *b = old->builder;
  ct_values results = ct_apply(draft);
  if (!old->body || !results.count)
    return results;
  b->rewriter = NULL;
  results = (*(loop_rewrite **)data)(results.items[0]->node);
  b->rewriter = rewrite_node;
  return results;
}

static bool loops_contract(const ct_body *body, bool in_loop) {
  EACH (node, body->nodes)
    if ((in_loop && node->op == &ct_op_dot) || (node->body && loops_contract(node->body, true)))
      return true;
  return false;
}

static ct_body *rewrite_loops(ct_body *body, loop_rewrite *rewrite) {
  ct_builder *b = body->builder;
  b->rewriter = rewrite_node;
  b->rewriter_data = (void *)&rewrite;
  if (body == b->root)
    body_list(body, replay_function(b, body->results, &(map){0}, rewrite_node, (void *)&rewrite));
  else
    body = copy_body(b, body, &(map){0});
  b->rewriter = NULL;
  b->rewriter_data = NULL;
  if (b->failed)
    return NULL;
  prune_loops(body, body->results);
  return body;
}

ct_body *improve_loops(ct_body *body, ct_values results) {
  static loop_rewrite *const steps[] = {tidy, split_contractions, hoist_contractions,
                                        defer_contractions, tidy};
  prune_loops(body, results);
  int count = loops_contract(body, false) ? COUNT_OF(steps) : has_loops(body);
  for (int i = 0; body && i < count; i++)
    body = rewrite_loops(body, steps[i]);
  if (body && !body->parent)
    merge_twin_loops(body);
  return body;
}
