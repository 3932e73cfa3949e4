#include "dialect/lowering.h"

enum { SHAPE, DTYPE, AXIS };

static bool shape(ct_node *op) {
  ct_dtype dtype = op->attributes[DTYPE].dtype;
  return dtype == CT_BOOL ? ct_fail(op->builder, "is not defined on bool")
                          : ct_result(op, dtype, op->attributes[SHAPE].extents);
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)x;
  ir_value index =
      IR_PURE(b, "linalg.index", .results = IR_TYPES(ir_index_type(b)),
              .attrs = {{"dim", ir_int_attr(b->context, op->attributes[AXIS].integer)}});
  return lower_cast(b, ir_resize(b, index, ir_int_type(b, 64)), CT_I64,
                    op->attributes[DTYPE].dtype);
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  ct_value result = op->results.items[0];
  return lower_pointwise(l, op, result->dtype, result->shape, CT_NONE, emit);
}

const ct_op ct_op_iota = {
    .name = "iota",
    .summary = "Each element's position along an axis.",
    .operands = "",
    .attributes = {{"shape", ATTRIBUTE_SHAPE},
                   {"dtype", ATTRIBUTE_DTYPE},
                   {"axis", ATTRIBUTE_AXIS, .optional = true}},
    .shape = shape,
    .lower = lower,
};

ct_value ct_positions(ct_builder *b, ct_values shape, int64_t axis, ct_dtype dtype) {
  return CT_APPLY_IN(b, iota, CT_NONE, {.extents = shape}, {.dtype = dtype}, {.integer = axis});
}

ct_value ct_iota(ct_value count, ct_dtype dtype) {
  return ct_positions(ct_builder_of(count), CT_VALUES(count), 0, dtype);
}
