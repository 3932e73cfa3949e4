// The oracle: one nest of scalar loops and one buffer for each op, with sums kept in f64. It shares
// no decision and no index arithmetic with the scheduled path, so each checks the other.
#include "cpu/control.h"
#include "cpu/emit.h"

#include <string.h>

static ir_value address_at(cpu_function *f, const node *n, ir_value buffer, ir_type element,
                           const ir_value *at) {
  ir_value offset = ir_i64(f->b, 0);
  for (int axis = 0; axis < n->rank; axis++)
    offset = ir_add(f->b, ir_mul(f->b, offset, cpu_extent(f, n->shape[axis])), at[axis]);
  return ir_offset(f->b, buffer, element, offset);
}

static ir_value element_address(cpu_function *f, const node *n, const ir_value *at) {
  return address_at(f, n, cpu_address(f, n), n->element, at);
}

static ir_value load(cpu_function *f, const node *n, const ir_value *at) {
  return ir_load(f->b, n->element, element_address(f, n, at), IR_NONE);
}

static ir_value *open_loops(cpu_function *f, int count, const extent *extents) {
  ir_builder *b = f->b;
  ir_value *at = NEW(b->arena, ir_value, count);
  for (int d = 0; d < count; d++)
    at[d] = ir_argument(
        ir_for(b, ir_i64(b, 0), cpu_extent(f, extents[d]), ir_i64(b, 1), (ir_values){0}), 0);
  return at;
}

static void close_blocks(cpu_function *f, int count) {
  for (int i = 0; i < count; i++)
    ir_end(f->b, (ir_values){0});
}

static ir_value evaluate(cpu_function *f, const node *n, MlirAffineExpr e, const ir_value *at) {
  if (mlirAffineExprIsADim(e))
    return at[mlirAffineDimExprGetPosition(e)];
  if (mlirAffineExprIsAConstant(e))
    return ir_i64(f->b, mlirAffineConstantExprGetValue(e));
  if (mlirAffineExprIsASymbol(e)) {
    ir_value symbol = n->symbols.at[mlirAffineSymbolExprGetPosition(e)];
    const node *tensor = graph_node(f->graph, symbol);
    return tensor ? load(f, tensor, at) : cpu_scalar(f, symbol);
  }
  ir_value x = evaluate(f, n, mlirAffineBinaryOpExprGetLHS(e), at);
  ir_value y = evaluate(f, n, mlirAffineBinaryOpExprGetRHS(e), at);
  return mlirAffineExprIsAAdd(e) ? ir_add(f->b, x, y) : ir_mul(f->b, x, y);
}

static ir_value *position(cpu_function *f, const node *n, node_input input, const ir_value *at) {
  ir_value *result = NEW(f->b->arena, ir_value, input.source->rank);
  for (int axis = 0; axis < input.source->rank; axis++)
    result[axis] = evaluate(f, n, mlirAffineMapGetResult(input.map, axis), at);
  return result;
}

static void emit_view(cpu_function *f, const node *n) {
  ir_builder *b = f->b;
  ir_value *at = open_loops(f, n->rank, n->shape), taken = ir_int(b, ir_int_type(b, 1), 0);
  for (int i = 0; i < n->source_count; i++) {
    const node *source = n->inputs.at[i].source;
    ir_value *from = position(f, n, n->inputs.at[i], at), here = ir_not(b, taken);
    for (int axis = 0; axis < source->rank; axis++)
      here =
          ir_and(b, here, ir_compare(b, IR_BELOW, from[axis], cpu_extent(f, source->shape[axis])));
    taken = ir_or(b, taken, here);
    ir_if(b, here);
    ir_store(b, load(f, source, from), element_address(f, n, at), IR_NONE);
    close_blocks(f, 1);
  }
  close_blocks(f, n->rank);
}

static ir_value term(cpu_function *f, const node *n, const ir_value *at) {
  ir_value *elements = NEW(f->b->arena, ir_value, n->inputs.count);
  EACH (input, n->inputs)
    elements[input_at] = load(f, input.source, position(f, n, input, at));
  return cpu_term(f, n, &(cpu_point){elements, at});
}

static void fill(cpu_function *f, const node *n, ir_value buffer, ir_value value) {
  ir_value *at = open_loops(f, n->rank, n->shape);
  ir_store(f->b, value, address_at(f, n, buffer, ir_type_of(value), at), IR_NONE);
  close_blocks(f, n->rank);
}

