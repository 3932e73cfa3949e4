#include "dialect/lowering.h"

#include <math.h>

enum { DTYPE };

static ct_dtype target(const ct_node *op) {
  return op->attributes[DTYPE].dtype;
}

// The least float that is too large for an integer dtype.
static double limit(ct_dtype dtype) {
  return ldexp(1, dtype_bits(dtype) - ct_is_signed(dtype));
}

static bool shape(ct_node *op) {
  op->dtype = target(op);
  return ct_shape_elementwise(op);
}

static int64_t saturated(double x, ct_dtype to) {
  if (isnan(x))
    return 0;
  if (x <= (double)dtype_least(to) || x >= limit(to))
    return x > 0 ? dtype_most(to) : dtype_least(to);
  return to == CT_U64 ? (int64_t)(uint64_t)x : (int64_t)x;
}

// An integer reaches f16 and bf16 through f32, as in JAX.
static double as_real(int64_t x, ct_dtype from, ct_dtype to) {
  if (from == CT_U64)
    return to == CT_F64 ? (double)(uint64_t)x : (float)(uint64_t)x;
  return to == CT_F64 ? (double)x : (float)x;
}

// The constant that this becomes is rounded or wrapped to its dtype.
static ct_number evaluate(const ct_node *op, const ct_number *x) {
  ct_dtype from = ct_operand(op, 0)->dtype, to = target(op);
  if (to == CT_BOOL)
    return (ct_number){.integer = x->real != 0 || x->integer != 0};
  if (ct_is_float(from) == ct_is_float(to))
    return *x;
  return ct_is_float(to) ? (ct_number){.real = as_real(x->integer, from, to)}
                         : (ct_number){.integer = saturated(x->real, to)};
}

// Whether a wider dtype of the same kind holds every value of a narrower one.
static bool widens(ct_dtype from, ct_dtype to) {
  return dtype_bits(from) < dtype_bits(to) && ct_is_float(from) == ct_is_float(to) &&
         (ct_is_signed(to) || !ct_is_signed(from));
}

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  const ct_node *inner = ct_defined_by(x, op->op);
  if (inner && widens(ct_operand(inner, 0)->dtype, x->dtype) && target(op) != x->dtype)
    return ct_at(ct_reapply(op, inner->operands), 0);
  return x->dtype == target(op) && x->weak == op->weak ? x : NULL;
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  return ct_cast(cotangent, ct_operand(op, operand)->dtype);
}

static ir_value saturate(ir_builder *b, ir_value x, ct_dtype to) {
  ir_type from = ir_type_of(x), type = lower_element(b->context, to);
  ir_value high = ir_float(b, from, limit(to)), low = ir_float(b, from, (double)dtype_least(to));
  ir_value fits = ir_and(b, ir_compare(b, IR_GE, x, low), ir_compare(b, IR_LT, x, high));
  ir_value result = ir_apply(b, ct_is_signed(to) ? "arith.fptosi" : "arith.fptoui", type,
                             IR_VALUES(ir_select(b, fits, x, ir_zero(b, from))));
  result = ir_select(b, ir_compare(b, IR_GE, x, high), ir_int(b, type, dtype_most(to)), result);
  return ir_select(b, ir_compare(b, IR_LT, x, low), ir_int(b, type, dtype_least(to)), result);
}

// An f64 as an f32 that is odd unless it is exact. Rounding that to 16 bits rounds the f64 once.
static ir_value round_to_odd(ir_builder *b, ir_value x) {
  ir_type f32 = ir_float_type(b, 32), i32 = ir_int_type(b, 32);
  ir_value nearest = ir_resize(b, x, f32), back = ir_resize(b, nearest, ir_type_of(x));
  ir_value outward =
      ir_compare(b, IR_GT, ir_unary(b, "math.absf", back), ir_unary(b, "math.absf", x));
  ir_value inward = ir_sub(b, ir_bitcast(b, nearest, i32), ir_resize(b, outward, i32));
  return ir_bitcast(b, ir_or(b, inward, ir_resize(b, ir_compare(b, IR_NE, back, x), i32)), f32);
}

ir_value lower_cast(ir_builder *b, ir_value x, ct_dtype from, ct_dtype to) {
  ir_type type = lower_scalar_type(b->context, to);
  if (from == to)
    return x;
  if (ct_is_half(from))
    return lower_cast(b, ir_resize(b, x, ir_float_type(b, 32)), CT_F32, to);
  if (ct_is_half(to))
    return ir_resize(b, from == CT_F64 ? round_to_odd(b, x) : lower_cast(b, x, from, CT_F32), type);
  if (to == CT_BOOL)
    return ir_compare(b, IR_NE, x, ir_zero(b, ir_type_of(x)));
  if (ct_is_float(from))
    return ct_is_float(to) ? ir_resize(b, x, type) : saturate(b, x, to);
  if (ct_is_float(to) && from == CT_BOOL)
    return ir_select(b, x, ir_float(b, type, 1), ir_zero(b, type));
  if (ct_is_float(to))
    return ir_apply(b, ct_is_signed(from) ? "arith.sitofp" : "arith.uitofp", type, IR_VALUES(x));
  if (ct_is_unsigned(from) && dtype_bits(from) < dtype_bits(to))
    return ir_apply(b, "arith.extui", type, IR_VALUES(x));
  return ir_resize(b, x, type);
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  ir_value result = lower_cast(b, x[0], ct_operand(op, 0)->dtype, target(op));
  bool is_index = op->results.items[0]->is_extent && target(op) == CT_I64;
  return is_index ? ir_resize(b, result, ir_index_type(b)) : result;
}

const ct_op ct_op_cast = {
    .name = "cast",
    .summary = "Converts to the result's dtype. A float saturates an integer, and NaN gives 0.",
    .operands = "a",
    .attributes = {{"dtype", ATTRIBUTE_DTYPE}},
    .shape = shape,
    .evaluate = evaluate,
    .simplify = simplify,
    .linear = true,
    .transpose = transpose,
    .emit = emit,
};

ct_value ct_cast(ct_value x, ct_dtype dtype) {
  return CT_APPLY(cast, CT_VALUES(x), {.dtype = dtype});
}
