// Ops that are one function of lib/math on each element.
#ifndef COTAN_DIALECT_OPS_FUNCTION_H
#define COTAN_DIALECT_OPS_FUNCTION_H

#include "cotan/math.h"
#include "dialect/op.h"

// Defines the op and its C function. `tangent` is an expression in the operand x, its tangent dx,
// the result y, and the constant `one`.
#define UNARY_FUNCTION(op, scalar_op, text, tangent)                                               \
  static ct_value jvp_##op(const ct_jvp_args *at) {                                                \
    ct_value x = at->operands[0], dx = at->tangents[0], y = at->result;                            \
    ct_value one = ct_scalar_like(x, 1);                                                           \
    (void)y, (void)one;                                                                            \
    return tangent;                                                                                \
  }                                                                                                \
  ct_value ct_##op(ct_value x) {                                                                   \
    return CT_PLAIN(op, x);                                                                        \
  }                                                                                                \
  const ct_op ct_op_##op = {.name = #op,                                                           \
                            .summary = (text),                                                     \
                            .operands = "t",                                                       \
                            .dtypes = CT_FLOATS,                                                   \
                            .shape = ct_shape_elementwise,                                         \
                            .jvp = jvp_##op,                                                       \
                            .scalar = (scalar_op)}

static inline ct_value ct_scaled(ct_value x, double factor) {
  return ct_mul(x, ct_scalar_like(x, factor));
}

#endif
