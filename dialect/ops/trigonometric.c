// The trigonometric and hyperbolic functions, and their inverses. Angles are in radians.
#include "dialect/ops/function.h"

// 1 - x^2, accurate near 1.
static ct_value complement(ct_value x) {
  ct_value one = ct_scalar_like(x, 1);
  return ct_mul(ct_sub(one, x), ct_add(one, x));
}

UNARY_FUNCTION(sin, "math.sin", "The sine of each element, in radians.", ct_mul(dx, ct_cos(x)));
UNARY_FUNCTION(cos, "math.cos", "The cosine of each element, in radians.",
               ct_mul(dx, ct_negate(ct_sin(x))));
UNARY_FUNCTION(tan, "math.tan", "The tangent of each element, in radians.",
               ct_mul(dx, ct_add(ct_square(y), one)));
UNARY_FUNCTION(asin, "math.asin", "The inverse sine, in [-pi/2, pi/2].",
               ct_div(dx, ct_sqrt(complement(x))));
UNARY_FUNCTION(acos, "math.acos", "The inverse cosine, in [0, pi].",
               ct_negate(ct_div(dx, ct_sqrt(complement(x)))));
UNARY_FUNCTION(atan, "math.atan", "The inverse tangent, in [-pi/2, pi/2].",
               ct_div(dx, ct_add(ct_square(x), one)));

UNARY_FUNCTION(sinh, "math.sinh", "The hyperbolic sine.", ct_mul(dx, ct_cosh(x)));
UNARY_FUNCTION(cosh, "math.cosh", "The hyperbolic cosine.", ct_mul(dx, ct_sinh(x)));
// No square is taken, as it could overflow.
UNARY_FUNCTION(asinh, "math.asinh", "The inverse hyperbolic sine.", ct_div(dx, ct_hypot(x, one)));
UNARY_FUNCTION(acosh, "math.acosh", "The inverse hyperbolic cosine.",
               ct_div(dx, ct_mul(ct_sqrt(ct_sub(x, one)), ct_sqrt(ct_add(x, one)))));
UNARY_FUNCTION(atanh, "math.atanh", "The inverse hyperbolic tangent.", ct_div(dx, complement(x)));

// (x dy - y dx) / (x^2 + y^2)
static ct_value jvp_atan2(const ct_jvp_args *op) {
  ct_value y = op->operands[0], x = op->operands[1], length = ct_hypot(y, x);
  return ct_div(ct_add_tangents(ct_mul(op->tangents[0], ct_div(x, length)),
                                ct_negate(ct_mul(op->tangents[1], ct_div(y, length)))),
                length);
}

const ct_op ct_op_atan2 = {
    .name = "atan2",
    .summary = "The angle of the point (x, y), in [-pi, pi]. The first operand is y.",
    .operands = "tt",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp_atan2,
    .scalar = "math.atan2",
};

ct_value ct_atan2(ct_value y, ct_value x) {
  return CT_PLAIN(atan2, y, x);
}

static ct_value along_side(const ct_jvp_args *op, int side) {
  ct_value zero = ct_scalar_like(op->result, 0);
  ct_value slope = ct_div(op->operands[side], op->result);
  return ct_mul(op->tangents[side], ct_where(ct_equal(op->result, zero), zero, slope));
}

static ct_value jvp_hypot(const ct_jvp_args *op) {
  return ct_add_tangents(along_side(op, 0), along_side(op, 1));
}

const ct_op ct_op_hypot = {
    .name = "hypot",
    .summary = "sqrt(x^2 + y^2), with no overflow on the way. Its derivative at (0, 0) is 0.",
    .operands = "tt",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp_hypot,
    .scalar = "ctl.hypot",
};

ct_value ct_hypot(ct_value x, ct_value y) {
  return CT_PLAIN(hypot, x, y);
}
