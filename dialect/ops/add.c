// Sums, differences and signs. Integers wrap.
#include "dialect/op.h"

static ct_value negated(ct_value x) {
  const ct_node *negate = ct_defined_by(x, &ct_op_negate);
  return negate ? ct_operand(negate, 0) : NULL;
}

static ct_number evaluate_add(const ct_node *op, const ct_number *x) {
  if (op->dtype == CT_BOOL)
    return (ct_number){.integer = x[0].integer | x[1].integer};
  return (ct_number){x[0].real + x[1].real,
                     (int64_t)((uint64_t)x[0].integer + (uint64_t)x[1].integer)};
}

static ct_value simplify_add(const ct_node *op) {
  for (int i = 0; i < 2; i++) {
    ct_value x = ct_operand(op, i), y = ct_operand(op, 1 - i);
    if (ct_is_number(y, -0.0)) // adding +0 would change a float -0
      return x;
    if (negated(y))
      return ct_sub(x, negated(y));
  }
  return NULL;
}

static ct_value jvp_add(const ct_jvp_args *op) {
  return ct_add_tangents(op->tangents[0], op->tangents[1]);
}

static ir_value emit_add(ir_builder *b, const ct_node *op, const ir_value *x) {
  return op->dtype == CT_BOOL ? ir_or(b, x[0], x[1]) : ir_add(b, x[0], x[1]);
}

const ct_op ct_op_add = {
    .name = "add",
    .summary = "x + y; for bools, their or.",
    .operands = "tt",
    .shape = ct_shape_elementwise,
    .evaluate = evaluate_add,
    .simplify = simplify_add,
    .jvp = jvp_add,
    .linear = true,
    .transpose = ct_transpose_identity,
    .emit = emit_add,
};

ct_value ct_add(ct_value x, ct_value y) {
  return CT_PLAIN(add, x, y);
}

static ct_number evaluate_sub(const ct_node *op, const ct_number *x) {
  (void)op;
  return (ct_number){x[0].real - x[1].real,
                     (int64_t)((uint64_t)x[0].integer - (uint64_t)x[1].integer)};
}

static ct_value simplify_sub(const ct_node *op) {
  ct_value x = ct_operand(op, 0), y = ct_operand(op, 1);
  if (ct_is_number(y, 0))
    return x;
  if (negated(y))
    return ct_add(x, negated(y));
  if (ct_is_float(op->dtype))
    return NULL;
  const ct_node *sum = ct_defined_by(x, &ct_op_add);
  for (int i = 0; sum && i < 2; i++)
    if (ct_operand(sum, i) == y)
      return ct_operand(sum, 1 - i);
  return x == y ? ct_scalar_like(x, 0) : NULL;
}

static ct_value jvp_sub(const ct_jvp_args *op) {
  if (op->tangents[0] && op->tangents[1])
    return ct_sub(op->tangents[0], op->tangents[1]);
  return ct_add_tangents(op->tangents[0], ct_negate(op->tangents[1]));
}

static ct_value transpose_sub(const ct_node *op, int operand, ct_value cotangent) {
  (void)op;
  return operand == 0 ? cotangent : ct_negate(cotangent);
}

static ir_value emit_sub(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)op;
  return ir_sub(b, x[0], x[1]);
}

const ct_op ct_op_sub = {
    .name = "sub",
    .summary = "x - y.",
    .operands = "tt",
    .dtypes = CT_NUMBERS,
    .shape = ct_shape_elementwise,
    .evaluate = evaluate_sub,
    .simplify = simplify_sub,
    .jvp = jvp_sub,
    .linear = true,
    .transpose = transpose_sub,
    .emit = emit_sub,
};

ct_value ct_sub(ct_value x, ct_value y) {
  return CT_PLAIN(sub, x, y);
}

static ct_number evaluate_negate(const ct_node *op, const ct_number *x) {
  (void)op;
  return (ct_number){-x[0].real, (int64_t)-(uint64_t)x[0].integer};
}

static ct_value simplify_negate(const ct_node *op) {
  return negated(ct_operand(op, 0));
}

static ir_value emit_negate(ir_builder *b, const ct_node *op, const ir_value *x) {
  return ct_is_float(op->dtype) ? ir_unary(b, "arith.negf", x[0])
                                : ir_sub(b, ir_zero(b, ir_type_of(x[0])), x[0]);
}

const ct_op ct_op_negate = {
    .name = "negate",
    .summary = "-x.",
    .operands = "t",
    .dtypes = CT_NUMBERS,
    .shape = ct_shape_elementwise,
    .evaluate = evaluate_negate,
    .simplify = simplify_negate,
    .linear = true,
    .transpose = ct_transpose_self,
    .emit = emit_negate,
};

ct_value ct_negate(ct_value x) {
  return CT_PLAIN(negate, x);
}
