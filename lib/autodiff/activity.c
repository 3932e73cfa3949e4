#include "autodiff/activity.h"

void activate(map *active, ct_value x) {
  if (x)
    map_put(x->builder->arena, active, x, x);
}

// Makes `x` active if `cause` is, and says whether that is news.
static bool spread(map *active, ct_value cause, ct_value x) {
  if (!is_active(active, cause) || is_active(active, x))
    return false;
  activate(active, x);
  return true;
}

void activity_of_body(const ct_body *body, map *active, dependence kind) {
  EACH (node, body->nodes) {
    if (node->body) {
      activity_of_scan(node, active, kind);
      continue;
    }
    bool reached = any_in(active, node->operands);
    for (int i = 0; reached && i < node->results.count; i++)
      if (kind == THROUGH_EVERYTHING ||
          (ct_is_float(node->results.items[i]->dtype) && node->op->jvp != ct_jvp_zero))
        activate(active, node->results.items[i]);
  }
}

void activity_of_scan(const ct_node *scan, map *active, dependence kind) {
  const ct_body *body = scan->body;
  int carries = scan_carry_count(scan);
  for (int i = 0; i < scan->operands.count; i++)
    spread(active, ct_operand(scan, i), body->parameters.items[i]);
  for (bool changed = true; changed;) {
    activity_of_body(body, active, kind);
    changed = false;
    for (int i = 0; i < carries; i++)
      changed |= spread(active, body->results.items[i], body->parameters.items[i]);
  }
  bool everything = steps_are_active(scan, active);
  for (int i = 0; i < scan->results.count; i++)
    if (everything ||
        is_active(active, i < carries ? body->parameters.items[i] : body->results.items[i]))
      activate(active, scan->results.items[i]);
}

bool steps_are_active(const ct_node *scan, const map *active) {
  return is_active(active, scan->body->count) ||
         (scan_form(scan).stops && is_active(active, scan->body->parameters.items[0]));
}
