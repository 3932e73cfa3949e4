#include "dialect/op.h"

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  (void)op;
  return (ct_number){x[0].real * x[1].real,
                     (int64_t)((uint64_t)x[0].integer * (uint64_t)x[1].integer)};
}

static ct_value simplify(const ct_node *op) {
  for (int i = 0; i < 2; i++) {
    ct_value x = ct_operand(op, i), y = ct_operand(op, 1 - i);
    const ct_node *negate = ct_defined_by(x, &ct_op_negate);
    ct_number number;
    if (ct_is_number(y, 1))
      return x;
    if (!ct_is_float(op->dtype) && ct_is_number(y, 0))
      return y;
    // A sign moves into a constant, or outward, where a sum may absorb it.
    if (negate && ct_known(y, &number))
      return ct_mul(ct_operand(negate, 0), ct_negate(y));
    if (negate)
      return ct_negate(ct_mul(ct_operand(negate, 0), y));
  }
  return NULL;
}

static ct_value jvp(const ct_jvp_args *op) {
  ct_value x = op->operands[0], y = op->operands[1];
  if (x == y && op->tangents[0] == op->tangents[1])
    return ct_mul(ct_mul(op->tangents[0], x), ct_scalar_like(x, 2));
  return ct_add_tangents(ct_mul(op->tangents[0], y), ct_mul(op->tangents[1], x));
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  return ct_mul(cotangent, ct_operand(op, 1 - operand));
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  return op->dtype == CT_BOOL ? ir_and(b, x[0], x[1]) : ir_mul(b, x[0], x[1]);
}

const ct_op ct_op_mul = {
    .name = "mul",
    .summary = "x * y; for bools, their and.",
    .operands = "tt",
    .shape = ct_shape_elementwise,
    .evaluate = evaluate,
    .simplify = simplify,
    .jvp = jvp,
    .transpose = transpose,
    .emit = emit,
};

ct_value ct_mul(ct_value x, ct_value y) {
  return CT_PLAIN(mul, x, y);
}
