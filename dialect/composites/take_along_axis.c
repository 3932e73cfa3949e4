#include "dialect/op.h"

enum { AXIS };

// Wraps negative indices, and fails the call on one that is out of range.
static ct_value checked(ct_value indices, ct_value extent, int64_t axis) {
  ct_builder *b = extent->builder;
  ct_value given = ct_cast(indices, CT_I64), zero = ct_size(b, 0);
  ct_value index = ct_where(ct_less(given, zero), ct_add(given, extent), given);
  ct_value ok = ct_logical_and(ct_less_equal(zero, index), ct_less(index, extent));
  const char *message = text_format(
      ct_arena(b), "ct.take_along_axis: index {} is out of range for axis %d, of extent {}",
      (int)axis);
  return CT_APPLY(check, CT_VALUES(index, ok, given, extent), {.text = message});
}

static ct_value expand(const ct_node *op) {
  ct_value x = ct_operand(op, 0), indices = ct_operand(op, 1);
  int64_t axis = op->attributes[AXIS].integer;
  if (ct_rank(x) != ct_rank(indices)) {
    ct_fail(op->builder, "the indices, %s, must have the rank of %s", ct_type_text(indices),
            ct_type_text(x));
    return NULL;
  }
  ct_values shape = ct_broadcast_shapes(ct_with_item(x->shape, axis, ct_extent(indices, axis)), x,
                                        indices->shape, indices);
  ct_value source = ct_broadcast_to(x, ct_with_item(shape, axis, ct_extent(x, axis)));
  ct_value index = ct_broadcast_to(checked(indices, ct_extent(x, axis), axis), shape);
  return CT_APPLY(gather, CT_VALUES(source, index), {.axes = ct_axis(axis)}, {.ints = CT_ALL});
}

const ct_op ct_op_take_along_axis = {
    .name = "take_along_axis",
    .summary = "The elements of x at these indices along an axis. One out of range is an error.",
    .operands = "ti",
    .attributes = {{"axis", ATTRIBUTE_AXIS}},
    .expand = expand,
};

ct_value ct_take_along_axis(ct_value x, ct_value indices, int64_t axis) {
  return CT_APPLY(take_along_axis, CT_VALUES(x, indices), {.integer = axis});
}
