// The loop. Its operands are the carries, then the stacks that it takes one slice of at each step:
// a parameter's rank tells which. Its body yields the next carries, then one slice of each stack
// that it returns. dialect/loop.h describes its forms; its derivatives are in lib/autodiff.
#include "dialect/loop.h"
#include "dialect/lowering.h"

enum { LENGTH, REVERSE, COUNTED, WHILE, BRANCH, RECOMPUTE, SNAPSHOTS };

int scan_carry_count(const ct_node *scan) {
  int count = 0;
  while (count < scan->operands.count &&
         ct_rank(ct_operand(scan, count)) == ct_rank(scan->body->parameters.items[count]))
    count++;
  return count;
}

loop_form scan_form(const ct_node *scan) {
  const ct_setting *s = scan->attributes;
  ct_value length = ct_at(s[LENGTH].extents, 0);
  return (loop_form){.length = length ? ct_canonical(length) : NULL,
                     .count = scan->body ? scan->body->count : NULL,
                     .reverse = s[REVERSE].integer,
                     .stops = s[WHILE].integer,
                     .branch = s[BRANCH].integer,
                     .recomputes = s[RECOMPUTE].integer,
                     .snapshots = s[SNAPSHOTS].integer};
}

ct_value scan_slice_parameter(ct_value stack) {
  if (!stack)
    return NULL;
  return graph_parameter(stack->builder, stack->dtype, ct_part(stack->shape, 1, ct_rank(stack)));
}

ct_values scan_apply(ct_body *body, ct_values operands, loop_form form) {
  if (!body)
    return CT_NONE;
  body_set_count(body, form.count);
  ct_setting attributes[] = {[LENGTH].extents = {form.length != NULL, &form.length},
                             [REVERSE].integer = form.reverse,
                             [COUNTED].integer = form.count != NULL,
                             [WHILE].integer = form.stops,
                             [BRANCH].integer = form.branch,
                             [RECOMPUTE].integer = form.recomputes,
                             [SNAPSHOTS].integer = form.snapshots};
  return ct_apply(&(ct_node){.op = &ct_op_scan,
                             .builder = body->builder,
                             .operands = operands,
                             .attributes = attributes,
                             .body = body});
}

// In the IR, a counted loop's count follows its other operands.
static ct_values build(const ct_node *op, const ct_regions *regions) {
  ct_builder *b = op->builder;
  ct_values operands = op->operands;

  if (regions->count != 1 || (op->attributes[COUNTED].integer && !operands.count)) {
    ct_fail(b, regions->count != 1 ? "needs one body" : "needs an operand for its count");
    return CT_NONE;
  }
  loop_form form = scan_form(op);
  form.count = op->attributes[COUNTED].integer ? operands.items[--operands.count] : NULL;
  if (op->attributes[LENGTH].extents.count && !form.length)
    ct_fail(b, "needs a trailing operand for the ? in its length");
  body_open(b, form.branch || form.recomputes);
  ct_value *parameters = ct_new_values(b, operands.count);
  for (int i = 0; i < operands.count; i++) {
    ct_value x = operands.items[i];
    parameters[i] =
        regions->is_slice(regions, i, x) ? scan_slice_parameter(x) : graph_parameter_like(x);
  }
  ct_values all = {operands.count, parameters};
  return scan_apply(body_close(b, all, regions->run(regions, 0, all)), operands, form);
}

static bool check_length(ct_node *op, int carries) {
  ct_values *length = &op->attributes[LENGTH].extents;
  for (int i = carries; i < op->operands.count; i++) {
    ct_value stack = ct_operand(op, i);
    if (ct_rank(stack) == ct_rank(op->body->parameters.items[i]))
      return ct_fail(op->builder, "operand %d is a carry, and must come before the stacks", i);
    if (!length->count)
      *length = ct_part(stack->shape, 0, 1);
    ct_unify(length->items[0], ct_extent(stack, 0), "takes {} steps, but scans {type}",
             CT_VALUES(length->items[0], stack));
  }
  return true;
}

static bool is_scalar(ct_value x, ct_dtype dtype) {
  return x && x->dtype == dtype && !ct_rank(x);
}

static bool check_form(const ct_node *op, int carries) {
  ct_builder *b = op->builder;
  loop_form form = scan_form(op);
  bool stacks = op->operands.count > carries || op->body->results.count > carries;
  if (!form.length && (stacks || !(form.count || form.stops)))
    return ct_fail(b, "needs a length, or a stack to scan");
  if (form.count && !is_scalar(form.count, CT_I64))
    return ct_fail(b, "its count must be a tensor<i64>, and is %s", ct_type_text(form.count));
  if (form.stops && (stacks || !is_scalar(ct_at(op->operands, 0), CT_BOOL)))
    return ct_fail(b, "a while loop has no stacks, and its first carry is a tensor<i1>");
  return (form.snapshots >= 0 && form.snapshots <= INT32_MAX) ||
         ct_fail(b, "'snapshots' must be between 0 and 2^31, and is %lld",
                 (long long)form.snapshots);
}

