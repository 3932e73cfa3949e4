#include "cotan/bits.h"
#include "dialect/op.h"

static ct_value bitwise_not(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  if (op->dtype == CT_BOOL)
    return ct_logical_not(x);
  return ct_bitwise_xor(x, ct_scalar(op->builder, op->dtype, (ct_number){.integer = -1}));
}

const ct_op ct_op_bitwise_not = {
    .name = "bitwise_not",
    .summary = "Each bit, inverted.",
    .operands = "t",
    .dtypes = CT_BOOLS | CT_INTEGERS,
    .expand = bitwise_not,
};

ct_value ct_bitwise_not(ct_value x) {
  return CT_PLAIN(bitwise_not, x);
}

static ct_value logical_xor(const ct_node *op) {
  return ct_not_equal(ct_operand(op, 0), ct_operand(op, 1));
}

const ct_op ct_op_logical_xor = {
    .name = "logical_xor",
    .summary = "Whether just one holds.",
    .operands = "cc",
    .expand = logical_xor,
};

ct_value ct_logical_xor(ct_value x, ct_value y) {
  return CT_PLAIN(logical_xor, x, y);
}

static ct_value shift_right(const ct_node *op) {
  return (ct_is_signed(op->dtype) ? ct_shift_right_arithmetic
                                  : ct_shift_right_logical)(ct_operand(op, 0), ct_operand(op, 1));
}

const ct_op ct_op_shift_right = {
    .name = "shift_right",
    .summary = "x >> y: arithmetic for a signed dtype, and logical for an unsigned one.",
    .operands = "tt",
    .dtypes = CT_INTEGERS,
    .counts_bools = true,
    .expand = shift_right,
};

ct_value ct_shift_right(ct_value x, ct_value count) {
  return CT_PLAIN(shift_right, x, count);
}
