#include "structured/graph.h"

#include "ir/arith.h"

#include <string.h>

bool extent_equal(extent x, extent y) {
  return x.size == y.size && IR_SAME(x.value, y.value);
}

int loop_of_expression(MlirAffineExpr expression) {
  return mlirAffineExprIsADim(expression) ? (int)mlirAffineDimExprGetPosition(expression) : -1;
}

node *graph_node(const graph *g, ir_value value) {
  return map_get(&g->by_value, value.ptr);
}

static ir_value output_of(ir_op generic) {
  return ir_operand(generic, ir_operand_count(generic) - 1);
}

ir_value node_fill(const node *n) {
  if (n->kind == NODE_CUMULATIVE)
    return ir_operand(n->op, 1);
  return ir_operand(n->kind == NODE_SPLAT ? n->op : ir_definition(output_of(n->op)), 0);
}

static ir_value yielded(ir_op generic) {
  return ir_operand(ir_terminator(ir_body(generic)), 0);
}

ir_value node_term(const node *n) {
  return n->combine ? ir_operand(ir_definition(yielded(n->op)), 1) : yielded(n->op);
}

static node *add_node(graph *g, graph_body *body, node_kind kind, ir_op op, ir_value value) {
  node *n = NEW(g->arena, node, 1);
  *n = (node){kind, g->nodes.count, op, value, body, .home = n, .along = -1};
  PUSH(g->arena, g->nodes, n);
  PUSH(g->arena, body->nodes, n);
  if (IR_NULL(value))
    return n;
  map_put(g->arena, &g->by_value, value.ptr, n);
  ir_type type = ir_type_of(value);
  n->element = ir_element(type);
  n->loop_count = n->rank = ir_rank(type);
  n->domain = n->shape = NEW(g->arena, extent, n->rank);
  n->loop_of_axis = NEW(g->arena, int, n->rank);
  for (int axis = 0; axis < n->rank; axis++) {
    n->shape[axis].size = ir_extent(type, axis);
    n->loop_of_axis[axis] = axis;
  }
  return n;
}

// Takes the node's dynamic extents from its op's last operands, and says how many come before.
static int read_extents(node *n) {
  int at = ir_operand_count(n->op);
  for (int axis = n->rank - 1; axis >= 0; axis--)
    if (n->shape[axis].size == IR_DYNAMIC)
      n->shape[axis].value = ir_operand(n->op, --at);
  return at;
}

static node *add_input(graph *g, node *n, int operand, MlirAffineMap reads) {
  node *source = graph_node(g, ir_operand(n->op, operand));
  PUSH(g->arena, n->inputs, (node_input){source, reads});
  return source;
}

static MlirAffineMap identity(const node *n) {
  return mlirAffineMapMultiDimIdentityGet(mlirOperationGetContext(n->op), n->loop_count);
}

static void read_symbols(graph *g, node *n, int from, int to) {
  n->symbols = (ir_values){ir_operands(g->arena, n->op).at + from, to - from};
  for (int i = from; i < to; i++)
    if (graph_node(g, ir_operand(n->op, i)))
      add_input(g, n, i, identity(n));
}

static void read_loops_of_axes(node *n, MlirAffineMap writes) {
  for (int axis = 0; axis < n->rank; axis++)
    n->loop_of_axis[axis] = loop_of_expression(mlirAffineMapGetResult(writes, axis));
}

static bool not_lowered(ir_op op) {
  return ir_error(op, "is not part of the lowered IR, which --ct-to-linalg writes");
}

static bool read_generic(graph *g, node *n) {
  int inputs = ir_operand_count(n->op) - 1;
  MlirAffineMap writes = structured_map(n->op, inputs);
  n->loop_count = (int)mlirAffineMapGetNumDims(writes);
  if (n->loop_count > MAX_LOOPS)
    return ir_error(n->op, "has %d loops, and the limit is %d", n->loop_count, MAX_LOOPS);
  if (!mlirAffineMapIsProjectedPermutation(writes))
    return not_lowered(n->op);
  n->domain = NEW(g->arena, extent, n->loop_count);
  for (int i = 0; i < inputs; i++) {
    MlirAffineMap reads = structured_map(n->op, i);
    node *source = add_input(g, n, i, reads);
    if (!source)
      return not_lowered(n->op);
    for (int axis = 0; axis < source->rank; axis++) {
      int loop = loop_of_expression(mlirAffineMapGetResult(reads, axis));
      if (loop >= 0)
        n->domain[loop] = source->shape[axis];
    }
  }
  node *output = graph_node(g, output_of(n->op));
  n->shape = output->shape;
  read_loops_of_axes(n, writes);
  for (int axis = 0; axis < n->rank; axis++)
    n->domain[n->loop_of_axis[axis]] = n->shape[axis];

  n->reduced = structured_reductions(n->op);
  ir_value accumulator = ir_argument(ir_body(n->op), inputs);
  if (!n->reduced && ir_is_unused(accumulator))
    return true;
  ir_op combine = ir_definition(yielded(n->op));
  if (output->kind != NODE_SPLAT || IR_NULL(combine) || ir_operand_count(combine) != 2 ||
      !IR_SAME(ir_operand(combine, 0), accumulator) || !ir_has_one_use(accumulator))
    return not_lowered(n->op);
  n->combine = ir_name(combine);
  return true;
}

