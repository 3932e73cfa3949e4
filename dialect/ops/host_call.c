// Calls back to the host: ct.host_call for a result, and ct.print to show a value.
#include "cotan/host.h"
#include "dialect/graph.h"
#include "dialect/lowering.h"
#include "dialect/types.h"
#include "runtime/abi.h"

#include <string.h>

enum { SHAPE, DTYPE, NAME };

// In the form that runtime/abi.h gives.
static const char *describe(const ct_node *op, const char *name, const char *message,
                            ct_values results) {
  arena *a = ct_arena(op->builder);
  ct_values tensors = ct_join(op->builder, op->operands, results);
  const char *types = "";
  for (int i = 0; i < tensors.count; i++)
    types = text_format(a, "%s%c%c", types, CALL_TYPE_BASE + tensors.items[i]->dtype,
                        CALL_TYPE_BASE + ct_rank(tensors.items[i]));
  const char *place = ir_location_text(a, op->location);
  return text_format(a, "%d %zu %zu %s %s%s%s", op->operands.count, strlen(name), strlen(place),
                     types, name, place, message);
}

static ir_op call_host(ct_lowering *l, const ct_node *op, const char *callee, ct_value result) {
  LIST(ir_value) operands = {0};
  for (int i = 0; i < op->operands.count; i++)
    PUSH(l->at.arena, operands, lower_tensor(l, ct_operand(op, i)));
  ir_type type = {0};
  if (result) {
    type = tensor_type_of(lower_element(l->at.context, result->dtype), result->shape);
    for (int axis = 0; axis < ct_rank(result); axis++)
      if (ir_extent(type, axis) == IR_DYNAMIC)
        PUSH(l->at.arena, operands, lower_extent(l, ct_extent(result, axis)));
  }
  return IR_CREATE(&l->at, "ctl.call", {operands.at, operands.count}, {&type, result != NULL},
                   .attrs = {{"callee", ir_text_attr(l->at.context, callee)}});
}

static bool shape_call(ct_node *op) {
  if (op->operands.count >= CALL_MAX_TENSORS)
    return ct_fail(op->builder, "takes at most %d operands", CALL_MAX_TENSORS - 1);
  if (strlen(op->attributes[NAME].text) >= CALL_MAX_NAME)
    return ct_fail(op->builder, "a name has at most %d bytes", CALL_MAX_NAME - 1);
  op->dtype = op->attributes[DTYPE].dtype;
  return ct_result(op, op->dtype, op->attributes[SHAPE].extents);
}

static ct_value jvp_call(const ct_jvp_args *op) {
  ct_fail(op->node->builder, "the host's function '%s' has no derivative; give it a custom rule",
          op->node->attributes[NAME].text);
  return NULL;
}

static ir_value lower_call(ct_lowering *l, const ct_node *op) {
  const char *callee = describe(op, op->attributes[NAME].text, "", op->results);
  return ir_result(call_host(l, op, callee, op->results.items[0]), 0);
}

const ct_op ct_op_host_call = {
    .name = "host_call",
    .summary = "The result of a pure function of the host's on these operands.",
    .operands = "a*",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}, {"dtype", ATTRIBUTE_DTYPE}, {"name", ATTRIBUTE_TEXT}},
    .effects = true,
    .shape = shape_call,
    .jvp = jvp_call,
    .costly = true,
    .lower = lower_call,
};

ct_value ct_host_call(ct_builder *builder, const char *name, ct_values operands, ct_type type) {
  ct_value room[CT_MAX_RANK];
  ct_values shape = ct_sizes(builder, (ct_ints){type.rank, type.extents}, room);
  return CT_APPLY_IN(builder, host_call, operands, {.extents = shape}, {.dtype = type.dtype},
                     {.text = name});
}

ct_value ct_host_call_like(const char *name, ct_values operands, ct_value like) {
  return like ? CT_APPLY_IN(like->builder, host_call, operands, {.extents = like->shape},
                            {.dtype = like->dtype}, {.text = name})
              : NULL;
}

static bool shape_print(ct_node *op) {
  op->dtype = ct_operand(op, 0)->dtype;
  op->weak = ct_operand(op, 0)->weak;
  return ct_shape_same(op);
}

static ct_value jvp_print(const ct_jvp_args *op) {
  return op->tangents[0];
}

static ir_value lower_print(ct_lowering *l, const ct_node *op) {
  call_host(l, op, describe(op, "print", op->attributes[0].text, CT_NONE), NULL);
  return lower_tensor(l, ct_operand(op, 0));
}

const ct_op ct_op_print = {
    .name = "print",
    .summary = "x itself. Each time it is computed, the host shows it with the message.",
    .operands = "a",
    .attributes = {{"message", ATTRIBUTE_TEXT, .optional = true}},
    .effects = true,
    .shape = shape_print,
    .jvp = jvp_print,
    .costly = true,
    .lower = lower_print,
};

ct_value ct_print(ct_value x, const char *message) {
  return CT_APPLY(print, CT_VALUES(x), {.text = message ? message : ""});
}
