// True division, and division that rounds down.
#include "dialect/lowering.h"

#include <math.h>

static ct_number evaluate_div(const ct_node *op, const ct_number *x) {
  (void)op;
  return (ct_number){.real = x[0].real / x[1].real};
}

static ct_value simplify(const ct_node *op) {
  return ct_is_number(ct_operand(op, 1), 1) ? ct_operand(op, 0) : NULL;
}

// A power of two has an exact reciprocal, if that is in range.
static ct_value simplify_div(const ct_node *op) {
  ct_number y;
  int exponent;
  if (!ct_known(ct_operand(op, 1), &y) || fabs(frexp(y.real, &exponent)) != 0.5)
    return NULL;
  double reciprocal = 1 / y.real;
  bool fits = isfinite(reciprocal) && dtype_round(op->dtype, reciprocal) == reciprocal;
  return fits ? ct_mul(ct_operand(op, 0), ct_reciprocal(ct_operand(op, 1))) : NULL;
}

// (dx - z dy) / y, so that the adjoint divides once for both operands.
static ct_value jvp_div(const ct_jvp_args *op) {
  ct_value through_divisor = ct_negate(ct_mul(op->tangents[1], op->result));
  return ct_div(ct_add_tangents(op->tangents[0], through_divisor), op->operands[1]);
}

// A power of two that gives y * scale a normal reciprocal: 1, but at the ends of the range.
static ct_value safe_scale(ct_value y) {
  if (ct_defined_by(ct_unrepeated(y), &ct_op_sqrt)) // a root is far from both
    return ct_scalar_like(y, 1);
  double least = dtype_least_normal(y->dtype), epsilon = dtype_epsilon(y->dtype);
  ct_value size = ct_abs(y);
  ct_value tiny = ct_less(size, ct_scalar_like(y, least));
  ct_value huge = ct_less(ct_scalar_like(y, 1 / least), size);
  return ct_where(tiny, ct_scalar_like(y, 1 / epsilon),
                  ct_where(huge, ct_scalar_like(y, 0.25), ct_scalar_like(y, 1)));
}

// A divisor that repeats is inverted once, and each element is multiplied.
static ct_value transpose_div(const ct_node *op, int operand, ct_value cotangent) {
  (void)operand;
  ct_value y = ct_operand(op, 1);
  if (ct_is_half(y->dtype) || // each further op would round
      !(ct_repeated_axes(y) & ct_first_axes(ct_rank(cotangent)) & ~ct_repeated_axes(cotangent)))
    return ct_div(cotangent, y);
  ct_value scale = safe_scale(y);
  return ct_mul(ct_mul(cotangent, scale), ct_reciprocal(ct_mul(y, scale)));
}

const ct_op ct_op_div = {
    .name = "div",
    .summary = "x / y, as floats.",
    .operands = "tt",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .evaluate = evaluate_div,
    .simplify = simplify_div,
    .jvp = jvp_div,
    .transpose = transpose_div,
    .scalar = "arith.divf",
};

ct_value ct_div(ct_value x, ct_value y) {
  return CT_PLAIN(div, x, y);
}

// On floats the quotient comes from the remainder, as x / y may round up to a whole number.
static double floor_quotient(double x, double y) {
  double rest = fmod(x, y), whole = nearbyint((x - rest) / y) - (rest * copysign(1, y) < 0);
  return y == 0 ? x / y : copysign(whole, x / y);
}

static ir_value emit_floor_quotient(ir_builder *b, ir_value x, ir_value y) {
  ir_value zero = ir_zero(b, ir_type_of(x)), one = ir_float(b, ir_type_of(x), 1);
  ir_value rest = ir_binary(b, "arith.remf", x, y), quotient = ir_div(b, x, y);
  ir_value rounded_up =
      ir_compare(b, IR_LT, ir_mul(b, rest, ir_binary(b, "math.copysign", one, y)), zero);
  ir_value whole = ir_sub(b, ir_unary(b, "math.roundeven", ir_div(b, ir_sub(b, x, rest), y)),
                          ir_select(b, rounded_up, one, zero));
  return ir_select(b, ir_compare(b, IR_EQ, y, zero), quotient,
                   ir_binary(b, "math.copysign", whole, quotient));
}