static void read_view(graph *g, node *n) {
  n->source_count = ir_length(ir_get(n->op, "maps"));
  for (int i = 0; i < n->source_count; i++)
    add_input(g, n, i, structured_map(n->op, i));
  read_symbols(g, n, n->source_count, read_extents(n));
}

static void read_reshape(graph *g, node *n) {
  read_extents(n);
  n->home = add_input(g, n, 0, (MlirAffineMap){0})->home;
}

static void read_scatter(graph *g, node *n) {
  MlirAffineMap writes = structured_map(n->op, 0);
  node *destination = add_input(g, n, 0, writes), *updates = graph_node(g, ir_operand(n->op, 1));
  n->shape = destination->shape;
  n->home = destination->home;
  n->loop_count = updates->rank;
  n->domain = updates->shape;
  n->combine = ir_get_text(n->op, "combine");
  read_loops_of_axes(n, writes);
  add_input(g, n, 1, identity(n));
  read_symbols(g, n, 2, ir_operand_count(n->op));
}

static void read_cumulative(graph *g, node *n) {
  n->domain = n->shape = add_input(g, n, 0, identity(n))->shape;
  n->combine = ir_get_text(n->op, "combine");
  n->along = (int)ir_get_int(n->op, "axis", 0);
  n->reverses = ir_get_int(n->op, "reverse", 0);
}

static void read_sort(graph *g, node *n) {
  read_extents(n);
  add_input(g, n, 0, identity(n));
  n->along = n->rank - 1;
}

static bool read_body(graph *g, graph_body *body);

static bool read_loop(graph *g, graph_body *body, ir_op op) {
  enum { BOUNDS = 3 };
  if (!ir_is_int(ir_operand(op, 0), 0) || !ir_is_int(ir_operand(op, 2), 1))
    return not_lowered(op);
  node *loop = add_node(g, body, NODE_LOOP, op, (ir_value){0});
  loop->inner = NEW(g->arena, graph_body, 1);
  *loop->inner = (graph_body){ir_body(op), loop};
  for (int i = 0; i < ir_result_count(op); i++) {
    node *first = add_input(g, loop, BOUNDS + i, (MlirAffineMap){0});
    if (!first)
      return not_lowered(op);
    node *carry = add_node(g, loop->inner, NODE_CARRY, op, ir_argument(ir_body(op), i + 1));
    carry->domain = carry->shape = first->shape;
    PUSH(g->arena, loop->inner->arguments, carry);
  }
  if (!read_body(g, loop->inner))
    return false;
  EACH (first, loop->inputs) {
    node *outcome = add_node(g, body, NODE_OUTCOME, op, ir_result(op, first_at));
    outcome->domain = outcome->shape = first.source->shape;
    outcome->home = first.source->home;
    PUSH(g->arena, outcome->inputs, (node_input){loop});
  }
  return true;
}

static bool is_dynamic_argument(const node *n) {
  return n && n->kind == NODE_ARGUMENT && !mlirShapedTypeHasStaticShape(ir_type_of(n->value));
}

// The view that only gives an argument its shared extents.
static bool names_extents(const graph *g, ir_op op) {
  return ir_is(op, "ctl.view") && is_dynamic_argument(graph_node(g, ir_operand(op, 0))) &&
         ir_length(ir_get(op, "maps")) == 1 && mlirAffineMapIsIdentity(structured_map(op, 0));
}

