// Bodies: opening and closing them, listing their nodes, and building them again.
#include "dialect/graph.h"

#include <stdlib.h>

ct_body *body_open(ct_builder *b, bool sealed) {
  ct_body *body = NEW(b->arena, ct_body, 1);
  *body = (ct_body){.builder = b, .parent = b->body, .depth = b->body->depth + 1};
  body->floor = sealed ? body : b->body->floor;
  return b->body = body;
}

void body_keep(ct_builder *b, ct_value x) {
  if (x)
    PUSH(b->arena, b->body->kept, x);
}

static ct_values after_kept(ct_builder *b, ct_values results) {
  ct_value *waiting = ct_new_values(b, results.count);
  for (int i = 0; i < results.count; i++)
    waiting[i] =
        CT_APPLY(after, ct_join(b, CT_VALUES(results.items[i]), values_of(b->body->kept)), {0});
  return (ct_values){results.count, waiting};
}

ct_body *body_close(ct_builder *b, ct_values parameters, ct_values results) {
  ct_body *body = b->body;
  if (body->kept.count && !b->failed)
    results = after_kept(b, results);
  b->body = body->parent;
  body->closed = true;
  if (b->failed)
    return NULL;
  body->parameters = ct_join(b, parameters, CT_NONE);
  body_list(body, results);
  return body;
}

void body_list(ct_body *body, ct_values results) {
  ct_builder *b = body->builder;
  body->results = ct_join(b, results, CT_NONE);
  value_list captures = {0};
  ct_values roots = ct_join(b, results, values_of(body->kept));
  body->nodes = body_trace(b, body, roots, &(map){0}, &captures);
  body->captures = values_of(captures);
  body_set_count(body, body->count);
}

void body_set_count(ct_body *body, ct_value count) {
  body->count = count;
  bool captured = !count;
  for (int i = 0; i < body->captures.count; i++)
    captured |= body->captures.items[i] == count;
  if (!captured)
    body->captures = ct_join(body->builder, body->captures, CT_VALUES(count));
}

bool has_loops(const ct_body *body) {
  EACH (node, body->nodes)
    if (node->body)
      return true;
  return false;
}

int result_position(ct_value x) {
  int i = 0;
  while (x->node->results.items[i] != x)
    i++;
  return i;
}

ct_values node_inputs(const ct_node *node) {
  return node->body ? ct_join(node->builder, node->operands, node->body->captures) : node->operands;
}

static int by_order(const void *a, const void *b) {
  return (*(ct_node *const *)a)->order - (*(ct_node *const *)b)->order;
}

static void discover(ct_builder *b, ct_values values, map *seen, value_list *found) {
  for (int i = 0; i < values.count; i++)
    if (!map_get(seen, values.items[i])) {
      map_put(b->arena, seen, values.items[i], values.items[i]);
      PUSH(b->arena, *found, values.items[i]);
    }
}

node_list body_trace(ct_builder *b, const ct_body *body, ct_values roots, map *seen,
                     value_list *captures) {
  node_list nodes = {0};
  value_list found = {0};
  discover(b, roots, seen, &found);
  EACH (x, found) {
    if (x->body != body) {
      PUSH(b->arena, *captures, x);
    } else if (x->node && !map_get(seen, x->node)) {
      map_put(b->arena, seen, x->node, x->node);
      PUSH(b->arena, nodes, x->node);
      discover(b, node_inputs(x->node), seen, &found);
    }
  }
  if (nodes.count)
    qsort((void *)nodes.at, (size_t)nodes.count, sizeof(ct_node *), by_order);
  return nodes;
}

bool any_in(const map *values, ct_values keys) {
  for (int i = 0; i < keys.count; i++)
    if (map_get(values, keys.items[i]))
      return true;
  return false;
}

ct_value mapped(const map *values, ct_value value) {
  ct_value found = map_get(values, value);
  return found ? found : value;
}

ct_values mapped_all(ct_builder *b, const map *values, ct_values from) {
  ct_value *items = ct_new_values(b, from.count);
  for (int i = 0; i < from.count; i++)
    items[i] = mapped(values, from.items[i]);
  return (ct_values){from.count, items};
}

void map_all(ct_builder *b, map *values, ct_values from, ct_values to) {
  for (int i = 0; i < from.count; i++)
    map_put(b->arena, values, from.items[i], ct_at(to, i));
}

ct_body *copy_body(ct_builder *b, const ct_body *body, map *values) {
  body_open(b, body->floor == body);
  ct_value *parameters = ct_new_values(b, body->parameters.count);
  for (int i = 0; i < body->parameters.count; i++) {
    ct_value old = body->parameters.items[i];
    parameters[i] = graph_parameter_like(old);
    map_put(b->arena, values, old, parameters[i]);
  }
  ct_body *copy =
      body_close(b, (ct_values){body->parameters.count, parameters}, replay_body(b, body, values));
  if (copy && body->count)
    body_set_count(copy, mapped(values, body->count));
  return copy;
}

ct_values replay_node(const ct_node *node, map *values) {
  ct_builder *b = node->builder;
  ct_node draft = *node;
  draft.operands = mapped_all(b, values, node->operands);
  draft.body = node->body ? copy_body(b, node->body, values) : NULL;
  b->location = node->location;
  ct_values results = b->rewriter ? b->rewriter(node, &draft, b->rewriter_data) : ct_apply(&draft);
  map_all(b, values, node->results, results);
  return results;
}

ct_values replay_body(ct_builder *b, const ct_body *body, map *values) {
  EACH (node, body->nodes)
    replay_node(node, values);
  return mapped_all(b, values, body->results);
}

ct_values replay_function(ct_builder *b, ct_values results, map *values, node_rewriter *rewriter,
                          void *data) {
  body_list(b->root, results);
  b->rewriter = rewriter;
  b->rewriter_data = data;
  results = replay_body(b, b->root, values);
  b->rewriter = NULL;
  EACH (x, b->root->kept)
    b->root->kept.at[x_at] = mapped(values, x);
  return results;
}
