#include "autodiff/activity.h"

// Makes `x` active if `cause` is, and says whether that is news.
static bool spread(map *active, ct_value cause, ct_value x) {
  if (!map_get(active, cause) || map_get(active, x))
    return false;
  map_put(x->builder->arena, active, x, x);
  return true;
}

static void activity_of_body(const ct_body *body, map *active) {
  EACH (node, body->nodes) {
    ct_value result = node->results.items[0];
    if (node->body)
      activity_of_scan(node, active);
    else if (ct_is_float(result->dtype) && node->op->jvp != ct_jvp_zero)
      for (int i = 0; i < node->operands.count; i++)
        spread(active, ct_operand(node, i), result);
  }
}

void activity_of_scan(const ct_node *scan, map *active) {
  const ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  for (int i = 0; i < scan->operands.count; i++)
    spread(active, ct_operand(scan, i), body->parameters.items[i]);
  for (bool changed = true; changed;) {
    activity_of_body(body, active);
    changed = false;
    for (int i = 0; i < carries; i++)
      changed |= spread(active, body->results.items[i], body->parameters.items[i]);
  }
  for (int i = 0; i < scan->results.count; i++)
    spread(active, i < carries ? body->parameters.items[i] : body->results.items[i],
           scan->results.items[i]);
}
