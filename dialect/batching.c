// The batching rule of every op that treats a new leading axis as it treats the others.
#include "dialect/graph.h"

ct_value ct_batched_operand(const ct_batch_args *op, int operand) {
  ct_value x = op->operands[operand];
  if (!x || op->batched[operand])
    return x;
  return ct_broadcast(x, ct_join(x->builder, CT_VALUES(op->lanes), x->shape), ct_axis(0));
}

ct_ints ct_prepend(ct_builder *b, int64_t first, ct_ints ints, int64_t shift) {
  int64_t *items = NEW(b->arena, int64_t, ints.count + 1);
  items[0] = first;
  for (int i = 0; i < ints.count; i++)
    items[i + 1] = ints.items[i] + shift;
  return (ct_ints){ints.count + 1, items};
}

ct_value ct_swap_leading(ct_value x) {
  int64_t axes[CT_MAX_RANK];
  for (int axis = 0; x && axis < ct_rank(x); axis++)
    axes[axis] = axis < 2 ? 1 - axis : axis;
  return x ? ct_transpose(x, (ct_ints){ct_rank(x), axes}) : NULL;
}

void ct_batch_settings(const ct_batch_args *op, ct_setting settings[CT_MAX_ATTRIBUTES]) {
  ct_builder *b = op->node->builder;
  for (int i = 0; i < attribute_count(op->node->op); i++) {
    ct_attribute_kind kind = op->node->op->attributes[i].kind;
    ct_setting *s = &settings[i];
    *s = op->node->attributes[i];
    s->integer += kind == ATTRIBUTE_AXIS;
    s->axes <<= 1;
    if (kind == ATTRIBUTE_SHAPE || kind == ATTRIBUTE_EXTENTS)
      s->extents =
          ct_join(b, CT_VALUES(kind == ATTRIBUTE_SHAPE ? op->lanes : ct_size(b, 0)), s->extents);
    if (kind == ATTRIBUTE_INTEGERS && s->ints.count >= 0)
      s->ints = ct_prepend(b, 0, s->ints, 1);
  }
}

ct_value ct_batch_with(const ct_batch_args *op, ct_setting *settings) {
  ct_node draft = *op->node;
  ct_value *operands = ct_new_values(draft.builder, draft.operands.count);
  for (int i = 0; i < draft.operands.count; i++)
    operands[i] = ct_batched_operand(op, i);
  draft.operands.items = operands;
  draft.attributes = settings;
  return ct_at(ct_apply(&draft), 0);
}

ct_value ct_batch_leading(const ct_batch_args *op) {
  ct_setting settings[CT_MAX_ATTRIBUTES];
  ct_batch_settings(op, settings);
  return ct_batch_with(op, settings);
}
