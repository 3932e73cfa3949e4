// The loop. Its operands are the carries, then the stacks that it takes one slice of at each step:
// a parameter's rank tells which. Its body yields the next carries, then one slice of each stack
// that it returns. Its derivatives are in lib/autodiff/loops.c.
#include "dialect/graph.h"
#include "dialect/lowering.h"

enum { LENGTH, REVERSE };

int scan_carry_count(const ct_node *scan) {
  int count = 0;
  while (count < scan->operands.count &&
         ct_rank(ct_operand(scan, count)) == ct_rank(scan->body->parameters.items[count]))
    count++;
  return count;
}

ct_value scan_length(const ct_node *scan) {
  return ct_canonical(scan->attributes[LENGTH].extents.items[0]);
}

bool scan_is_reversed(const ct_node *scan) {
  return scan->attributes[REVERSE].integer;
}

ct_value scan_slice_parameter(ct_value stack) {
  if (!stack)
    return NULL;
  return graph_parameter(stack->builder, stack->dtype, ct_part(stack->shape, 1, ct_rank(stack)));
}

ct_values scan_apply(ct_body *body, ct_values operands, ct_value length, bool reverse) {
  if (!body)
    return CT_NONE;
  ct_setting attributes[] = {[LENGTH].extents = {length != NULL, &length},
                             [REVERSE].integer = reverse};
  return ct_apply(&(ct_node){.op = &ct_op_scan,
                             .builder = body->builder,
                             .operands = operands,
                             .attributes = attributes,
                             .body = body});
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
  return length->count || ct_fail(op->builder, "needs a length, or a stack to scan");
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
  if (!check_length(op, carries))
    return false;
  for (int i = 0; i < yielded.count; i++) {
    ct_value y = yielded.items[i];
    if (i < carries
            ? !check_carry(ct_operand(op, i), y, i) || !ct_result(op, y->dtype, y->shape)
            : !ct_result(op, y->dtype, ct_join(b, op->attributes[LENGTH].extents, y->shape)))
      return false;
  }
  return true;
}

// Where a step's slice of this rank lies in its stack.
static position *step_positions(ct_lowering *l, const ct_node *op, ir_value step, int rank) {
  position *at = lower_positions(l, rank + 1);
  for (int axis = rank; axis > 0; axis--)
    at[axis] = at[axis - 1];
  at[0] = lower_symbol(l, step);
  if (scan_is_reversed(op))
    at[0] = lower_minus(lower_offset(l, ct_sub(scan_length(op), ct_size(op->builder, 1))), at[0]);
  return at;
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  arena *a = l->at.arena;
  int carries = scan_carry_count(op), count = op->results.count;
  ir_value *carried = NEW(a, ir_value, count);
  for (int i = 0; i < count; i++)
    carried[i] =
        i < carries ? lower_tensor(l, ct_operand(op, i)) : lower_empty(l, op->results.items[i]);
  ir_block block = ir_for(&l->at, ir_index(&l->top, 0), lower_extent(l, scan_length(op)),
                          ir_index(&l->top, 1), (ir_values){carried, count});
  ir_value step = ir_argument(block, 0);
  for (int i = 0; i < op->operands.count; i++) {
    ct_value x = op->body->parameters.items[i];
    if (i < carries) {
      lower_define(l, x, ir_argument(block, i + 1));
      continue;
    }
    lower_source stack = {lower_tensor(l, ct_operand(op, i)),
                          step_positions(l, op, step, ct_rank(x))};
    lower_define(l, x, lower_view(l, x, 1, &stack));
  }
  ir_values yielded = lower_body(l, op->body);
  l->at.location = op->location;
  for (int i = 0; i < count; i++) {
    int rank = ct_rank(op->body->results.items[i]);
    carried[i] = i < carries ? yielded.at[i]
                             : lower_scatter(l, ir_argument(block, i + 1), yielded.at[i],
                                             step_positions(l, op, step, rank), NULL);
  }
  ir_op loop = ir_end(&l->at, (ir_values){carried, count});
  for (int i = 1; i < count; i++)
    lower_define(l, op->results.items[i], ir_result(loop, i));
  return ir_result(loop, 0);
}

const ct_op ct_op_scan = {
    .name = "scan",
    .summary = "Runs its body once for each step, carrying values and stacking outputs.",
    .operands = "a*",
    .attributes = {{"length", ATTRIBUTE_EXTENT, .optional = true},
                   {"reverse", ATTRIBUTE_FLAG, .optional = true}},
    .has_body = true,
    .shape = shape,
    .lower = lower,
};
