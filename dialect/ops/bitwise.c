// And, or and exclusive or, on each bit of an integer or on a bool.
#include "cotan/bits.h"
#include "dialect/op.h"

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  int64_t p = x[0].integer, q = x[1].integer;
  if (op->op == &ct_op_bitwise_and)
    return (ct_number){.integer = p & q};
  return (ct_number){.integer = op->op == &ct_op_bitwise_or ? p | q : p ^ q};
}

static ct_value simplify(const ct_node *op) {
  if (op->dtype != CT_BOOL || op->op == &ct_op_bitwise_xor)
    return NULL;
  return (op->op == &ct_op_bitwise_and ? ct_logical_and : ct_logical_or)(ct_operand(op, 0),
                                                                         ct_operand(op, 1));
}

#define BITWISE(op, scalar_op, text)                                                               \
  const ct_op ct_op_##op = {.name = #op,                                                           \
                            .summary = (text),                                                     \
                            .operands = "tt",                                                      \
                            .dtypes = CT_BOOLS | CT_INTEGERS,                                      \
                            .shape = ct_shape_elementwise,                                         \
                            .evaluate = evaluate,                                                  \
                            .simplify = simplify,                                                  \
                            .scalar = (scalar_op)}

BITWISE(bitwise_and, "arith.andi", "The bits that are set in both.");
BITWISE(bitwise_or, "arith.ori", "The bits that are set in either.");
BITWISE(bitwise_xor, "arith.xori", "The bits that are set in just one.");

ct_value ct_bitwise_and(ct_value x, ct_value y) {
  return CT_PLAIN(bitwise_and, x, y);
}

ct_value ct_bitwise_or(ct_value x, ct_value y) {
  return CT_PLAIN(bitwise_or, x, y);
}

ct_value ct_bitwise_xor(ct_value x, ct_value y) {
  return CT_PLAIN(bitwise_xor, x, y);
}
