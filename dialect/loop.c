#include "dialect/loop.h"

loop loop_begin(ct_builder *b, loop_form form) {
  body_open(b, form.branch || form.recomputes);
  return (loop){b, form};
}

static ct_value add_input(loop *l, int part, ct_value parameter, ct_value operand) {
  PUSH(l->b->arena, l->parameters[part], parameter);
  PUSH(l->b->arena, l->operands[part], operand);
  return parameter;
}

ct_value loop_carry(loop *l, ct_value first) {
  return add_input(l, LOOP_CARRIED, graph_parameter_like(first), first);
}

ct_value loop_slice(loop *l, ct_value stack) {
  return add_input(l, LOOP_STACKED, scan_slice_parameter(stack), stack);
}

void loop_adopt(loop *l, ct_value parameter, ct_value first) {
  add_input(l, LOOP_CARRIED, parameter, first);
}

ct_values loop_carry_all(loop *l, ct_values first) {
  ct_value *parameters = ct_new_values(l->b, first.count);
  for (int i = 0; i < first.count; i++)
    parameters[i] = loop_carry(l, first.items[i]);
  return (ct_values){first.count, parameters};
}

void loop_next(loop *l, loop_output next) {
  PUSH(l->b->arena, l->outputs[LOOP_CARRIED], next);
}

void loop_next_all(loop *l, ct_values next) {
  for (int i = 0; i < next.count; i++)
    loop_next(l, (loop_output){next.items[i]});
}

void loop_stack(loop *l, loop_output slice) {
  PUSH(l->b->arena, l->outputs[LOOP_STACKED], slice);
}

static ct_values both_parts(ct_builder *b, const value_list parts[2]) {
  return ct_join(b, values_of(parts[LOOP_CARRIED]), values_of(parts[LOOP_STACKED]));
}

ct_values loop_end(loop *l) {
  ct_builder *b = l->b;
  // A loop that only prints still needs a result, to be kept by.
  bool is_empty = !l->outputs[LOOP_CARRIED].count && !l->outputs[LOOP_STACKED].count;
  if (is_empty && b->body->kept.count)
    loop_next(l, (loop_output){loop_carry(l, ct_scalar(b, CT_BOOL, (ct_number){0}))});
  value_list yielded = {0};
  for (int part = LOOP_CARRIED; part <= LOOP_STACKED; part++)
    EACH (output, l->outputs[part])
      PUSH(b->arena, yielded, output.yielded);
  ct_body *body = body_close(b, both_parts(b, l->parameters), values_of(yielded));
  ct_values results =
      yielded.count ? scan_apply(body, both_parts(b, l->operands), l->form) : CT_NONE;
  for (int part = LOOP_CARRIED, i = 0; part <= LOOP_STACKED; part++)
    EACH (output, l->outputs[part]) {
      if (output.into)
        map_put(b->arena, output.into, output.key, ct_at(results, i));
      i++;
    }
  return is_empty ? CT_NONE : results;
}

// Brings a carry and its next value to one dtype, and says whether the carry has stayed as it was.
static bool settle(ct_value *first, ct_value *next) {
  bool weak;
  ct_dtype dtype = promoted_dtype(CT_VALUES(*first, *next), &weak);
  bool stays = (*first)->dtype == dtype && (weak || !(*first)->weak);
  ct_value *changed = stays ? next : first;
  if (!stays || (*next)->dtype != dtype)
    *changed = ct_cast(graph_adapt(*changed, dtype), dtype);
  return stays;
}

ct_values loop_promoting(ct_builder *b, const ct_regions *step, ct_values carries, ct_values stacks,
                         loop_form form) {
  ct_value *first = (ct_value *)ct_join(b, carries, stacks).items;
  while (!b->failed) {
    loop l = loop_begin(b, form);
    for (int i = 0; i < carries.count + stacks.count; i++) {
      ct_value parameter = i < carries.count ? loop_carry(&l, first[i]) : loop_slice(&l, first[i]);
      if (parameter)
        parameter->weak = first[i]->weak;
    }
    ct_values out = b->failed ? CT_NONE : step->run(step, 0, both_parts(b, l.parameters));
    if (out.count < carries.count)
      ct_fail(b, "a step must yield %s, and yields %d",
              text_counted(b->arena, carries.count, "value"), out.count);
    bool settled = true;
    for (int i = 0; i < out.count && !b->failed; i++) {
      ct_value next = out.items[i];
      settled &= i >= carries.count || settle(&first[i], &next);
      (i < carries.count ? loop_next : loop_stack)(&l, (loop_output){next});
    }
    if (settled)
      return loop_end(&l);
    body_close(b, CT_NONE, CT_NONE);
  }
  return CT_NONE;
}

ct_value steps_of(ct_builder *b, loop_form form) {
  if (!form.count)
    return form.length;
  ct_value steps = ct_maximum(form.count, ct_size(b, 0));
  return form.length ? ct_minimum(steps, form.length) : steps;
}

loop_form mapped_form(const ct_node *scan, const map *values) {
  loop_form form = scan_form(scan);
  form.count = form.count ? mapped(values, form.count) : NULL;
  return form;
}
