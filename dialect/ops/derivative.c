// Derivatives of a function, and batching. The operands are its arguments, then any tangents or
// cotangents. --ct-autodiff replaces these ops; here they are checked and given their types.
#include "dialect/loop.h"
#include "dialect/read.h"

enum { CALLEE, WRT };

ct_ints derivative_wrt(const ct_node *op) {
  return op->attributes[WRT].ints;
}

static ir_op callee_of(const ct_node *op) {
  return find_function(op->builder, op->attributes[CALLEE].text);
}

ct_values derivative_seeds(const ct_node *op) {
  return ct_part(op->operands, ir_argument_count(ir_body(callee_of(op))), op->operands.count);
}

static bool check_wrt(ct_node *op, int count) {
  ct_builder *b = op->builder;
  ct_ints *wrt = &op->attributes[WRT].ints;
  const char *name = op->attributes[CALLEE].text, *list = op->op->attributes[WRT].name;
  bool *seen = NEW(b->arena, bool, count);
  if (wrt->count < 0)
    *wrt = ct_range(b, count);
  for (int i = 0; i < wrt->count; i++) {
    long long at = wrt->items[i];
    if (at < 0 || at >= count)
      return ct_fail(b, "@%s has no argument %lld; it has %d", name, at, count);
    if (seen[at])
      return ct_fail(b, "argument %lld is repeated in '%s'", at, list);
    if (op->op == &ct_op_vmap && !ct_rank(ct_operand(op, (int)at)))
      return ct_fail(b, "argument %lld is a scalar, and has no axis to map over", at);
    if (op->op != &ct_op_vmap && !ct_is_float(ct_operand(op, (int)at)->dtype))
      return ct_fail(b, "cannot differentiate by argument %lld of @%s, %s: it holds no floats", at,
                     name, ct_type_text(ct_operand(op, (int)at)));
    seen[at] = true;
  }
  return wrt->count || ct_fail(b, "'%s' names no argument", list);
}

bool derivative_read_callee(ct_node *op) {
  ct_builder *b = op->builder;
  ir_op callee = callee_of(op);
  if (IR_NULL(callee))
    return false;
  int count = ir_argument_count(ir_body(callee));
  bool has_seeds =
      op->op == &ct_op_jvp || op->op == &ct_op_vjp || op->op == &ct_op_linear_transpose;
  if (has_seeds ? op->operands.count < count : op->operands.count != count)
    return ct_fail(b, "@%s takes %s, not %d", op->attributes[CALLEE].text,
                   text_counted(b->arena, count, "argument"), op->operands.count);
  if (!check_wrt(op, count))
    return false;
  ct_ints wrt = derivative_wrt(op);
  ct_value *arguments = (ct_value *)ct_join(b, ct_part(op->operands, 0, count), CT_NONE).items;
  ct_value *parameters = ct_new_values(b, wrt.count);
  body_open(b, false);
  for (int i = 0; i < wrt.count; i++) {
    ct_value *x = &arguments[wrt.items[i]];
    parameters[i] = *x =
        op->op == &ct_op_vmap ? scan_slice_parameter(*x) : graph_parameter_like(*x);
  }
  ct_values all = {count, arguments};
  ct_values results =
      op->op == &ct_op_vmap ? read_flattened(b, callee, all, read_call) : read_call(b, callee, all);
  op->body = body_close(b, (ct_values){wrt.count, parameters}, results);
  return op->body;
}

static ct_values without_kept(const ct_node *old, const ct_node *draft, void *data) {
  (void)data;
  ct_builder *b = old->builder;
  if (old->op == &ct_op_after)
    return ct_part(draft->operands, 0, 1);
  return old->op->kept ? ct_join(b, CT_VALUES(ct_scalar(b, CT_BOOL, (ct_number){0, true})), CT_NONE)
                       : ct_apply(draft);
}

void derivative_run_kept(ct_node *op) {
  ct_builder *b = op->builder;
  ct_ints wrt = derivative_wrt(op);
  map values = {0};
  for (int i = 0; i < wrt.count; i++)
    map_put(b->arena, &values, op->body->parameters.items[i], ct_operand(op, (int)wrt.items[i]));
  replay_body(b, op->body, &values);
  EACH (x, op->body->kept)
    body_keep(b, map_get(&values, x));
  node_rewriter *outer = b->rewriter;
  b->rewriter = without_kept;
  ct_body *quiet = copy_body(b, op->body, &(map){0});
  b->rewriter = outer;
  b->location = op->location;
  op->body = quiet ? quiet : op->body;
}

