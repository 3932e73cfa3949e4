// Where the extreme is: the least position that holds it, or that holds a NaN.
#include "dialect/op.h"

#include <math.h>

enum { AXIS, DTYPE };

static bool check_dtype(ct_value x, int64_t axis, ct_dtype dtype) {
  ct_builder *b = x->builder;
  if (!ct_is_integer(dtype))
    return ct_fail(b, "gives integers, not %s", ct_dtype_name(dtype));
  ct_value last = ct_sub(ct_extent(x, axis), ct_size(b, 1));
  return dtype_bits(dtype) == 64 ||
         ct_require(ct_less_equal(last, ct_size(b, dtype_most(dtype))),
                    "the position {} does not fit the result's dtype", CT_VALUES(last));
}

static ct_value expand(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  int64_t axis = op->attributes[AXIS].integer;
  if (!check_dtype(x, axis, op->attributes[DTYPE].dtype))
    return NULL;
  ct_value extreme = (op->op == &ct_op_argmax ? ct_max : ct_min)(x, CT_INTS(axis));
  ct_value found = ct_logical_or(ct_equal(x, ct_broadcast(extreme, x->shape, ct_axis(axis))),
                                 ct_not_equal(x, x));
  ct_value at = ct_positions(op->builder, x->shape, axis, ct_position_dtype(ct_extent(x, axis)));
  return ct_cast(ct_min(ct_where(found, at, ct_scalar_like(at, INFINITY)), CT_INTS(axis)),
                 op->attributes[DTYPE].dtype);
}

const ct_op ct_op_argmax = {
    .name = "argmax",
    .summary = "The first position of the largest element along an axis, or of a NaN.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS}, {"dtype", ATTRIBUTE_DTYPE}},
    .expand = expand,
};

const ct_op ct_op_argmin = {
    .name = "argmin",
    .summary = "The first position of the smallest element along an axis, or of a NaN.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS}, {"dtype", ATTRIBUTE_DTYPE}},
    .expand = expand,
};

ct_value ct_argmax(ct_value x, int64_t axis, ct_dtype dtype) {
  return CT_APPLY(argmax, CT_VALUES(x), {.integer = axis}, {.dtype = dtype});
}

ct_value ct_argmin(ct_value x, int64_t axis, ct_dtype dtype) {
  return CT_APPLY(argmin, CT_VALUES(x), {.integer = axis}, {.dtype = dtype});
}
