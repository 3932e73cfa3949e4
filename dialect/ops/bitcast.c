// It is never folded, as a scalar constant does not keep the payload of a NaN.
#include "cotan/bits.h"
#include "dialect/lowering.h"

enum { DTYPE };

static ct_dtype target(const ct_node *op) {
  return op->attributes[DTYPE].dtype;
}

static bool shape(ct_node *op) {
  ct_dtype from = ct_operand(op, 0)->dtype, to = op->dtype = target(op);
  if (from == CT_BOOL || to == CT_BOOL)
    return ct_fail(op->builder, "is not defined on bool");
  if (dtype_bits(from) != dtype_bits(to))
    return ct_fail(op->builder, "%s has %d bits, and %s has %d", ct_dtype_name(from),
                   dtype_bits(from), ct_dtype_name(to), dtype_bits(to));
  return ct_shape_elementwise(op);
}

static ct_value jvp(const ct_jvp_args *op) {
  if (op->operands[0]->dtype == target(op->node))
    return op->tangents[0];
  ct_fail(op->node->builder, "a bitcast between f16 and bf16 has no derivative");
  return NULL;
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  ir_type type = lower_element(b->context, target(op));
  return IR_SAME(type, ir_type_of(x[0])) ? x[0] : ir_bitcast(b, x[0], type);
}

const ct_op ct_op_bitcast = {
    .name = "bitcast",
    .summary = "The same bits, read as the result's dtype, which has the same size.",
    .operands = "a",
    .attributes = {{"dtype", ATTRIBUTE_DTYPE}},
    .shape = shape,
    .jvp = jvp,
    .emit = emit,
};

ct_value ct_bitcast(ct_value x, ct_dtype dtype) {
  return CT_APPLY(bitcast, CT_VALUES(x), {.dtype = dtype});
}
