#include "dialect/op.h"
#include "dialect/types.h"

#include <math.h>

enum { DTYPE };

static ct_dtype target(const ct_node *op) {
  return op->attributes[DTYPE].dtype;
}

static int64_t largest(ct_dtype dtype) {
  return dtype == CT_I32 ? INT32_MAX : INT64_MAX;
}

// The least float that is too large for the dtype. Its negation is the least that fits.
static double limit(ct_dtype dtype) {
  return dtype == CT_I32 ? 0x1p31 : 0x1p63;
}

static bool shape(ct_node *op) {
  op->dtype = target(op);
  return ct_shape_elementwise(op);
}

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  ct_dtype to = target(op);
  if (to == CT_BOOL)
    return (ct_number){.integer = x->real != 0 || x->integer != 0};
  if (!ct_is_float(ct_operand(op, 0)->dtype))
    return (ct_number){to == CT_F32 ? (float)x->integer : (double)x->integer, x->integer};
  if (fabs(x->real) < limit(to))
    return (ct_number){x->real, (int64_t)x->real};
  int64_t saturated = x->real > 0 ? largest(to) : -largest(to) - 1;
  return (ct_number){x->real, isnan(x->real) ? 0 : saturated};
}

static ct_value simplify(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  return x->dtype == target(op) && !x->weak ? x : NULL;
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  return ct_cast(cotangent, ct_operand(op, operand)->dtype);
}

static ir_value saturate(ir_builder *b, ir_value x, ct_dtype to) {
  ir_type from = ir_type_of(x), type = dtype_to_ir(b->context, to);
  ir_value high = ir_float(b, from, limit(to)), low = ir_float(b, from, -limit(to));
  ir_value fits = ir_and(b, ir_compare(b, IR_GE, x, low), ir_compare(b, IR_LT, x, high));
  ir_value result =
      ir_apply(b, "arith.fptosi", type, IR_VALUES(ir_select(b, fits, x, ir_zero(b, from))));
  result = ir_select(b, ir_compare(b, IR_GE, x, high), ir_int(b, type, largest(to)), result);
  return ir_select(b, ir_compare(b, IR_LT, x, low), ir_int(b, type, -largest(to) - 1), result);
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  ct_dtype from = ct_operand(op, 0)->dtype, to = target(op);
  ir_type type = dtype_to_ir(b->context, to);
  if (to == CT_BOOL)
    return ir_compare(b, IR_NE, x[0], ir_zero(b, ir_type_of(x[0])));
  if (ct_is_float(from) == ct_is_float(to)) {
    // An extent is an index, which a bool does not extend to.
    bool is_index = op->results.items[0]->is_extent;
    return is_index ? ir_resize(b, ir_resize(b, x[0], type), ir_index_type(b))
                    : ir_resize(b, x[0], type);
  }
  if (ct_is_float(from))
    return saturate(b, x[0], to);
  if (from == CT_BOOL)
    return ir_select(b, x[0], ir_float(b, type, 1), ir_zero(b, type));
  return ir_apply(b, "arith.sitofp", type, IR_VALUES(x[0]));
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
