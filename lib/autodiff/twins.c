// A function's value and its pullback each run its loops, and the builder shares no op with a body.
#include "autodiff/loops.h"

static bool same_form(loop_form a, loop_form b) {
  return a.length == b.length && a.count == b.count && a.reverse == b.reverse &&
         a.stops == b.stops && a.branch == b.branch && !a.recomputes && !b.recomputes &&
         a.snapshots == b.snapshots;
}

// Whether the later loop comes from the same place, and could run where the first does.
static bool may_be_twins(const ct_node *first, const ct_node *later) {
  if (!mlirLocationEqual(first->location, later->location) ||
      !same_form(scan_form(first), scan_form(later)))
    return false;
  ct_values inputs = node_inputs(later);
  for (int i = 0; i < inputs.count; i++) {
    const ct_node *source = ct_unrepeated(inputs.items[i])->node;
    if (source && source->op != &ct_op_constant && source->order >= first->order)
      return false;
  }
  return true;
}

// For each operand of `later`, the next of `first` that is the same, or -1.
static int *pair_operands(const ct_node *first, const ct_node *later) {
  int *partners = NEW(first->builder->arena, int, later->operands.count);
  int carries = scan_carry_count(first), own = scan_carry_count(later);
  for (int i = 0, next = 0; i < later->operands.count; i++) {
    partners[i] = -1;
    for (int k = i < own ? next : carries; k < (i < own ? carries : first->operands.count); k++)
      if (partners[i] < 0 && ct_operand(first, k) == ct_operand(later, i))
        next = (partners[i] = k) + 1;
  }
  return partners;
}

// Builds both bodies in one loop, on the guess that carries which start equal stay so. The builder
// then shares their work. False if the guess fails, or pairs no carry.
static bool merge(const ct_node *first, const ct_node *later, map *values) {
  ct_builder *b = first->builder;
  const ct_node *both[] = {first, later};
  const int *partners = pair_operands(first, later);
  loop l = loop_begin(b, mapped_form(first, values));
  int pairs = 0, equal = 0;
  for (int k = 0; k < 2; k++) {
    const ct_body *body = both[k]->body;
    int carries = scan_carry_count(both[k]);
    for (int i = 0; i < body->parameters.count; i++)
      map_put(b->arena, values, body->parameters.items[i],
              k && partners[i] >= 0 ? mapped(values, first->body->parameters.items[partners[i]])
                                    : (i < carries ? loop_carry : loop_slice)(
                                          &l, mapped(values, ct_operand(both[k], i))));
    ct_values next = replay_body(b, body, values);
    for (int i = 0; i < next.count; i++)
      if (k && i < carries && partners[i] >= 0) {
        pairs++;
        equal += next.items[i] == mapped(values, first->body->results.items[partners[i]]);
      } else {
        (i < carries ? loop_next : loop_stack)(
            &l, (loop_output){next.items[i], values, both[k]->results.items[i]});
      }
  }
  if (!pairs || equal < pairs || (l.form.stops && partners[0] != 0)) {
    body_close(b, CT_NONE, CT_NONE);
    return false;
  }
  b->location = first->location;
  loop_end(&l);
  for (int i = scan_carry_count(later) - 1; i >= 0; i--)
    if (partners[i] >= 0)
      map_put(b->arena, values, later->results.items[i],
              mapped(values, first->results.items[partners[i]]));
  return true;
}

static bool prints(const ct_body *body) {
  EACH (node, body->nodes)
    if (node->op->kept || (node->body && prints(node->body)))
      return true;
  return false;
}

void merge_twin_loops(ct_body *root) {
  ct_builder *b = root->builder;
  node_list loops = {0};
  map twins = {0}, taken = {0}, values = {0};
  EACH (node, root->nodes) {
    if (!node->body || prints(node->body))
      continue;
    EACH (first, loops)
      if (!map_get(&taken, node) && !map_get(&twins, first) && may_be_twins(first, node)) {
        map_put(b->arena, &twins, first, node);
        map_put(b->arena, &taken, node, first);
      }
    if (!map_get(&taken, node))
      PUSH(b->arena, loops, node);
  }
  if (!twins.count)
    return;
  EACH (node, root->nodes) {
    const ct_node *twin = map_get(&twins, node);
    if (!map_get(&values, node->results.items[0]) && !(twin && merge(node, twin, &values)))
      replay_node(node, &values);
  }
  EACH (x, root->kept)
    root->kept.at[x_at] = mapped(&values, x);
  body_list(root, mapped_all(b, &values, root->results));
}
