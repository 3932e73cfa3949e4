#include "dialect/op.h"

static ct_value jvp(const ct_jvp_args *op) {
  return ct_div(op->tangents[0], op->operands[0]);
}

const ct_op ct_op_log = {
    .name = "log",
    .summary = "The natural logarithm of each element.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp,
    .scalar = "math.log",
};

ct_value ct_log(ct_value x) {
  return CT_PLAIN(log, x);
}
