#include "dialect/op.h"

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  (void)op;
  return x[0].integer ? x[1] : x[2];
}

static ct_value simplify(const ct_node *op) {
  ct_value condition = ct_operand(op, 0), x = ct_operand(op, 1), y = ct_operand(op, 2);
  const ct_node *negation = ct_defined_by(condition, &ct_op_logical_not);
  ct_number number;
  if (ct_known(condition, &number))
    return number.integer ? x : y;
  if (negation)
    return ct_where(ct_operand(negation, 0), y, x);
  for (int side = 1; side <= 2; side++) {
    const ct_node *inner = ct_defined_by(ct_operand(op, side), op->op);
    if (inner && ct_operand(inner, 0) == condition)
      return ct_at(ct_reapply(op, ct_with_item(op->operands, side, ct_operand(inner, side))), 0);
  }
  return x == y ? x : NULL;
}

static ct_value selects(const ct_node *op, int operand) {
  return operand == 1 ? ct_operand(op, 0) : ct_logical_not(ct_operand(op, 0));
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)op;
  return ir_select(b, x[0], x[1], x[2]);
}

const ct_op ct_op_where = {
    .name = "where",
    .summary = "x where the condition holds, else y. The other adds exactly 0 to a derivative.",
    .operands = "ctt",
    .shape = ct_shape_elementwise,
    .evaluate = evaluate,
    .simplify = simplify,
    .linear = true,
    .transpose = ct_transpose_identity,
    .selects = selects,
    .emit = emit,
};

ct_value ct_where(ct_value condition, ct_value x, ct_value y) {
  return CT_PLAIN(where, condition, x, y);
}
