// Comparisons. With a NaN, only not_equal holds.
#include "dialect/op.h"

static ir_relation relation_of(const ct_node *op) {
  if (op->op == &ct_op_equal || op->op == &ct_op_not_equal)
    return op->op == &ct_op_equal ? IR_EQ : IR_NE;
  return op->op == &ct_op_less ? IR_LT : IR_LE;
}

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  bool equal = x[0].real == x[1].real && x[0].integer == x[1].integer;
  bool less = x[0].real < x[1].real || x[0].integer < x[1].integer;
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
  // As a signed integer, an i1 that is true would be the lesser.
  ir_type type = op->dtype == CT_BOOL ? ir_int_type(b, 8) : ir_type_of(x[0]);
  return ir_compare(b, relation_of(op), ir_resize(b, x[0], type), ir_resize(b, x[1], type));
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
