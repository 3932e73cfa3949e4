#include "dialect/op.h"

// The value of one operand that decides the result alone.
static bool decisive(const ct_node *op) {
  return op->op == &ct_op_logical_or;
}

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  return x[x[0].integer != decisive(op)];
}

static ct_value simplify(const ct_node *op) {
  for (int i = 0; i < 2; i++) {
    ct_value x = ct_operand(op, i), y = ct_operand(op, 1 - i);
    const ct_node *negation = ct_defined_by(x, &ct_op_logical_not);
    if (ct_is_number(x, decisive(op)) || (negation && ct_operand(negation, 0) == y))
      return ct_scalar_like(x, decisive(op));
    if (ct_is_number(x, !decisive(op)) || x == y)
      return y;
  }
  return NULL;
}

const ct_op ct_op_logical_and = {
    .name = "logical_and",
    .summary = "Whether both hold.",
    .operands = "cc",
    .shape = ct_shape_predicate,
    .evaluate = evaluate,
    .simplify = simplify,
    .scalar = "arith.andi",
};

const ct_op ct_op_logical_or = {
    .name = "logical_or",
    .summary = "Whether either holds.",
    .operands = "cc",
    .shape = ct_shape_predicate,
    .evaluate = evaluate,
    .simplify = simplify,
    .scalar = "arith.ori",
};

static ct_number evaluate_not(const ct_node *op, const ct_number *x) {
  (void)op;
  return (ct_number){.integer = !x[0].integer};
}

static ct_value simplify_not(const ct_node *op) {
  const ct_node *inner = ct_defined_by(ct_operand(op, 0), &ct_op_logical_not);
  return inner ? ct_operand(inner, 0) : NULL;
}

static ir_value emit_not(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)op;
  return ir_not(b, x[0]);
}

const ct_op ct_op_logical_not = {
    .name = "logical_not",
    .summary = "Whether it does not hold.",
    .operands = "c",
    .shape = ct_shape_predicate,
    .evaluate = evaluate_not,
    .simplify = simplify_not,
    .emit = emit_not,
};

ct_value ct_logical_and(ct_value x, ct_value y) {
  return CT_PLAIN(logical_and, x, y);
}

ct_value ct_logical_or(ct_value x, ct_value y) {
  return CT_PLAIN(logical_or, x, y);
}

ct_value ct_logical_not(ct_value x) {
  return CT_PLAIN(logical_not, x);
}