// Knuth's two-sum: adds to the f64 at `total`, and what that rounded away to the one at `lost`.
static void add_exactly(ir_builder *b, ir_value x, ir_value total, ir_value lost) {
  ir_type type = ir_type_of(x);
  ir_value before = ir_load(b, type, total, IR_NONE), sum = ir_add(b, before, x);
  ir_value taken = ir_sub(b, sum, before);
  ir_value error = ir_add(b, ir_sub(b, before, ir_sub(b, sum, taken)), ir_sub(b, x, taken));
  ir_store(b, sum, total, IR_NONE);
  ir_store(b, ir_add(b, ir_load(b, type, lost, IR_NONE), error), lost, IR_NONE);
}

// A float sum has a second buffer, of f64: an f32 sum's totals, or what an f64 sum's have lost.
static void emit_generic(cpu_function *f, const node *n) {
  ir_builder *b = f->b;
  ir_value totals = cpu_address(f, n), extra = IR_NONE;
  bool sums = n->combine && strcmp(n->combine, "arith.addf") == 0;
  bool widens = sums && ir_bits(n->element) < 64;
  ir_type type = sums ? ir_float_type(b, 64) : n->element;
  if (sums)
    extra = cpu_reserve(f, cpu_size_product(f, cpu_size_of(f, n),
                                            ir_i64(b, ir_bytes(type) / ir_bytes(n->element))));
  if (widens)
    totals = extra;
  else if (sums)
    fill(f, n, extra, ir_zero(b, type));
  if (n->combine)
    fill(f, n, totals, ir_resize(b, cpu_scalar(f, node_fill(n)), type));

  ir_value *at = open_loops(f, n->loop_count, n->domain), *to = NEW(b->arena, ir_value, n->rank);
  for (int axis = 0; axis < n->rank; axis++)
    to[axis] = at[n->loop_of_axis[axis]];
  ir_value value = ir_resize(b, term(f, n, at), type), address = address_at(f, n, totals, type, to);
  if (sums && !widens)
    add_exactly(b, value, address, address_at(f, n, extra, type, to));
  else if (n->combine)
    ir_store(b, ir_binary(b, n->combine, ir_load(b, type, address, IR_NONE), value), address,
             IR_NONE);
  else
    ir_store(b, value, address, IR_NONE);
  close_blocks(f, n->loop_count);
  if (!sums)
    return;

  at = open_loops(f, n->rank, n->shape);
  value = ir_load(b, type, address_at(f, n, extra, type, at), IR_NONE);
  if (!widens) // what a sum that is not finite has lost is NaN
    value = ir_select(b, ir_compare(b, IR_EQ, value, value), ir_add(b, load(f, n, at), value),
                      load(f, n, at));
  ir_store(b, ir_resize(b, value, n->element), element_address(f, n, at), IR_NONE);
  close_blocks(f, n->rank);
}

static ir_value allocate(cpu_function *f, const node *n) {
  cpu_set_address(f, n, cpu_reserve(f, cpu_size_of(f, n)));
  return cpu_address(f, n);
}

static void copy(cpu_function *f, ir_value to, const node *from) {
  ir_copy_bytes(f->b, to, cpu_address(f, from), cpu_size_of(f, from));
}

static void emit_scatter(cpu_function *f, const node *n) {
  const node *destination = n->inputs.at[0].source;
  // Copying a loop's stack at every step would take quadratic time.
  if (node_heir(destination) == n &&
      (destination->kind == NODE_CARRY || destination->kind == NODE_SCATTER))
    cpu_set_address(f, n, cpu_address(f, destination));
  else
    copy(f, allocate(f, n), destination);

  ir_value *at = open_loops(f, n->loop_count, n->domain), *to = position(f, n, n->inputs.at[0], at);
  int tests = ir_has(n->op, "drops") ? n->rank : 0;
  for (int axis = 0; axis < tests; axis++)
    ir_if(f->b, ir_compare(f->b, IR_BELOW, to[axis], cpu_extent(f, n->shape[axis])));
  ir_value value = load(f, n->inputs.at[1].source, at);
  if (n->combine)
    value = ir_binary(f->b, n->combine, load(f, n, to), value);
  ir_store(f->b, value, element_address(f, n, to), IR_NONE);
  close_blocks(f, n->loop_count + tests);
}

static void emit_cumulative(cpu_function *f, const node *n) {
  ir_builder *b = f->b;
  ir_value *at = open_loops(f, n->rank, n->shape), step = at[n->along], one = ir_i64(b, 1);
  if (n->reverses)
    at[n->along] = ir_sub(b, ir_sub(b, cpu_extent(f, n->shape[n->along]), one), step);
  ir_value x = load(f, n->inputs.at[0].source, at), address = element_address(f, n, at);
  ir_store(b, x, address, IR_NONE);
  ir_if(b, ir_compare(b, IR_GT, step, ir_i64(b, 0)));
  at[n->along] = (n->reverses ? ir_add : ir_sub)(b, at[n->along], one);
  ir_store(b, ir_binary(b, n->combine, load(f, n, at), x), address, IR_NONE);
  close_blocks(f, n->rank + 1);
}

