// Elementwise ops that are others with their operands rearranged.
#include "dialect/op.h"

static ct_value greater(const ct_node *op) {
  return ct_less(ct_operand(op, 1), ct_operand(op, 0));
}

const ct_op ct_op_greater = {
    .name = "greater",
    .summary = "x > y.",
    .operands = "tt",
    .expand = greater,
};

ct_value ct_greater(ct_value x, ct_value y) {
  return CT_PLAIN(greater, x, y);
}

static ct_value greater_equal(const ct_node *op) {
  return ct_less_equal(ct_operand(op, 1), ct_operand(op, 0));
}

const ct_op ct_op_greater_equal = {
    .name = "greater_equal",
    .summary = "x >= y.",
    .operands = "tt",
    .expand = greater_equal,
};

ct_value ct_greater_equal(ct_value x, ct_value y) {
  return CT_PLAIN(greater_equal, x, y);
}

static ct_value square(const ct_node *op) {
  return ct_mul(ct_operand(op, 0), ct_operand(op, 0));
}

const ct_op ct_op_square = {
    .name = "square",
    .summary = "x * x.",
    .operands = "t",
    .dtypes = CT_NUMBERS,
    .counts_bools = true,
    .expand = square,
};

ct_value ct_square(ct_value x) {
  return CT_PLAIN(square, x);
}

static ct_value reciprocal(const ct_node *op) {
  return ct_div(ct_scalar_like(ct_operand(op, 0), 1), ct_operand(op, 0));
}

const ct_op ct_op_reciprocal = {
    .name = "reciprocal",
    .summary = "1 / x.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .expand = reciprocal,
};

ct_value ct_reciprocal(ct_value x) {
  return CT_PLAIN(reciprocal, x);
}
