#include "dialect/lowering.h"

enum { AXIS };

// Each part's offset along the axis, then their total. They are the node's notes.
static const ct_value *offsets_of(const ct_node *op) {
  ct_value *offsets = ct_new_values(op->builder, op->operands.count + 1);
  offsets[0] = ct_size(op->builder, 0);
  for (int i = 0; i < op->operands.count; i++)
    offsets[i + 1] = ct_add(offsets[i], ct_extent(ct_operand(op, i), op->attributes[AXIS].integer));
  return offsets;
}

static bool shape(ct_node *op) {
  ct_value first = ct_operand(op, 0);
  int64_t joined = op->attributes[AXIS].integer;
  for (int i = 1; i < op->operands.count; i++) {
    ct_value part = ct_operand(op, i);
    if (ct_rank(part) != ct_rank(first))
      return ct_fail(op->builder, "ranks differ: %s and %s", ct_type_text(first),
                     ct_type_text(part));
    for (int axis = 0; axis < ct_rank(first); axis++)
      if (axis != joined)
        ct_unify(ct_extent(first, axis), ct_extent(part, axis),
                 "{type} and {type} may differ only along axis {}",
                 CT_VALUES(first, part, ct_size(op->builder, joined)));
  }
  const ct_value *offsets = op->notes = offsets_of(op);
  for (int i = 1; i <= op->operands.count; i++)
    if (!offsets[i] || ct_static(offsets[i]) > CT_MAX_ELEMENTS)
      return ct_fail(op->builder, "an extent may be at most 2^59");
  return ct_result(op, op->dtype, ct_with_item(first->shape, joined, offsets[op->operands.count]));
}

static ct_value simplify(const ct_node *op) {
  return op->operands.count == 1 ? ct_operand(op, 0) : NULL;
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  ct_value part = ct_operand(op, operand), starts[CT_MAX_RANK];
  for (int axis = 0; axis < ct_rank(part); axis++)
    starts[axis] = axis == op->attributes[AXIS].integer ? op->notes[operand] : op->notes[0];
  return ct_window_at(cotangent, (ct_values){ct_rank(part), starts}, part->shape);
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  ct_value result = op->results.items[0];
  int64_t axis = op->attributes[AXIS].integer;
  lower_source *sources = NEW(ct_arena(op->builder), lower_source, op->operands.count);
  for (int i = 0; i < op->operands.count; i++) {
    position *at = lower_positions(l, ct_rank(result));
    at[axis] = lower_minus(at[axis], lower_offset(l, op->notes[i]));
    sources[i] = (lower_source){lower_tensor(l, ct_operand(op, i)), at};
  }
  return lower_view(l, result, op->operands.count, sources);
}

const ct_op ct_op_concat = {
    .name = "concat",
    .summary = "The operands, one after another along an axis.",
    .operands = "tt*",
    .attributes = {{"axis", ATTRIBUTE_AXIS}},
    .shape = shape,
    .simplify = simplify,
    .linear = true,
    .view = true,
    .transpose = transpose,
    .lower = lower,
};

ct_value ct_concat(ct_values parts, int64_t axis) {
  return CT_APPLY(concat, parts, {.integer = axis});
}
