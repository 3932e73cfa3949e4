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

ct_values ct_concat_starts(const ct_node *concat, int operand) {
  int rank = ct_rank(ct_operand(concat, operand));
  ct_value *starts = ct_new_values(concat->builder, rank);
  for (int axis = 0; axis < rank; axis++)
    starts[axis] = concat->notes[axis == concat->attributes[AXIS].integer ? operand : 0];
  return (ct_values){rank, starts};
}

// The place of an operand, in any tensor of the result's shape.
static ct_value part_of(const ct_node *op, int operand, ct_value whole) {
  return ct_window_at(whole, ct_concat_starts(op, operand), ct_operand(op, operand)->shape);
}

// The tensor that was split into these operands, or null.
static ct_value rejoined(const ct_node *op) {
  const ct_node *slice = ct_defined_by(ct_operand(op, 0), &ct_op_slice);
  ct_value whole = slice ? ct_operand(slice, 0) : NULL;
  if (!whole || !ct_same_shape(whole->shape, op->results.items[0]->shape))
    return NULL;
  for (int i = 0; i < op->operands.count; i++)
    if (part_of(op, i, whole) != ct_operand(op, i))
      return NULL;
  return whole;
}

static ct_value simplify(const ct_node *op) {
  int64_t axis = op->attributes[AXIS].integer;
  ct_value *parts = ct_new_values(op->builder, op->operands.count);
  int count = 0;
  for (int i = 0; i < op->operands.count; i++)
    if (ct_static(ct_extent(ct_operand(op, i), axis)) != 0)
      parts[count++] = ct_operand(op, i);
  if (count <= 1)
    return count ? parts[0] : ct_operand(op, 0);
  return count < op->operands.count ? ct_concat((ct_values){count, parts}, axis) : rejoined(op);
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
    .transpose = part_of,
    .batch = ct_batch_leading,
    .lower = lower,
};

ct_value ct_concat(ct_values parts, int64_t axis) {
  return CT_APPLY(concat, parts, {.integer = axis});
}
