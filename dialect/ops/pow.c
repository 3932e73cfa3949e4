// Powers of floats and of integers, and the reciprocal square root.
#include "dialect/ops/function.h"
#include "math/expand.h"

#include <math.h>

static bool is_negative(const ct_node *op, ct_number y) {
  return ct_is_signed(op->dtype) && y.integer < 0;
}

static bool shape(ct_node *op) {
  ct_number y;
  if (ct_known(ct_operand(op, 1), &y) && is_negative(op, y))
    return ct_fail(op->builder, "an integer has no power %lld; make either operand a float",
                   (long long)y.integer);
  return ct_shape_elementwise(op);
}

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  if (ct_is_float(op->dtype))
    return (ct_number){.real = pow(x[0].real, x[1].real)};
  uint64_t power = 1, base = (uint64_t)x[0].integer;
  for (uint64_t n = (uint64_t)x[1].integer; n; n /= 2, base *= base)
    power *= n % 2 ? base : 1;
  return (ct_number){.integer = (int64_t)power};
}

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0), y = ct_operand(op, 1);
  if (ct_is_number(y, 0))
    return ct_scalar_like(x, 1);
  if (ct_is_number(y, 1))
    return x;
  return ct_is_number(y, 2) ? ct_mul(x, x) : NULL;
}

// y x^(y - 1) dx + z log(x) dy. Neither x^0 by x nor 0^y by y may be 0 times an infinity.
static ct_value jvp(const ct_jvp_args *op) {
  ct_value x = op->operands[0], y = op->operands[1];
  ct_value zero = ct_scalar_like(x, 0), one = ct_scalar_like(x, 1);
  ct_value flat = ct_logical_and(ct_equal(y, zero), ct_isinf(ct_reciprocal(x)));
  ct_value by_base = ct_mul(ct_pow(x, ct_where(flat, zero, ct_sub(y, one))), y);
  ct_value by_exponent = ct_mul(op->result, ct_log(ct_where(ct_equal(x, zero), one, x)));
  return ct_add_tangents(ct_mul(op->tangents[0], by_base), ct_mul(op->tangents[1], by_exponent));
}

static ir_value one_like(ir_builder *b, ir_value x) {
  ir_type type = ir_type_of(x);
  return ir_is_float(type) ? ir_float(b, type, 1) : ir_int(b, type, 1);
}

static ir_value multiplied(ir_builder *b, ir_value x, uint64_t n) {
  if (n < 2)
    return n ? x : one_like(b, x);
  ir_value root = multiplied(b, x, n / 2), square = ir_mul(b, root, root);
  return n % 2 ? ir_mul(b, square, x) : square;
}

// For a whole y, or one that lies halfway between two.
static ir_value constant_power(ir_builder *b, ir_value x, double y) {
  ir_value power = multiplied(b, x, (uint64_t)fabs(y));
  if (y != trunc(y)) {
    // -0 and -infinity have the powers of their magnitudes.
    ir_value infinite = ir_compare(b, IR_EQ, x, ir_float(b, ir_type_of(x), -INFINITY));
    ir_value root =
        ir_unary(b, "math.sqrt", ir_select(b, infinite, ir_unary(b, "math.absf", x), x));
    power = ir_unary(b, "math.absf", ir_mul(b, power, root));
  }
  return y < 0 ? ir_div(b, one_like(b, x), power) : power;
}

// An exponent with its top bit set gives what 1 / x^-y does, rounded toward zero.
static ir_value integer_power(ir_builder *b, const ct_node *op, ir_value x, ir_value y) {
  ir_type type = ir_type_of(x);
  ir_value one = one_like(b, x), zero = ir_zero(b, type), power = one, base = x;
  for (int bit = 0; bit < ir_bits(type); bit++, base = ir_mul(b, base, base)) {
    ir_value digit = ir_and(b, y, ir_int(b, type, (int64_t)(UINT64_C(1) << bit)));
    power = ir_select(b, ir_compare(b, IR_NE, digit, zero), ir_mul(b, power, base), power);
  }
  if (!ct_is_signed(op->dtype))
    return power;
  ir_value unit = ir_compare(b, IR_BELOW, ir_add(b, x, one), ir_int(b, type, 3));
  return ir_select(b, ir_or(b, unit, ir_compare(b, IR_GE, y, zero)), power, zero);
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  ct_number y;
  bool constant = ct_known(ct_unrepeated(ct_operand(op, 1)), &y);
  if (!ct_is_float(op->dtype))
    return constant && !is_negative(op, y) ? multiplied(b, x[0], (uint64_t)y.integer)
                                           : integer_power(b, op, x[0], x[1]);
  // These few products stay within the bound of a math function.
  if (constant && (fabs(y.real) <= 3 || y.real == 4) && 2 * y.real == trunc(2 * y.real))
    return constant_power(b, x[0], y.real);
  if (constant && fabs(y.real) <= MATH_MAX_POWER && y.real == trunc(y.real))
    return ir_binary(b, "math.fpowi", x[0], ir_i64(b, (int64_t)y.real));
  return ir_binary(b, "math.powf", x[0], x[1]);
}

const ct_op ct_op_pow = {
    .name = "pow",
    .summary = "x to the power y. A small constant y becomes multiplications.",
    .operands = "tt",
    .dtypes = CT_NUMBERS,
    .counts_bools = true,
    .shape = shape,
    .evaluate = evaluate,
    .simplify = simplify,
    .jvp = jvp,
    .emit = emit,
};

ct_value ct_pow(ct_value x, ct_value y) {
  return CT_PLAIN(pow, x, y);
}

static ct_value jvp_rsqrt(const ct_jvp_args *op) {
  ct_value y = op->result;
  return ct_mul(op->tangents[0], ct_mul(ct_scaled(y, -0.5), ct_square(y)));
}

static ir_value emit_rsqrt(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)op;
  return ir_div(b, one_like(b, x[0]), ir_unary(b, "math.sqrt", x[0]));
}

const ct_op ct_op_rsqrt = {
    .name = "rsqrt",
    .summary = "1 / sqrt(x).",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp_rsqrt,
    .emit = emit_rsqrt,
};

ct_value ct_rsqrt(ct_value x) {
  return CT_PLAIN(rsqrt, x);
}
