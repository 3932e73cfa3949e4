#include "cotan/math.h"
#include "dialect/op.h"

#include <math.h>

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  if (ct_is_unsigned(op->dtype))
    return x[0];
  return (ct_number){fabs(x[0].real),
                     x[0].integer < 0 ? (int64_t)-(uint64_t)x[0].integer : x[0].integer};
}

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  if (ct_defined_by(x, op->op) || ct_is_unsigned(op->dtype))
    return x;
  return ct_defined_by(x, &ct_op_negate) ? ct_abs(ct_operand(x->node, 0)) : NULL;
}

static ct_value jvp(const ct_jvp_args *op) {
  return ct_mul(op->tangents[0], ct_sign(op->operands[0]));
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  if (ct_is_float(op->dtype))
    return ir_unary(b, "math.absf", x[0]);
  if (!ct_is_signed(op->dtype))
    return x[0];
  return ir_max(b, x[0], ir_sub(b, ir_zero(b, ir_type_of(x[0])), x[0]));
}

const ct_op ct_op_abs = {
    .name = "abs",
    .summary = "The magnitude of each element. Its derivative at 0 is 0.",
    .operands = "t",
    .shape = ct_shape_elementwise,
    .evaluate = evaluate,
    .simplify = simplify,
    .jvp = jvp,
    .emit = emit,
};

ct_value ct_abs(ct_value x) {
  return CT_PLAIN(abs, x);
}
