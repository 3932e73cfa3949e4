// The positions that put each row in order, which every sort is built from.
#include "dialect/lowering.h"

enum { COUNT, DESCENDING };

static bool shape(ct_node *op) {
  ct_value x = ct_operand(op, 0), count = ct_at(op->attributes[COUNT].extents, 0);
  if (!ct_rank(x))
    return ct_fail(op->builder, "a scalar has no axis to sort");
  int last = ct_rank(x) - 1;
  return ct_require(ct_less_equal(count, ct_extent(x, last)),
                    "cannot take {} elements from the last axis of {type}", CT_VALUES(count, x)) &&
         ct_result(op, CT_I64, ct_with_item(x->shape, last, count));
}

static ct_dtype key_dtype(ct_dtype dtype) {
  return ct_dtype_size(dtype) == 8 ? CT_I64 : CT_I32;
}

// A float's magnitude orders as its bits do. Both zeros have one key, and so do all NaNs.
static ir_value float_key(ir_builder *b, ir_value x, ir_type type) {
  ir_value largest = ir_int(b, type, ir_bits(type) == 64 ? INT64_MAX : INT32_MAX);
  ir_value zero = ir_zero(b, type), bits = ir_bitcast(b, x, type), size = ir_and(b, bits, largest);
  ir_value key = ir_select(b, ir_compare(b, IR_LT, bits, zero), ir_sub(b, zero, size), size);
  return ir_select(b, ir_compare(b, IR_NE, x, x), largest, key);
}

static ir_value emit_key(ir_builder *b, const ct_node *op, const ir_value *x) {
  ir_type type = lower_element(b->context, key_dtype(op->dtype));
  ir_value key = ct_is_float(op->dtype) ? float_key(b, x[0], type)
                                        : lower_cast(b, x[0], op->dtype, key_dtype(op->dtype));
  if (op->dtype == CT_U32 || op->dtype == CT_U64) // wraps the upper half past the lower
    key = ir_add(b, key, ir_int(b, type, dtype_least(key_dtype(op->dtype))));
  return op->attributes[DESCENDING].integer ? ir_sub(b, ir_int(b, type, -1), key) : key;
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  return lower_sort(l, op->results.items[0],
                    lower_pointwise(l, op, key_dtype(op->dtype), ct_operand(op, 0)->shape,
                                    op->operands, emit_key));
}

const ct_op ct_op_order = {
    .name = "order",
    .summary = "The positions of the first `count` elements of each row, once sorted. Equal ones "
               "keep their order, and NaN is the largest.",
    .operands = "t",
    .attributes = {{"count", ATTRIBUTE_EXTENT}, {"descending", ATTRIBUTE_FLAG, .optional = true}},
    .shape = shape,
    .batch = ct_batch_leading,
    .lower = lower,
};
