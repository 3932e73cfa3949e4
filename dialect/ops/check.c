// Errors at run time: ct.check tests elements as they are computed, and ct.require tests extents
// before any work.
#include "dialect/graph.h"
#include "dialect/lowering.h"

#include <string.h>

enum { MESSAGE };

static const char *message_of(const ct_node *op) {
  return op->attributes[MESSAGE].text;
}

static bool check_details(const ct_node *op, int first) {
  int holes = 0;
  for (const char *hole = message_of(op); (hole = strstr(hole, "{}")); hole += 2)
    holes++;
  return holes == op->operands.count - first ||
         ct_fail(op->builder, "needs an integer operand for each {} of its message: %d, not %d",
                 holes, op->operands.count - first);
}

static bool shape_check(ct_node *op) {
  return check_details(op, 2) && ct_shape_elementwise(op);
}

static ct_value simplify_check(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  return ct_is_number(ct_unrepeated(ct_operand(op, 1)), true) ? x : NULL;
}

static ir_value emit_check(ir_builder *b, const ct_node *op, const ir_value *x) {
  return ir_result(IR_CREATE(b, "ctl.guard", {x, op->operands.count}, IR_TYPES(ir_type_of(x[0])),
                             .attrs = {{"message", ir_text_attr(b->context, message_of(op))},
                                       {"site", ir_int_attr(b->context, op->order)}}),
                   0);
}

const ct_op ct_op_check = {
    .name = "check",
    .summary = "x itself. Where the condition is false and x is used, the call fails.",
    .operands = "tci*",
    .attributes = {{"message", ATTRIBUTE_TEXT}},
    .effects = true,
    .shape = shape_check,
    .simplify = simplify_check,
    .linear = true,
    .transpose = ct_transpose_self,
    .emit = emit_check,
};

ct_value ct_check(ct_value x, ct_value ok, const char *message) {
  return CT_APPLY(check, CT_VALUES(x, ok), {.text = message});
}

// The message with its details, as far as they are known.
static const char *spelled_out(arena *a, const char *message, ct_values details) {
  const char *text = "";
  for (int i = 0; i < details.count; i++) {
    const char *hole = strstr(message, "{}");
    ct_number number;
    bool known = ct_known(ct_canonical(details.items[i]), &number);
    text = text_format(a, "%s%.*s%s", text, (int)(hole - message), message,
                       known ? text_format(a, "%lld", (long long)number.integer) : "?");
    message = hole + 2;
  }
  return text_format(a, "%s%s", text, message);
}

static void learn_equal(ct_value a, ct_value b) {
  a = ct_canonical(a), b = ct_canonical(b);
  ct_number number;
  if (a == b || a->dtype != CT_I64 || (ct_known(a, &number) && ct_known(b, &number)))
    return;
  // A constant stands for the others; failing that, the earliest.
  bool keeps_a = ct_known(a, &number) || (!ct_known(b, &number) && a->node &&
                                          (!b->node || a->node->order < b->node->order));
  ct_value kept = keeps_a ? a : b, other = keeps_a ? b : a;
  other->equal = kept;
  kept->is_size |= other->is_size && !ct_known(kept, &number);
}

static bool shape_require(ct_node *op) {
  ct_builder *b = op->builder;
  for (int i = 0; i < op->operands.count; i++)
    if (!ct_operand(op, i)->is_extent)
      return ct_fail(b, "operand %d must be a scalar computed from constants and ct.dim", i);
  if (!check_details(op, 1))
    return false;
  if (ct_is_number(ct_operand(op, 0), false)) {
    b->blamed = NULL; // the message names its op
    return ct_fail(
        b, "%s",
        spelled_out(b->arena, message_of(op), ct_part(op->operands, 1, op->operands.count)));
  }
  const ct_node *equality = ct_defined_by(ct_operand(op, 0), &ct_op_equal);
  if (equality)
    learn_equal(ct_operand(equality, 0), ct_operand(equality, 1));
  return true;
}

static ir_value lower_require(ct_lowering *l, const ct_node *op) {
  ir_value *operands = NEW(l->top.arena, ir_value, op->operands.count);
  for (int i = 0; i < op->operands.count; i++)
    operands[i] = lower_extent(l, ct_operand(op, i));
  ir_builder top = l->top;
  top.location = op->location;
  IR_CREATE(&top, "ctl.require", {operands, op->operands.count},
            .attrs = {{"message", ir_text_attr(top.context, message_of(op))}});
  return (ir_value){0};
}

const ct_op ct_op_require = {
    .name = "require",
    .summary = "Refuses the call unless a condition on extents holds.",
    .operands = "ci*",
    .attributes = {{"message", ATTRIBUTE_TEXT}},
    .effects = true,
    .no_results = true,
    .shape = shape_require,
    .lower = lower_require,
};