static bool is_scalar_op(const graph *g, ir_op op) {
  if (ir_is(op, "tensor.dim")) {
    int64_t axis;
    node *source = graph_node(g, ir_operand(op, 0));
    return is_dynamic_argument(source) && ir_known(ir_operand(op, 1), &axis) && axis >= 0 &&
           axis < source->rank;
  }
  return ir_is(op, "ctl.require") ||
         (strncmp(ir_name(op), "arith.", strlen("arith.")) == 0 && ir_result_count(op) == 1 &&
          !mlirTypeIsAShaped(ir_type_of(ir_result(op, 0))));
}

static bool read_op(graph *g, graph_body *body, ir_op op) {
  if (is_scalar_op(g, op))
    return true;
  for (int i = 0; i < ir_operand_count(op); i++)
    if (is_dynamic_argument(graph_node(g, ir_operand(op, i))) && !names_extents(g, op))
      return ir_error(op,
                      "reads an argument with a `?` directly, and not through an identity view");
  if (ir_is(op, "scf.for"))
    return read_loop(g, body, op);
  if (IR_SAME(op, ir_terminator(body->block))) {
    body->end = add_node(g, body, NODE_END, op, (ir_value){0});
    for (int i = 0; i < ir_operand_count(op); i++)
      if (!add_input(g, body->end, i, (MlirAffineMap){0}))
        return not_lowered(op);
    return true;
  }
  if (ir_result_count(op) != 1 || !ir_is_tensor(ir_type_of(ir_result(op, 0))))
    return not_lowered(op);

  ir_value value = ir_result(op, 0);
  if (ir_is(op, "linalg.generic"))
    return read_generic(g, add_node(g, body, NODE_GENERIC, op, value));
  if (ir_is(op, "ctl.reshape") || names_extents(g, op))
    read_reshape(g, add_node(g, body, NODE_RESHAPE, op, value));
  else if (ir_is(op, "ctl.view"))
    read_view(g, add_node(g, body, NODE_VIEW, op, value));
  else if (ir_is(op, "ctl.scatter"))
    read_scatter(g, add_node(g, body, NODE_SCATTER, op, value));
  else if (ir_is(op, "ctl.cumulative"))
    read_cumulative(g, add_node(g, body, NODE_CUMULATIVE, op, value));
  else if (ir_is(op, "ctl.sort"))
    read_sort(g, add_node(g, body, NODE_SORT, op, value));
  else if (ir_is(op, "tensor.splat"))
    read_extents(add_node(g, body, NODE_SPLAT, op, value));
  else if (ir_is(op, "tensor.empty"))
    read_extents(add_node(g, body, NODE_EMPTY, op, value));
  else if (ir_is(op, "arith.constant") && mlirAttributeIsADenseElements(ir_get(op, "value")))
    add_node(g, body, NODE_CONSTANT, op, value);
  else
    return not_lowered(op);
  return true;
}

static bool read_body(graph *g, graph_body *body) {
  IR_EACH_OP (op, body->block)
    if (!read_op(g, body, op))
      return false;
  return true;
}

// Marks what the body's end needs, and records the uses of those nodes alone.
static void mark_live(graph *g, graph_body *body) {
  body->end->live = true;
  EACH (argument, body->arguments)
    argument->live = true;
  for (int i = body->nodes.count - 1; i >= 0; i--) {
    node *n = body->nodes.at[i];
    if (!n->live)
      continue;
    if (n->inner)
      mark_live(g, n->inner);
    EACH (input, n->inputs) {
      input.source->live = true;
      PUSH(g->arena, input.source->users, n);
    }
  }
}

static void drop_dead(node_list *nodes) {
  int kept = 0;
  EACH (n, *nodes)
    if (n->live)
      nodes->at[kept++] = n;
  nodes->count = kept;
}

graph *graph_read(arena *a, ir_op function) {
  graph *g = NEW(a, graph, 1);
  *g = (graph){a, function, NEW(a, graph_body, 1)};
  g->body->block = ir_body(function);
  ir_values arguments = ir_arguments(a, g->body->block);
  EACH (argument, arguments) {
    if (!ir_is_tensor(ir_type_of(argument))) {
      ir_error(function, "argument %d is not a ranked tensor", argument_at);
      return NULL;
    }
    PUSH(a, g->body->arguments, add_node(g, g->body, NODE_ARGUMENT, function, argument));
  }
  if (!read_body(g, g->body))
    return NULL;
  mark_live(g, g->body);
  drop_dead(&g->nodes);
  drop_dead(&g->body->nodes);
  EACH (n, g->nodes)
    if (n->inner)
      drop_dead(&n->inner->nodes);
  return g;
}

bool graph_is_function(ir_op op) {
  return ir_is(op, "func.func") && !IR_NULL(ir_body(op));
}
