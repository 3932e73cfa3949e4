// Comparisons. With a NaN, only not_equal holds.
#include "dialect/op.h"

static ir_relation relation_of(const ct_node *op) {
  if (op->op == &ct_op_equal || op->op == &ct_op_not_equal)
    return op->op == &ct_op_equal ? IR_EQ : IR_NE;
  return op->op == &ct_op_less ? IR_LT : IR_LE;
}

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  bool equal = x[0].real == x[1].real && x[0].integer == x[1].integer;
  bool less = ct_number_less(op->dtype, x[0], x[1]);
  bool holds[] = {[IR_EQ] = equal, [IR_NE] = !equal, [IR_LT] = less, [IR_LE] = less || equal};
  return (ct_number){.integer = holds[relation_of(op)]};
}

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0), y = ct_operand(op, 1);
  if (relation_of(op) == IR_LE && ct_is_number(x, 0) && y->is_size)
    return ct_scalar(op->builder, CT_BOOL, (ct_number){.integer = true});
  if (x != y || ct_is_float(op->dtype))
    return NULL;
  return ct_scalar(op->builder, CT_BOOL, evaluate(op, (ct_number[2]){0}));
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  ir_relation relation = relation_of(op);
  if (ct_is_float(op->dtype) || ct_is_signed(op->dtype) || relation == IR_EQ || relation == IR_NE)
    return ir_compare(b, relation, x[0], x[1]);
  return relation == IR_LT ? ir_compare(b, IR_BELOW, x[0], x[1])
                           : ir_not(b, ir_compare(b, IR_BELOW, x[1], x[0]));
}

#define COMPARISON(op, text)                                                                       \
  const ct_op ct_op_##op = {.name = #op,                                                           \
                            .summary = (text),                                                     \
                            .operands = "tt",                                                      \
                            .shape = ct_shape_predicate,                                           \
                            .evaluate = evaluate,                                                  \
                            .simplify = simplify,                                                  \
                            .emit = emit}

COMPARISON(equal, "x == y.");
COMPARISON(not_equal, "x != y.");
COMPARISON(less, "x < y.");
COMPARISON(less_equal, "x <= y.");

ct_value ct_equal(ct_value x, ct_value y) {
  return CT_PLAIN(equal, x, y);
}

ct_value ct_not_equal(ct_value x, ct_value y) {
  return CT_PLAIN(not_equal, x, y);
}

ct_value ct_less(ct_value x, ct_value y) {
  return CT_PLAIN(less, x, y);
}

ct_value ct_less_equal(ct_value x, ct_value y) {
  return CT_PLAIN(less_equal, x, y);
}