static bool check_carry(ct_value first, ct_value next, int index) {
  return ct_unify_types(first, next, "carry {} starts as {type}, but a step makes it {type}",
                        CT_VALUES(ct_size(first->builder, index), first, next));
}

static bool shape(ct_node *op) {
  ct_builder *b = op->builder;
  int carries = scan_carry_count(op);
  ct_values yielded = op->body->results;
  if (yielded.count < carries || !yielded.count)
    return ct_fail(b, "a step must yield at least %s, and yields %d",
                   text_counted(b->arena, carries ? carries : 1, "value"), yielded.count);
  if (!check_length(op, carries) || !check_form(op, carries))
    return false;
  bool hidden = op->attributes[WHILE].integer; // a user of ct.while never sees the first carry
  for (int i = 0; i < yielded.count; i++) {
    ct_value y = yielded.items[i];
    if (i < carries && !check_carry(ct_operand(op, i), y, i - (hidden && i)))
      return false;
    if (!ct_result(op, y->dtype,
                   i < carries ? y->shape : ct_join(b, op->attributes[LENGTH].extents, y->shape)))
      return false;
  }
  return true;
}

static ir_value lower_trips(ct_lowering *l, loop_form form) {
  ir_value most = form.length ? lower_extent(l, form.length) : ir_index(&l->top, INT64_MAX);
  if (!form.count)
    return most;
  ir_value count = lower_index(l, form.count);
  return form.length ? ir_min(&l->at, count, most) : count;
}

// Where a step's slice of this rank lies in its stack.
static position *step_positions(ct_lowering *l, loop_form form, ir_value step, ir_value trips,
                                int rank) {
  position at = lower_symbol(l, step);
  if (form.reverse) {
    position end = form.count ? lower_symbol(l, trips) : lower_offset(l, form.length);
    at = lower_minus(lower_plus(end, lower_offset(l, ct_size(l->graph, -1))), at);
  }
  return lower_slice_positions(l, at, rank);
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  loop_form form = scan_form(op);
  int carries = scan_carry_count(op), count = op->results.count;
  ir_value *carried = NEW(l->at.arena, ir_value, count), trips = lower_trips(l, form);
  for (int i = 0; i < carries; i++)
    carried[i] = lower_tensor(l, ct_operand(op, i));
  for (int i = carries; i < count; i++)
    carried[i] = form.count ? lower_splat(l, op->results.items[i], (ct_number){0})
                            : lower_empty(l, op->results.items[i]);
  ir_block block = ir_for(&l->at, ir_index(&l->top, 0), trips, ir_index(&l->top, 1),
                          (ir_values){carried, count});
  ir_value step = ir_argument(block, 0);
  for (int i = 0; i < op->operands.count; i++) {
    ct_value x = op->body->parameters.items[i];
    if (i < carries) {
      lower_define(l, x, ir_argument(block, i + 1));
      continue;
    }
    lower_source stack = {lower_tensor(l, ct_operand(op, i)),
                          step_positions(l, form, step, trips, ct_rank(x))};
    lower_define(l, x, lower_view(l, x, 1, &stack));
  }
  ir_values yielded = lower_body(l, op->body);
  l->at.location = op->location;
  for (int i = 0; i < count; i++) {
    int rank = ct_rank(op->body->results.items[i]);
    carried[i] = i < carries ? yielded.at[i]
                             : lower_scatter(l, ir_argument(block, i + 1), yielded.at[i],
                                             step_positions(l, form, step, trips, rank), NULL);
  }
  ir_op lowered = ir_end(&l->at, (ir_values){carried, count});
  if (form.stops)
    ir_set(lowered, "ctl.while", mlirUnitAttrGet(l->at.context));
  for (int i = 1; i < count; i++)
    lower_define(l, op->results.items[i], ir_result(lowered, i));
  return ir_result(lowered, 0);
}

const ct_op ct_op_scan = {
    .name = "scan",
    .summary = "Runs its body once for each step, carrying values and stacking outputs.",
    .operands = "a*",
    .attributes = {{"length", ATTRIBUTE_EXTENT, .optional = true},
                   {"reverse", ATTRIBUTE_FLAG, .optional = true},
                   {"counted", ATTRIBUTE_FLAG, .optional = true},
                   {"while", ATTRIBUTE_FLAG, .optional = true},
                   {"branch", ATTRIBUTE_FLAG, .optional = true},
                   {"recompute", ATTRIBUTE_FLAG, .optional = true},
                   {"snapshots", ATTRIBUTE_INTEGER, .optional = true}},
    .has_body = true,
    .build = build,
    .shape = shape,
    .lower = lower,
};
