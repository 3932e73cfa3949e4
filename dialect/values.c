// Lists of values, and what a value is known to be.
#include "dialect/graph.h"

#include <math.h>

ct_value ct_at(ct_values values, int index) {
  return index >= 0 && index < values.count ? values.items[index] : NULL;
}

arena *ct_arena(const ct_builder *b) {
  return b->arena;
}

ct_value *ct_new_values(ct_builder *b, int count) {
  return NEW(b->arena, ct_value, count);
}

ct_ints ct_range(ct_builder *b, int count) {
  int64_t *items = NEW(b->arena, int64_t, count);
  for (int i = 0; i < count; i++)
    items[i] = i;
  return (ct_ints){count, items};
}

ct_values ct_join(ct_builder *b, ct_values first, ct_values second) {
  int count = first.count + second.count;
  ct_value *items = ct_new_values(b, count);
  for (int i = 0; i < count; i++)
    items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
  return (ct_values){count, items};
}

ct_values ct_part(ct_values values, int from, int to) {
  return from < to && to <= values.count ? (ct_values){to - from, values.items + from} : CT_NONE;
}

ct_values ct_with_item(ct_values values, int64_t index, ct_value item) {
  ct_value *items = ct_new_values(values.items[index]->builder, values.count);
  for (int i = 0; i < values.count; i++)
    items[i] = i == index ? item : values.items[i];
  return (ct_values){values.count, items};
}

ct_values ct_inserted(ct_builder *b, ct_values values, int64_t index, ct_values items) {
  return ct_join(b, ct_join(b, ct_part(values, 0, (int)index), items),
                 ct_part(values, (int)index, values.count));
}

const ct_node *ct_defined_by(ct_value x, const ct_op *op) {
  return x && x->node && x->node->op == op ? x->node : NULL;
}

bool ct_is_number(ct_value x, double number) {
  ct_number known;
  if (!ct_known(x, &known))
    return false;
  return ct_is_float(x->dtype) ? known.real == number && !signbit(known.real) == !signbit(number)
                               : (double)known.integer == number;
}

ct_value ct_add_tangents(ct_value a, ct_value b) {
  if (a && b)
    return ct_add(a, b);
  return a ? a : b;
}

ct_value ct_jvp_zero(const ct_jvp_args *op) {
  (void)op;
  return NULL;
}

ct_value ct_transpose_identity(const ct_node *op, int operand, ct_value cotangent) {
  (void)op, (void)operand;
  return cotangent;
}

ct_value ct_transpose_self(const ct_node *op, int operand, ct_value cotangent) {
  ct_values operands = ct_with_item(op->operands, operand, cotangent);
  return ct_at(ct_reapply(op, operands), 0);
}
