// One slice of a stack, along axis 0, at an index that comes from data and is clamped. An empty
// stack reads as zeros, and ignores writes.
#include "dialect/loop.h"
#include "dialect/lowering.h"

enum { ADDS };

static ct_value index_of(const ct_node *op) {
  return ct_operand(op, op->operands.count - 1);
}

static bool check_stack(const ct_node *op) {
  return (ct_rank(ct_operand(op, 0)) && !ct_rank(index_of(op))) ||
         ct_fail(op->builder, "needs a tensor with an axis and a scalar index, not %s and %s",
                 ct_type_text(ct_operand(op, 0)), ct_type_text(index_of(op)));
}

static ct_values slice_shape(const ct_node *op) {
  return ct_part(ct_operand(op, 0)->shape, 1, ct_rank(ct_operand(op, 0)));
}

static bool may_be_empty(const ct_node *op) {
  return ct_static(ct_extent(ct_operand(op, 0), 0)) <= 0;
}

static position *positions(ct_lowering *l, const ct_node *op) {
  ct_value last = ct_sub(ct_extent(ct_operand(op, 0), 0), ct_size(op->builder, 1));
  ir_value index = ir_min(&l->at, lower_index(l, index_of(op)), lower_extent(l, last));
  index = ir_max(&l->at, index, ir_index(&l->top, 0));
  return lower_slice_positions(l, lower_symbol(l, index), slice_shape(op).count);
}

// An index that all lanes share still picks one slice: the lanes move behind the stack's axis.
static ct_value batch(const ct_batch_args *op) {
  int last = op->node->operands.count - 1;
  if (op->batched[last])
    return NULL;
  ct_value stack = ct_swap_leading(ct_batched_operand(op, 0));
  if (op->node->op == &ct_op_stack_get)
    return stack_get(stack, op->operands[last]);
  ct_values operands = CT_VALUES(stack, ct_batched_operand(op, 1), op->operands[last]);
  return ct_swap_leading(ct_at(ct_reapply(op->node, operands), 0));
}

static bool shape_get(ct_node *op) {
  return check_stack(op) && ct_result(op, op->dtype, slice_shape(op));
}

static ct_value transpose_get(const ct_node *op, ct_value cotangent, ct_value sum) {
  return stack_add(sum, cotangent, index_of(op));
}

static ir_value lower_get(ct_lowering *l, const ct_node *op) {
  ir_value zero = lower_tensor(l, ct_scalar(op->builder, op->dtype, (ct_number){0}));
  lower_source sources[] = {{lower_tensor(l, ct_operand(op, 0)), positions(l, op)}, {zero}};
  return lower_view(l, op->results.items[0], may_be_empty(op) ? 2 : 1, sources);
}

const ct_op ct_op_stack_get = {
    .name = "stack_get",
    .summary = "Slice `index` of x along axis 0. The index is clamped.",
    .operands = "ti",
    .shape = shape_get,
    .linear = true,
    .view = true,
    .transpose_into = transpose_get,
    .batch = batch,
    .lower = lower_get,
};

static bool shape_set(ct_node *op) {
  if (!check_stack(op))
    return false;
  ct_value slice = ct_operand(op, 1), model = scan_slice_parameter(ct_operand(op, 0));
  return model &&
         ct_unify_shapes(model, slice, "{type} is not a slice of {type}",
                         CT_VALUES(slice, ct_operand(op, 0))) &&
         ct_shape_same(op);
}

static ct_value transpose_set(const ct_node *op, int operand, ct_value cotangent) {
  if (operand == 1)
    return stack_get(cotangent, index_of(op));
  if (op->attributes[ADDS].integer)
    return cotangent;
  ct_value zeros = ct_broadcast_to(ct_scalar_like(cotangent, 0), slice_shape(op));
  return stack_set(cotangent, zeros, index_of(op));
}

static ir_value lower_set(ct_lowering *l, const ct_node *op) {
  ir_value stack = lower_tensor(l, ct_operand(op, 0)), slice = lower_tensor(l, ct_operand(op, 1));
  const char *combine = op->attributes[ADDS].integer ? lower_addition(op->dtype) : NULL;
  if (!may_be_empty(op))
    return lower_scatter(l, stack, slice, positions(l, op), combine);
  ct_value trips = ct_minimum(ct_extent(ct_operand(op, 0), 0), ct_size(op->builder, 1));
  ir_block block = ir_for(&l->at, ir_index(&l->top, 0), lower_extent(l, trips),
                          ir_index(&l->top, 1), IR_VALUES(stack));
  stack = lower_scatter(l, ir_argument(block, 1), slice, positions(l, op), combine);
  return ir_result(ir_end(&l->at, IR_VALUES(stack)), 0);
}

const ct_op ct_op_stack_set = {
    .name = "stack_set",
    .summary = "x, with slice `index` along axis 0 replaced, or added to. The index is clamped.",
    .operands = "tti",
    .attributes = {{"add", ATTRIBUTE_FLAG, .optional = true}},
    .shape = shape_set,
    .linear = true,
    .view = true,
    .combines = true,
    .transpose = transpose_set,
    .batch = batch,
    .lower = lower_set,
};

ct_value stack_get(ct_value stack, ct_value index) {
  return CT_PLAIN(stack_get, stack, index);
}

ct_value stack_set(ct_value stack, ct_value slice, ct_value index) {
  return CT_PLAIN(stack_set, stack, slice, index);
}

ct_value stack_add(ct_value stack, ct_value slice, ct_value index) {
  return CT_APPLY(stack_set, CT_VALUES(stack, slice, index), {.integer = true});
}

ct_value stack_of_zeros(ct_value x, ct_value length) {
  if (!x || !length)
    return NULL;
  return ct_broadcast_to(ct_scalar_like(x, 0), ct_join(x->builder, CT_VALUES(length), x->shape));
}
