// Rounding to whole numbers, and what it leaves of a quotient. An integer rounds to itself.
#include "dialect/ops/function.h"

static ct_value simplify(const ct_node *op) {
  return ct_is_float(op->dtype) ? NULL : ct_operand(op, 0);
}

#define ROUNDING(op, scalar_op, text)                                                              \
  static ir_value emit_##op(ir_builder *b, const ct_node *node, const ir_value *x) {               \
    return ct_is_float(node->dtype) ? ir_unary(b, scalar_op, x[0]) : x[0];                         \
  }                                                                                                \
  ct_value ct_##op(ct_value x) {                                                                   \
    return CT_PLAIN(op, x);                                                                        \
  }                                                                                                \
  const ct_op ct_op_##op = {.name = #op,                                                           \
                            .summary = (text),                                                     \
                            .operands = "t",                                                       \
                            .shape = ct_shape_elementwise,                                         \
                            .simplify = simplify,                                                  \
                            .jvp = ct_jvp_zero,                                                    \
                            .emit = emit_##op}

ROUNDING(floor, "math.floor", "Each element, rounded down.");
ROUNDING(ceil, "math.ceil", "Each element, rounded up.");
ROUNDING(trunc, "math.trunc", "Each element, rounded toward zero.");
ROUNDING(round, "math.roundeven", "The nearest whole number; of two, the even one.");

// The quotient comes from the remainder, as x / y may round up to the next whole number.
static ct_value jvp_fmod(const ct_jvp_args *op) {
  ct_value quotient = ct_round(ct_div(ct_sub(op->operands[0], op->result), op->operands[1]));
  return ct_add_tangents(op->tangents[0], ct_negate(ct_mul(op->tangents[1], quotient)));
}

const ct_op ct_op_fmod = {
    .name = "fmod",
    .summary = "x - trunc(x / y) y on floats, exactly, with x's sign.",
    .operands = "tt",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp_fmod,
    .scalar = "arith.remf",
};

ct_value ct_fmod(ct_value x, ct_value y) {
  return CT_PLAIN(fmod, x, y);
}
