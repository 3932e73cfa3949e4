// A call that is not inlined yet, because its function has derivative rules of its own. With
// `levels`, every operand and result has that many leading axes, and each slice is one call.
#include "cotan/control.h"
#include "dialect/context.h"
#include "dialect/read.h"

enum { CALLEE, LEVELS };

ir_op call_function(const ct_node *op) {
  return find_function(op->builder, op->attributes[CALLEE].text);
}

int call_levels(const ct_node *op) {
  return (int)op->attributes[LEVELS].integer;
}

ct_values call_apply(ct_builder *b, const char *callee, ct_values operands, int levels) {
  ct_setting attributes[] = {[CALLEE].text = callee, [LEVELS].integer = levels};
  return ct_apply(
      &(ct_node){.op = &ct_op_call, .builder = b, .operands = operands, .attributes = attributes});
}

// The leading extents, which all the operands must share.
static ct_values lanes_of(const ct_node *op) {
  int64_t levels = op->attributes[LEVELS].integer;
  ct_value first = ct_at(op->operands, 0);
  bool fits = levels == 0 || (levels > 0 && first);
  for (int i = 0; fits && i < op->operands.count; i++) {
    ct_value x = ct_operand(op, i);
    fits = levels <= ct_rank(x);
    for (int axis = 0; fits && axis < levels; axis++)
      ct_unify(ct_extent(first, axis), ct_extent(x, axis),
               "{type} and {type} differ in their lanes", CT_VALUES(first, x));
  }
  if (!fits)
    ct_fail(op->builder, "'levels' must count leading axes of every operand");
  return fits && levels ? ct_part(first->shape, 0, (int)levels) : CT_NONE;
}

static bool shape_call(ct_node *op) {
  ct_builder *b = op->builder;
  ct_values lanes = lanes_of(op);
  ct_value *arguments = ct_new_values(b, op->operands.count);
  body_open(b, false);
  for (int i = 0; i < op->operands.count && !b->failed; i++) {
    ct_value x = arguments[i] = ct_operand(op, i);
    if (lanes.count)
      arguments[i] = graph_parameter(b, x->dtype, ct_part(x->shape, lanes.count, ct_rank(x)));
  }
  ct_values results =
      read_inlined(b, call_function(op), (ct_values){op->operands.count, arguments});
  op->body = body_close(b, CT_NONE, CT_NONE);
  for (int i = 0; i < results.count && !b->failed; i++)
    ct_result(op, results.items[i]->dtype, ct_join(b, lanes, results.items[i]->shape));
  return !b->failed;
}

const ct_op ct_op_call = {
    .name = "call",
    .summary = "A call of a function that has derivative rules of its own.",
    .operands = "a*",
    .attributes = {{"callee", ATTRIBUTE_FUNCTION}, {"levels", ATTRIBUTE_INTEGER, .optional = true}},
    .shape = shape_call,
};

enum { RESIDUALS = LEVELS + 1, RESULTS };

int pullback_residual_count(const ct_node *op) {
  return (int)op->attributes[RESIDUALS].integer;
}

int pullback_first_tangent(const ct_node *op) {
  return pullback_residual_count(op) + op->results.count;
}

ct_values pullback_apply(const ct_node *call, const char *backward, ct_values residuals,
                         ct_values like, ct_values tangents) {
  ct_builder *b = call->builder;
  ct_setting attributes[] = {[CALLEE].text = backward,
                             [LEVELS] = call->attributes[LEVELS],
                             [RESIDUALS].integer = residuals.count,
                             [RESULTS].integer = like.count};
  return ct_apply(&(ct_node){.op = &ct_op_pullback,
                             .builder = b,
                             .operands = ct_join(b, ct_join(b, residuals, like), tangents),
                             .attributes = attributes});
}

static bool shape_pullback(ct_node *op) {
  int64_t residuals = op->attributes[RESIDUALS].integer, results = op->attributes[RESULTS].integer;
  if (residuals < 0 || results < 1 || results > op->operands.count - residuals)
    return ct_fail(op->builder, "has too few operands for its residuals and results");
  lanes_of(op);
  call_function(op);
  for (int i = 0; i < results && !op->builder->failed; i++)
    ct_result(op, ct_operand(op, (int)residuals + i)->dtype,
              ct_operand(op, (int)residuals + i)->shape);
  body_open(op->builder, false);
  op->body = body_close(op->builder, CT_NONE, CT_NONE);
  return op->body;
}

const ct_op ct_op_pullback = {
    .name = "pullback",
    .summary = "The linear map whose transpose is the callee, on residuals, zeros of each result's "
               "type, and tangents. It can only be transposed.",
    .operands = "a*",
    .attributes = {{"callee", ATTRIBUTE_FUNCTION},
                   {"levels", ATTRIBUTE_INTEGER, .optional = true},
                   {"residuals", ATTRIBUTE_INTEGER},
                   {"results", ATTRIBUTE_INTEGER}},
    .shape = shape_pullback,
};

ct_function *ct_expect_rule(ct_function *function) {
  if (function)
    ir_set(function->op, RULE_EXPECTED, mlirUnitAttrGet(function->module->context->mlir));
  return function;
}

static ct_function *set_rule(ct_function *function, const char *name, const ct_function *rule) {
  if (!function || !rule)
    return NULL;
  ct_context *context = function->module->context;
  if (rule->module != function->module) {
    context_fail(context, CT_INVALID_ARGUMENT, "the rule @%s is in another module than @%s",
                 rule->signature.name, function->signature.name);
    return NULL;
  }
  mlirOperationRemoveAttributeByName(function->op, ir_string(RULE_EXPECTED));
  ir_set(function->op, name, ir_symbol_attr(context->mlir, rule->signature.name));
  return function;
}

ct_function *ct_custom_jvp(ct_function *function, ct_function *rule) {
  return set_rule(function, RULE_JVP, rule);
}

ct_function *ct_custom_vjp(ct_function *function, ct_function *forward, ct_function *backward) {
  return backward ? set_rule(set_rule(function, RULE_FORWARD, forward), RULE_BACKWARD, backward)
                  : NULL;
}