ct_values float_values(ct_builder *b, ct_values values) {
  value_list floats = {0};
  for (int i = 0; i < values.count; i++)
    if (ct_is_float(values.items[i]->dtype))
      PUSH(b->arena, floats, values.items[i]);
  return values_of(floats);
}

// Checks that the seeds have these values' types.
static bool check_seeds(const ct_node *op, ct_values values, const char *kind) {
  ct_builder *b = op->builder;
  ct_values seeds = derivative_seeds(op);
  if (seeds.count != values.count)
    return ct_fail(b, "takes %s after the arguments of @%s, not %d",
                   text_counted(b->arena, values.count, kind), op->attributes[CALLEE].text,
                   seeds.count);
  const char *message = text_format(b->arena, "%s {} must be {type}, and is {type}", kind);
  for (int i = 0; i < seeds.count; i++)
    ct_unify_types(values.items[i], seeds.items[i], message,
                   CT_VALUES(ct_size(b, i), values.items[i], seeds.items[i]));
  return !b->failed;
}

static bool results_like(ct_node *op, ct_values values) {
  for (int i = 0; i < values.count; i++)
    if (!ct_result(op, values.items[i]->dtype, values.items[i]->shape))
      return false;
  return true;
}

static bool shape_grad(ct_node *op) {
  if (!derivative_read_callee(op))
    return false;
  ct_value loss = ct_at(op->body->results, 0);
  if (!loss || ct_rank(loss) || !ct_is_float(loss->dtype))
    return ct_fail(op->builder, "the first result of @%s must be a float scalar, and is %s",
                   op->attributes[CALLEE].text, loss ? ct_type_text(loss) : "missing");
  return (op->op == &ct_op_grad || results_like(op, op->body->results)) &&
         results_like(op, op->body->parameters);
}

static bool shape_jvp(ct_node *op) {
  return derivative_read_callee(op) && check_seeds(op, op->body->parameters, "tangent") &&
         results_like(op, op->body->results) &&
         results_like(op, float_values(op->builder, op->body->results));
}

static bool shape_vjp(ct_node *op) {
  return derivative_read_callee(op) &&
         check_seeds(op, float_values(op->builder, op->body->results), "cotangent") &&
         (op->op == &ct_op_linear_transpose || results_like(op, op->body->results)) &&
         results_like(op, op->body->parameters);
}

static bool shape_vmap(ct_node *op) {
  if (!derivative_read_callee(op))
    return false;
  ct_ints over = derivative_wrt(op);
  ct_value first = ct_operand(op, (int)over.items[0]);
  for (int i = 1; i < over.count; i++)
    ct_unify(ct_extent(first, 0), ct_extent(ct_operand(op, (int)over.items[i]), 0),
             "the mapped axes of {type} and {type} differ",
             CT_VALUES(first, ct_operand(op, (int)over.items[i])));
  for (int i = 0; i < op->body->results.count; i++) {
    ct_value y = op->body->results.items[i];
    ct_result(op, y->dtype, ct_join(op->builder, ct_part(first->shape, 0, 1), y->shape));
  }
  return !op->builder->failed;
}

const ct_op ct_op_vmap = {
    .name = "vmap",
    .summary = "The callee on each slice, along axis 0, of the arguments in `over`; stacked.",
    .operands = "a*",
    .attributes = {{"callee", ATTRIBUTE_FUNCTION}, {"over", ATTRIBUTE_INTEGERS, .optional = true}},
    .shape = shape_vmap,
};

#define DERIVATIVE(op, shape_function, text)                                                       \
  const ct_op ct_op_##op = {.name = #op,                                                           \
                            .summary = (text),                                                     \
                            .operands = "a*",                                                      \
                            .attributes = {{"callee", ATTRIBUTE_FUNCTION},                         \
                                           {"wrt", ATTRIBUTE_INTEGERS, .optional = true}},         \
                            .shape = (shape_function)}

DERIVATIVE(grad, shape_grad, "The gradients of the callee's first result, a float scalar.");
DERIVATIVE(value_and_grad, shape_grad, "The callee's results, then the gradients of the first.");
DERIVATIVE(jvp, shape_jvp, "The callee's results, then a tangent for each that holds floats.");
DERIVATIVE(vjp, shape_vjp, "The callee's results, then a cotangent for each argument in `wrt`.");
DERIVATIVE(linear_transpose, shape_vjp,
           "A cotangent for each argument in `wrt`, in which the callee must be linear.");
