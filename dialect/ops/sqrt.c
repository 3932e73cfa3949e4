#include "dialect/op.h"

// A finite root's reciprocal is normal, and a program that divides by the root often has it
// already.
static ct_value jvp(const ct_jvp_args *op) {
  return ct_mul(op->tangents[0],
                ct_mul(ct_reciprocal(op->result), ct_scalar_like(op->result, 0.5)));
}

const ct_op ct_op_sqrt = {
    .name = "sqrt",
    .summary = "The square root of each element.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp,
    .scalar = "math.sqrt",
};

ct_value ct_sqrt(ct_value x) {
  return CT_PLAIN(sqrt, x);
}
