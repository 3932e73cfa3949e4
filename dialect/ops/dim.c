#include "dialect/lowering.h"

enum { AXIS };

static bool shape(ct_node *op) {
  if (!ct_result(op, CT_I64, CT_NONE))
    return false;
  op->results.items[0]->is_size = true;
  return true;
}

// The node stays only to be the extent of an argument's `?`, which has none until then.
static ct_value simplify(const ct_node *op) {
  ct_value extent = ct_operand(op, 0)->shape.items[op->attributes[AXIS].integer];
  return extent ? ct_canonical(extent) : NULL;
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  ir_value axis = ir_index(&l->top, op->attributes[AXIS].integer);
  return IR_PURE(&l->top, "tensor.dim", IR_VALUES(lower_tensor(l, ct_operand(op, 0)), axis),
                 IR_TYPES(ir_index_type(&l->top)));
}

const ct_op ct_op_dim = {
    .name = "dim",
    .summary = "The extent of an axis, as an i64 scalar.",
    .operands = "a",
    .attributes = {{"axis", ATTRIBUTE_AXIS}},
    .shape = shape,
    .simplify = simplify,
    .lower = lower,
};

ct_value ct_dim(ct_value x, int64_t axis) {
  return CT_APPLY(dim, CT_VALUES(x), {.integer = axis});
}
