// Calls back to the host: ct.host_call for a result, and ct.print to show a value.
#include "cotan/host.h"
#include "dialect/graph.h"
#include "dialect/lowering.h"
#include "dialect/types.h"
#include "runtime/abi.h"

#include <string.h>

enum { NAME, SHAPE, DTYPE, MORE };
enum { MESSAGE = 1 };

static bool check_limits(const ct_node *op, int tensors) {
  if (tensors > CALL_MAX_TENSORS)
    return ct_fail(op->builder, "passes %d tensors, and the limit is %d", tensors,
                   CALL_MAX_TENSORS);
  return strlen(op->attributes[NAME].text) < CALL_MAX_NAME ||
         ct_fail(op->builder, "a name has at most %d bytes", CALL_MAX_NAME - 1);
}

typedef struct {
  const char *name, *message;
  ct_values inputs, outputs;
} host_call;

// In the form that runtime/abi.h gives.
static const char *describe(const ct_node *op, host_call call) {
  arena *a = ct_arena(op->builder);
  ct_values tensors = ct_join(op->builder, call.inputs, call.outputs);
  const char *types = "";
  for (int i = 0; i < tensors.count; i++)
    types = text_format(a, "%s%c%c", types, CALL_TYPE_BASE + tensors.items[i]->dtype,
                        CALL_TYPE_BASE + ct_rank(tensors.items[i]));
  const char *place = ir_location_text(a, op->location);
  return text_format(a, "%d %zu %zu %s %s%s%s", call.inputs.count, strlen(call.name), strlen(place),
                     types, call.name, place, call.message);
}

static ir_op call_host(ct_lowering *l, const ct_node *op, host_call call) {
  LIST(ir_value) operands = {0};
  for (int i = 0; i < call.inputs.count; i++)
    PUSH(l->at.arena, operands, lower_tensor(l, call.inputs.items[i]));
  ir_type *types = NEW(l->at.arena, ir_type, call.outputs.count);
  for (int i = 0; i < call.outputs.count; i++) {
    ct_value y = call.outputs.items[i];
    types[i] = tensor_type_of(lower_element(l->at.context, y->dtype), y->shape);
    for (int axis = 0; axis < ct_rank(y); axis++)
      if (ir_extent(types[i], axis) == IR_DYNAMIC)
        PUSH(l->at.arena, operands, lower_extent(l, ct_extent(y, axis)));
  }
  return IR_CREATE(&l->at, "ctl.call", {operands.at, operands.count}, {types, call.outputs.count},
                   .attrs = {{"callee", ir_text_attr(l->at.context, describe(op, call))}});
}

static bool shape_call(ct_node *op) {
  int64_t more = op->attributes[MORE].integer;
  if (more < 0 || more > op->operands.count)
    return ct_fail(op->builder, "'more' must be between 0 and the number of operands");
  op->dtype = op->attributes[DTYPE].dtype;
  bool ok = check_limits(op, op->operands.count + 1) &&
            ct_result(op, op->dtype, op->attributes[SHAPE].extents);
  for (int i = op->operands.count - (int)more; ok && i < op->operands.count; i++)
    ok = ct_result(op, ct_operand(op, i)->dtype, ct_operand(op, i)->shape);
  return ok;
}

static ct_value jvp_call(const ct_jvp_args *op) {
  ct_fail(op->node->builder, "the host's function '%s' has no derivative; give it a custom rule",
          op->node->attributes[NAME].text);
  return NULL;
}

static ir_value lower_call(ct_lowering *l, const ct_node *op) {
  ct_values inputs = ct_part(op->operands, 0, op->operands.count + 1 - op->results.count);
  ir_op call = call_host(l, op, (host_call){op->attributes[NAME].text, "", inputs, op->results});
  for (int i = 1; i < op->results.count; i++)
    lower_define(l, op->results.items[i], ir_result(call, i));
  return ir_result(call, 0);
}

const ct_op ct_op_host_call = {
    .name = "host_call",
    .summary = "The result of a pure function of the host's on these operands. The last `more` of "
               "them are not passed, and only give the types of further results.",
    .operands = "a*",
    .attributes = {{"name", ATTRIBUTE_TEXT},
                   {"shape", ATTRIBUTE_SHAPE},
                   {"dtype", ATTRIBUTE_DTYPE},
                   {"more", ATTRIBUTE_INTEGER, .optional = true}},
    .effects = true,
    .shape = shape_call,
    .jvp = jvp_call,
    .costly = true,
    .lower = lower_call,
};

ct_value ct_host_call(ct_builder *builder, const char *name, ct_values operands, ct_type type) {
  ct_value room[CT_MAX_RANK];
  ct_values shape = ct_sizes(builder, (ct_ints){type.rank, type.extents}, room);
  return CT_APPLY_IN(builder, host_call, operands, {.text = name}, {.extents = shape},
                     {.dtype = type.dtype});
}

ct_value ct_host_call_like(const char *name, ct_values operands, ct_value like) {
  return like ? CT_APPLY_IN(like->builder, host_call, operands, {.text = name},
                            {.extents = like->shape}, {.dtype = like->dtype})
              : NULL;
}

static bool shape_print(ct_node *op) {
  op->dtype = CT_BOOL;
  return check_limits(op, op->operands.count) && ct_result(op, CT_BOOL, CT_NONE);
}

static ir_value lower_print(ct_lowering *l, const ct_node *op) {
  const char *name = op->attributes[NAME].text;
  call_host(l, op, (host_call){*name ? name : "print", op->attributes[MESSAGE].text, op->operands});
  return lower_splat(l, op->results.items[0], (ct_number){.integer = true});
}

const ct_op ct_op_print = {
    .name = "print",
    .summary = "Passes the message and the operands to the host's function `name`, by default "
               "\"print\". It gives true, and runs even if that is unused.",
    .operands = "a*",
    .attributes = {{"name", ATTRIBUTE_TEXT, .optional = true},
                   {"message", ATTRIBUTE_TEXT, .optional = true}},
    .effects = true,
    .kept = true,
    .shape = shape_print,
    .jvp = ct_jvp_zero,
    .costly = true,
    .lower = lower_print,
};

void ct_print(ct_builder *builder, const char *message, ct_values values) {
  CT_APPLY_IN(builder, print, values, {0}, {.text = message});
}