static ct_number evaluate_floor_div(const ct_node *op, const ct_number *x) {
  if (ct_is_float(op->dtype))
    return (ct_number){.real = floor_quotient(x[0].real, x[1].real)};
  int64_t p = x[0].integer, q = x[1].integer;
  if (ct_is_unsigned(op->dtype))
    return (ct_number){.integer = q ? (int64_t)((uint64_t)p / (uint64_t)q) : 0};
  if (q == 0 || q == -1)
    return (ct_number){.integer = (int64_t)((uint64_t)p * (uint64_t)q)};
  return (ct_number){.integer = p / q - (p % q != 0 && (p < 0) != (q < 0))};
}

// Rounds toward zero. Machines divide vectors of floats but not of integers, and a float with more
// digits than the integers gives the same quotient. A constant divisor becomes a multiplication.
static ir_value emit_quotient(ir_builder *b, ct_dtype dtype, ir_value x, ir_value y,
                              bool constant) {
  bool is_signed = ct_is_signed(dtype);
  if (constant || dtype_bits(dtype) == 64)
    return ir_binary(b, is_signed ? "arith.divsi" : "arith.divui", x, y);
  ct_dtype real = dtype_bits(dtype) == 32 ? CT_F64 : CT_F32;
  ir_value quotient = ir_div(b, lower_cast(b, x, dtype, real), lower_cast(b, y, dtype, real));
  return ir_apply(b, is_signed ? "arith.fptosi" : "arith.fptoui", ir_type_of(x),
                  IR_VALUES(quotient));
}

static ct_value simplify_floor_div(const ct_node *op) {
  return ct_is_float(op->dtype) ? NULL : simplify(op);
}

static ir_value emit_floor_div(ir_builder *b, const ct_node *op, const ir_value *x) {
  if (ct_is_float(op->dtype))
    return emit_floor_quotient(b, x[0], x[1]);
  ir_type type = ir_type_of(x[0]);
  ir_value zero = ir_zero(b, type), one = ir_int(b, type, 1);
  int64_t known;
  bool constant = ir_known(x[1], &known);
  if (ct_is_unsigned(op->dtype)) {
    ir_value quotient =
        emit_quotient(b, op->dtype, x[0], ir_binary(b, "arith.maxui", x[1], one), constant);
    return ir_select(b, ir_compare(b, IR_EQ, x[1], zero), zero, quotient);
  }
  // Dividing by 0 or -1 may trap, and multiplying by them gives the answer.
  ir_value traps = ir_compare(b, IR_BELOW, ir_add(b, x[1], one), ir_int(b, type, 2));
  ir_value divisor = ir_select(b, traps, one, x[1]);
  ir_value quotient = emit_quotient(b, op->dtype, x[0], divisor, constant);
  ir_value rest = ir_sub(b, x[0], ir_mul(b, quotient, divisor));
  ir_value rounded_up =
      ir_select(b, ir_compare(b, IR_LT, divisor, zero), ir_compare(b, IR_GT, rest, zero),
                ir_compare(b, IR_LT, rest, zero));
  return ir_select(b, traps, ir_mul(b, x[0], x[1]),
                   ir_select(b, rounded_up, ir_sub(b, quotient, one), quotient));
}

const ct_op ct_op_floor_div = {
    .name = "floor_div",
    .summary = "x / y, rounded down; 0 where an integer y is 0.",
    .operands = "tt",
    .dtypes = CT_NUMBERS,
    .counts_bools = true,
    .shape = ct_shape_elementwise,
    .evaluate = evaluate_floor_div,
    .simplify = simplify_floor_div,
    .jvp = ct_jvp_zero,
    .emit = emit_floor_div,
};

ct_value ct_floor_div(ct_value x, ct_value y) {
  return CT_PLAIN(floor_div, x, y);
}
