// What ties a body's results to the values that it keeps: see body_keep.
#include "dialect/graph.h"
#include "dialect/lowering.h"

static bool shape(ct_node *op) {
  op->dtype = ct_operand(op, 0)->dtype;
  op->weak = ct_operand(op, 0)->weak;
  return ct_shape_same(op);
}

static ct_value on(const ct_node *op, ct_values operands, ct_value x) {
  return x ? ct_at(ct_reapply(op, ct_with_item(operands, 0, x)), 0) : NULL;
}

static ct_value jvp(const ct_jvp_args *op) {
  return on(op->node, (ct_values){op->node->operands.count, op->operands}, op->tangents[0]);
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  (void)operand;
  return on(op, op->operands, cotangent);
}

static ct_value batch(const ct_batch_args *op) {
  return on(op->node, (ct_values){op->node->operands.count, op->operands},
            ct_batched_operand(op, 0));
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  return lower_tensor(l, ct_operand(op, 0));
}

const ct_op ct_op_after = {
    .name = "after",
    .operands = "aa*",
    .shape = shape,
    .jvp = jvp,
    .view = true,
    .transpose = transpose,
    .batch = batch,
    .lower = lower,
};
