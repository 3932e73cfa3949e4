#include "autodiff/nans.h"

#include "autodiff/autodiff.h"
#include "autodiff/custom.h"
#include "cotan/math.h"
#include "simplify/simplify.h"

// A constant NaN is blamed on the op that lets it through.
static bool may_carry_nan(ct_value x) {
  return ct_is_float(x->dtype) && !ct_defined_by(ct_unrepeated(x), &ct_op_constant);
}

// An element is excused by a NaN in its own operands or, unless the op is elementwise, in any.
static ct_value checked(const ct_node *op, ct_value result) {
  arena *a = ct_arena(op->builder);
  ct_value ok = ct_logical_not(ct_isnan(result));
  for (int i = 0; i < op->operands.count; i++) {
    if (!may_carry_nan(ct_operand(op, i)))
      continue;
    ct_value given = ct_isnan(ct_operand(op, i));
    ok = ct_logical_or(ok, ct_is_elementwise(op->op) ? given : ct_any(given, CT_ALL));
  }
  const char *origin = ir_location_note(op->location);
  return ct_check(result, ok,
                  text_format(a, "ct.%s made a NaN%s%s", op->op->name,
                              origin ? ", in the derivative of ct." : "", origin ? origin : ""));
}

// No derivative follows, so a function with rules of its own is only its body, whose ops are
// checked.
static ct_values check_inside(const ct_node *call) {
  ct_builder *b = call->builder;
  node_rewriter *rewriter = b->rewriter;
  b->rewriter = NULL;
  body_open(b, true);
  ct_body *body = body_close(b, CT_NONE, custom_inline(call));
  b->rewriter = rewriter;
  return body ? replay_body(b, body, &(map){0}) : CT_NONE;
}

static ct_values check_node(const ct_node *old, const ct_node *draft, void *data) {
  (void)data;
  if (old->op == &ct_op_call)
    return check_inside(draft);
  ct_values results = ct_apply(draft);
  // A loop's own ops are checked, and a view of what is already checked can make none.
  bool moves = old->op->view && !old->op->combines;
  if (old->body || moves || !old->operands.count)
    return results;
  for (int i = 0; i < results.count; i++)
    if (ct_is_float(results.items[i]->dtype))
      results = ct_with_item(results, i, checked(draft, results.items[i]));
  return results;
}

static ir_op write_checked(ct_builder *b, ir_builder at, const char *name, ct_values results) {
  map values = {0};
  EACH (x, b->arguments)
    if (ct_is_float(x->dtype))
      map_put(b->arena, &values, x,
              ct_check(x, ct_logical_not(ct_isnan(x)),
                       text_format(b->arena, "argument %d holds a NaN", x_at)));
  b->mode.simplifies = false;
  results = replay_function(b, results, &values, check_node, NULL);
  return b->failed ? (ir_op){0} : write_pruned(b, at, name, results);
}

static bool run(pass_job *job) {
  return rewrite_functions(job->arena, job->module, autodiff_mode, write_checked);
}

const ct_pass ct_pass_check_nans = {
    .name = "ct-check-nans",
    .summary = "Differentiate, and make the call fail at the first op that makes a NaN",
    .run = run,
};
