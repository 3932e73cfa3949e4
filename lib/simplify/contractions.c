// A dot writes its result in any order, so it takes over a transpose that is its only reader. The
// builder cannot do this: it never knows that no other reader will come.
#include "simplify/simplify.h"

// `readers` maps a value to its only reader, and to its own node if it has several.
static void add_readers(ct_builder *b, map *readers, ct_values values, const ct_node *reader) {
  for (int i = 0; i < values.count; i++) {
    ct_value x = values.items[i];
    map_put(b->arena, readers, x, reader && !map_get(readers, x) ? reader : x->node);
  }
}

// Vectors run along the result's last axis, which is quick for a matrix's rows or columns.
static bool suits_lanes(const ct_node *dot, int64_t label) {
  int holders = 0;
  bool is_inner = false;
  for (int operand = 0; operand < 2; operand++) {
    ct_ints labels = ct_dot_labels(dot, operand);
    for (int axis = 0; axis < labels.count; axis++)
      if (labels.items[axis] == label) {
        holders++;
        is_inner = axis >= labels.count - 2;
      }
  }
  return holders == 1 && is_inner;
}

static void absorb(ct_node *transpose, const ct_node *dot) {
  ct_ints axes = ct_transposed_axes(transpose);
  int last = axes.count - 1;
  if (axes.items[last] != last && !suits_lanes(dot, axes.items[last]))
    return;
  ct_value same = ct_dot(ct_operand(dot, 0), ct_operand(dot, 1), ct_dot_labels(dot, 0),
                         ct_dot_labels(dot, 1), axes);
  if (!ct_defined_by(same, &ct_op_dot))
    return;
  transpose->op = &ct_op_dot;
  transpose->operands = dot->operands;
  transpose->attributes = same->node->attributes;
}

void absorb_transposes(ct_body *body) {
  ct_builder *b = body->builder;
  map readers = {0};
  add_readers(b, &readers, body->results, NULL);
  EACH (node, body->nodes)
    add_readers(b, &readers, node_inputs(node), node);
  EACH (node, body->nodes) {
    ct_value x = node->op == &ct_op_transpose ? ct_operand(node, 0) : NULL;
    if (x && ct_defined_by(x, &ct_op_dot) && x->body == body && map_get(&readers, x) == node)
      absorb(node, x->node);
  }
  body_list(body, body->results);
}
