#include "dialect/op.h"

static ct_value jvp(const ct_jvp_args *op) {
  return ct_mul(op->tangents[0], ct_sub(ct_scalar_like(op->result, 1), ct_square(op->result)));
}

const ct_op ct_op_tanh = {
    .name = "tanh",
    .summary = "The hyperbolic tangent of each element.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp,
    .scalar = "math.tanh",
};

ct_value ct_tanh(ct_value x) {
  return CT_PLAIN(tanh, x);
}
