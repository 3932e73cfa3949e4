#include "dialect/op.h"

static ct_value jvp(const ct_jvp_args *op) {
  return ct_mul(op->tangents[0], op->result);
}

const ct_op ct_op_exp = {
    .name = "exp",
    .summary = "e to the power of each element.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp,
    .scalar = "math.exp",
};

ct_value ct_exp(ct_value x) {
  return CT_PLAIN(exp, x);
}
