// Tensors with one value everywhere, which take no memory.
#include "dialect/graph.h"

enum { SHAPE, DTYPE };

static ct_value fill(const ct_node *op) {
  ct_value scalar = ct_operand(op, 0);
  if (ct_rank(scalar))
    ct_fail(op->builder, "the fill must be a scalar, and is %s", ct_type_text(scalar));
  return ct_rank(scalar) ? NULL : ct_broadcast_to(scalar, op->attributes[SHAPE].extents);
}

const ct_op ct_op_fill = {
    .name = "fill",
    .summary = "A scalar at every element of the result's shape.",
    .operands = "t",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}},
    .expand = fill,
};

static ct_value fill_like(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  return ct_fill(ct_cast(graph_adapt(ct_operand(op, 1), x->dtype), x->dtype), x->shape);
}

const ct_op ct_op_fill_like = {
    .name = "fill_like",
    .summary = "A scalar at every element of x's shape, in x's dtype.",
    .operands = "aa",
    .expand = fill_like,
};

static ct_value zeros_or_ones(const ct_node *op) {
  ct_value number = ct_int(op->builder, op->op == &ct_op_ones);
  return ct_fill(ct_cast(number, op->attributes[DTYPE].dtype), op->attributes[SHAPE].extents);
}

const ct_op ct_op_zeros = {
    .name = "zeros",
    .summary = "Zeros of the result's type.",
    .operands = "",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}, {"dtype", ATTRIBUTE_DTYPE}},
    .expand = zeros_or_ones,
};

const ct_op ct_op_ones = {
    .name = "ones",
    .summary = "Ones of the result's type.",
    .operands = "",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}, {"dtype", ATTRIBUTE_DTYPE}},
    .expand = zeros_or_ones,
};

static ct_value zeros_or_ones_like(const ct_node *op) {
  return ct_full_like(ct_operand(op, 0), op->op == &ct_op_ones_like);
}

const ct_op ct_op_zeros_like = {
    .name = "zeros_like",
    .summary = "Zeros of x's type.",
    .operands = "a",
    .expand = zeros_or_ones_like,
};

const ct_op ct_op_ones_like = {
    .name = "ones_like",
    .summary = "Ones of x's type.",
    .operands = "a",
    .expand = zeros_or_ones_like,
};

static ct_value copy(const ct_node *op) {
  return ct_operand(op, 0);
}

const ct_op ct_op_copy = {
    .name = "copy",
    .summary = "x itself. A tensor never changes, and a result never shares an argument's memory.",
    .operands = "a",
    .expand = copy,
};

ct_value ct_fill(ct_value scalar, ct_values extents) {
  return CT_APPLY(fill, CT_VALUES(scalar), {.extents = extents});
}

ct_value ct_fill_like(ct_value x, ct_value scalar) {
  return CT_PLAIN(fill_like, x, scalar);
}

ct_value ct_zeros(ct_builder *builder, ct_values extents, ct_dtype dtype) {
  return CT_APPLY_IN(builder, zeros, CT_NONE, {.extents = extents}, {.dtype = dtype});
}

ct_value ct_ones(ct_builder *builder, ct_values extents, ct_dtype dtype) {
  return CT_APPLY_IN(builder, ones, CT_NONE, {.extents = extents}, {.dtype = dtype});
}

ct_value ct_zeros_like(ct_value x) {
  return CT_PLAIN(zeros_like, x);
}

ct_value ct_ones_like(ct_value x) {
  return CT_PLAIN(ones_like, x);
}

ct_value ct_copy(ct_value x) {
  return CT_PLAIN(copy, x);
}