static void emit_sort(cpu_function *f, const node *n) {
  ir_value scratch = cpu_reserve(f, cpu_sort_scratch(f, n));
  ir_value *rows = open_loops(f, n->along, n->shape), *at = NEW(f->b->arena, ir_value, n->rank);
  for (int axis = 0; axis < n->rank; axis++)
    at[axis] = axis < n->along ? rows[axis] : ir_i64(f->b, 0);
  cpu_sort_row(f, n, element_address(f, n->inputs.at[0].source, at), element_address(f, n, at),
               scratch);
  close_blocks(f, n->along);
}

static void emit_nodes(cpu_function *f, const graph_body *body);

static void emit_loop(cpu_function *f, const node *loop) {
  ir_builder *b = f->b;
  const graph_body *body = loop->inner;
  EACH (carry, body->arguments)
    copy(f, allocate(f, carry), loop->inputs.at[carry_at].source);
  cpu_open_loop(f, loop, (ir_values){0},
                body->arguments.count ? cpu_address(f, body->arguments.at[0]) : IR_NONE);
  emit_nodes(f, body);

  // One carry's next value may be another's present one, so all are set aside before any is set.
  ir_value *aside = NEW(b->arena, ir_value, body->arguments.count);
  EACH (next, body->end->inputs)
    if (!IR_SAME(cpu_address(f, next.source), cpu_address(f, body->arguments.at[next_at]))) {
      aside[next_at] = cpu_reserve(f, cpu_size_of(f, next.source));
      copy(f, aside[next_at], next.source);
    }
  EACH (carry, body->arguments)
    if (!IR_NULL(aside[carry_at]))
      ir_copy_bytes(b, cpu_address(f, carry), aside[carry_at], cpu_size_of(f, carry));
  cpu_close_loop(f, (ir_values){0});
  EACH (outcome, loop->outcomes)
    cpu_set_address(f, outcome, cpu_address(f, body->arguments.at[outcome_at]));
}

static void emit_side(void *f, const graph_body *side) {
  emit_nodes(f, side);
  EACH (outcome, side->owner->outcomes)
    copy(f, cpu_address(f, outcome), side->end->inputs.at[outcome_at].source);
}

static void emit_call(cpu_function *f, const node *call) {
  LIST(ir_value) addresses = {0};
  EACH (input, call->inputs)
    PUSH(f->b->arena, addresses, cpu_address(f, input.source));
  EACH (outcome, call->outcomes)
    PUSH(f->b->arena, addresses, allocate(f, outcome));
  cpu_call_host(f, call, (ir_values){addresses.at, addresses.count});
}

static void emit_node(cpu_function *f, const node *n) {
  switch (n->kind) {
  case NODE_EMPTY:
    allocate(f, n);
    break;
  case NODE_SPLAT:
    fill(f, n, allocate(f, n), cpu_scalar(f, node_fill(n)));
    break;
  case NODE_GENERIC:
    allocate(f, n);
    emit_generic(f, n);
    break;
  case NODE_VIEW:
    allocate(f, n);
    emit_view(f, n);
    break;
  case NODE_CUMULATIVE:
    allocate(f, n);
    emit_cumulative(f, n);
    break;
  case NODE_SORT:
    allocate(f, n);
    emit_sort(f, n);
    break;
  case NODE_SCATTER:
    emit_scatter(f, n);
    break;
  case NODE_RESHAPE:
    ir_copy_bytes(f->b, allocate(f, n), cpu_address(f, n->inputs.at[0].source), cpu_size_of(f, n));
    break;
  case NODE_LOOP:
    emit_loop(f, n);
    break;
  case NODE_BRANCH:
    EACH (outcome, n->outcomes)
      allocate(f, outcome);
    cpu_branch(f, n, emit_side, f);
    break;
  case NODE_CALL:
    emit_call(f, n);
    break;
  default:
    break;
  }
}

static void emit_nodes(cpu_function *f, const graph_body *body) {
  cpu_closure part = {0};
  EACH (n, body->nodes) {
    cpu_next_part(f, &part);
    f->b->location = mlirOperationGetLocation(n->op);
    emit_node(f, n);
  }
  cpu_end_part(f, &part);
}

void cpu_emit_plain(cpu_function *f) {
  emit_nodes(f, f->graph->body);
  EACH (result, f->graph->body->end->inputs)
    copy(f, cpu_result_address(f, result_at), result.source);
}
