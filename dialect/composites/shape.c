// A shape as a value, and as a promise.
#include "dialect/op.h"

static ct_value shape(const ct_node *op) {
  ct_value x = ct_operand(op, 0), zero = ct_size(op->builder, 0);
  return ct_rank(x) ? ct_stack(x->shape, 0) : ct_fill(zero, CT_VALUES(zero));
}

const ct_op ct_op_shape = {
    .name = "shape",
    .summary = "The extents of x, as a vector of i64.",
    .operands = "a",
    .expand = shape,
};

ct_value ct_shape(ct_value x) {
  return CT_PLAIN(shape, x);
}

static ct_value cast_shape(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  ct_values wanted = op->attributes[0].extents;
  if (wanted.count != ct_rank(x))
    ct_fail(b, "%s does not have rank %d", ct_type_text(x), wanted.count);
  for (int axis = 0; axis < ct_rank(x); axis++)
    ct_unify(ct_extent(x, axis), ct_at(wanted, axis), "axis {} of {type} must have extent {}",
             CT_VALUES(ct_size(b, axis), x, ct_at(wanted, axis)));
  op->attributes[0].extents = x->shape;
  return x;
}

const ct_op ct_op_cast_shape = {
    .name = "cast_shape",
    .summary =
        "x itself, under the result's type. The call checks each extent that x's leaves open.",
    .operands = "a",
    .attributes = {{"shape", ATTRIBUTE_SHAPE, .optional = true}},
    .expand = cast_shape,
};

ct_value ct_cast_shape(ct_value x, ct_ints extents) {
  ct_value room[CT_MAX_RANK];
  return CT_APPLY(cast_shape, CT_VALUES(x),
                  {.extents = ct_open_sizes(ct_builder_of(x), extents, room)});
}
