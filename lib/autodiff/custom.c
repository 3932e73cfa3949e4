#include "autodiff/custom.h"

#include "autodiff/batch.h"
#include "dialect/loop.h"
#include "dialect/read.h"

// Inlines a function on each slice of operands that all have `levels` leading axes. One that
// only repeats along an axis is shared by those lanes, as it was before ct.vmap met the call.
static ct_values inline_lanes(ct_builder *b, ir_op function, ct_values operands, int levels) {
  if (b->failed || !levels)
    return read_flattened(b, function, operands, read_inlined);
  value_list stacks = {0}, parameters = {0};
  ct_value *slices = ct_new_values(b, operands.count);
  PUSH(b->arena, stacks, ct_broadcast_to(ct_size(b, 0), ct_part(operands.items[0]->shape, 0, 1)));
  body_open(b, false);
  PUSH(b->arena, parameters, scan_slice_parameter(stacks.at[0])); // it counts the lanes
  for (int i = 0; i < operands.count; i++) {
    ct_value x = operands.items[i], part = ct_unrepeated(x);
    if (!ct_has_axis(ct_repeated_axes(x), 0)) {
      PUSH(b->arena, stacks, part);
      PUSH(b->arena, parameters, part = scan_slice_parameter(part));
    }
    slices[i] = ct_broadcast(part, ct_part(x->shape, 1, ct_rank(x)), ct_repeated_axes(x) >> 1);
  }
  ct_values results = inline_lanes(b, function, (ct_values){operands.count, slices}, levels - 1);
  ct_body *body = body_close(b, values_of(parameters), results);
  return body ? batch_body(body, values_of(stacks)) : CT_NONE;
}

ct_values custom_inline(const ct_node *call) {
  return inline_lanes(call->builder, call_function(call), call->operands, call_levels(call));
}

// Checks that a rule's results start with values of these types, and have no more unless `open`.
static bool check_results(ct_builder *b, const char *rule, ct_values given, ct_values like,
                          bool open) {
  if (given.count < like.count || (!open && given.count > like.count))
    return ct_fail(b, "the rule @%s must return %s%s, and returns %d", rule,
                   open ? "at least " : "", text_counted(b->arena, like.count, "value"),
                   given.count);
  for (int i = 0; i < like.count && !b->failed; i++)
    ct_unify_types(like.items[i], given.items[i],
                   "a rule's result {} must be {type}, and is {type}",
                   CT_VALUES(ct_size(b, i), like.items[i], given.items[i]));
  return !b->failed;
}

static ct_values apply_rule(const ct_node *call, const char *rule, ct_values operands,
                            ct_values like, bool open) {
  ct_builder *b = call->builder;
  ct_values results = inline_lanes(b, find_function(b, rule), operands, call_levels(call));
  b->location = call->location;
  return !b->failed && check_results(b, rule, results, like, open) ? results : CT_NONE;
}

static ct_values tangents_or_zeros(const forward *f, ct_values old) {
  ct_value *tangents = ct_new_values(f->b, old.count);
  for (int i = 0; i < old.count; i++)
    tangents[i] = forward_tangent_or_zeros(f, old.items[i]);
  return (ct_values){old.count, tangents};
}

void custom_forward(forward *f, const ct_node *call) {
  ct_builder *b = f->b;
  ir_op function = call_function(call);
  const char *jvp = ir_get_text(function, RULE_JVP), *first = ir_get_text(function, RULE_FORWARD);
  const char *second = ir_get_text(function, RULE_BACKWARD);
  ct_values operands = mapped_all(b, &f->primals, call->operands);
  ct_values tangents = tangents_or_zeros(f, float_values(b, call->operands));
  ct_values floats = float_values(b, call->results), results = CT_NONE, outputs = CT_NONE;
  int count = call->results.count;
  if (jvp) {
    results = apply_rule(call, jvp, ct_join(b, operands, tangents),
                         ct_join(b, call->results, floats), false);
    outputs = ct_part(results, count, results.count);
  } else if (first && second) {
    results = apply_rule(call, first, operands, call->results, true);
    if (floats.count)
      outputs = pullback_apply(call, second, ct_part(results, count, results.count),
                               tangents_or_zeros(f, floats), tangents);
  } else {
    ct_fail(b, "@%s lacks its derivative rule", ir_get_text(function, "sym_name"));
  }
  map_all(b, &f->primals, call->results, results);
  map_all(b, &f->tangents, floats, outputs);
}

ct_values custom_backward(const ct_node *pullback, ct_values operands, ct_values cotangents) {
  ct_builder *b = pullback->builder;
  ct_values residuals = ct_part(operands, 0, pullback_residual_count(pullback));
  ct_values tangents =
      ct_part(pullback->operands, pullback_first_tangent(pullback), pullback->operands.count);
  return apply_rule(pullback, ir_get_text(call_function(pullback), "sym_name"),
                    ct_join(b, residuals, cotangents), tangents, false);
}
