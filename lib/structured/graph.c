#include "structured/graph.h"

#include "ir/arith.h"

#include <string.h>

node *graph_node(const graph *g, ir_value value) {
  return map_get(&g->by_value, value.ptr);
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

// Takes the node's dynamic extents from the operands before `at`, and says where they start.
static int read_extents_before(node *n, int at) {
  for (int axis = n->rank - 1; axis >= 0; axis--)
    if (n->shape[axis].size == IR_DYNAMIC)
      n->shape[axis].value = ir_operand(n->op, --at);
  return at;
}

static int read_extents(node *n) {
  return read_extents_before(n, ir_operand_count(n->op));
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
  node *output = graph_node(g, ir_operand(n->op, inputs));
  n->shape = output->shape;
  read_loops_of_axes(n, writes);
  for (int axis = 0; axis < n->rank; axis++)
    n->domain[n->loop_of_axis[axis]] = n->shape[axis];

  n->reduced = structured_reductions(n->op);
  ir_value accumulator = ir_argument(ir_body(n->op), inputs);
  if (!n->reduced && ir_is_unused(accumulator))
    return true;
  ir_op combine = ir_definition(ir_operand(ir_terminator(ir_body(n->op)), 0));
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

static bool read_inner(graph *g, node *owner, graph_body **inner, int region) {
  *inner = NEW(g->arena, graph_body, 1);
  **inner = (graph_body){mlirRegionGetFirstBlock(mlirOperationGetRegion(owner->op, region)), owner};
  if (IR_NULL((*inner)->block))
    return not_lowered(owner->op);
  EACH (first, owner->inputs) {
    node *carry =
        add_node(g, *inner, NODE_CARRY, owner->op, ir_argument((*inner)->block, first_at + 1));
    carry->domain = carry->shape = first.source->shape;
    PUSH(g->arena, (*inner)->arguments, carry);
  }
  return read_body(g, *inner);
}

static node *add_outcome(graph *g, node *owner, int result) {
  node *n = add_node(g, owner->body, NODE_OUTCOME, owner->op, ir_result(owner->op, result));
  PUSH(g->arena, n->inputs, (node_input){owner});
  PUSH(g->arena, owner->outcomes, n);
  return n;
}

static bool read_loop(graph *g, node *loop) {
  enum { BOUNDS = 3 };
  if (!ir_is_int(ir_operand(loop->op, 0), 0) || !ir_is_int(ir_operand(loop->op, 2), 1))
    return not_lowered(loop->op);
  for (int i = 0; i < ir_result_count(loop->op); i++)
    if (!add_input(g, loop, BOUNDS + i, (MlirAffineMap){0}))
      return not_lowered(loop->op);
  if (ir_has(loop->op, "ctl.while") && (!loop->inputs.count || loop->inputs.at[0].source->rank))
    return not_lowered(loop->op);
  if (!read_inner(g, loop, &loop->inner, 0))
    return false;
  EACH (first, loop->inputs) {
    node *outcome = add_outcome(g, loop, first_at);
    outcome->domain = outcome->shape = first.source->shape;
    outcome->home = first.source->home;
  }
  return true;
}

static bool read_branch(graph *g, node *branch) {
  if (!read_inner(g, branch, &branch->inner, 0) || !read_inner(g, branch, &branch->inner->other, 1))
    return false;
  EACH (result, branch->inner->end->inputs) {
    node *outcome = add_outcome(g, branch, result_at);
    outcome->domain = outcome->shape = result.source->shape;
  }
  return true;
}

static void read_call(graph *g, node *call) {
  int operands = ir_operand_count(call->op);
  for (int i = 0; i < ir_result_count(call->op); i++)
    add_outcome(g, call, i);
  for (int i = call->outcomes.count - 1; i >= 0; i--)
    operands = read_extents_before(call->outcomes.at[i], operands);
  for (int i = 0; i < operands; i++)
    add_input(g, call, i, (MlirAffineMap){0});
  for (node *n = call; n; n = n->body->owner)
    n->live = n->effects = true;
}

// Appends the tensors that an op's scalar operands need, and those of a generic's body.
static void add_needs(graph *g, node_list *needs, ir_op op) {
  for (int i = 0; i < ir_operand_count(op); i++) {
    const node_list *sources = map_get(&g->sources, ir_operand(op, i).ptr);
    for (int k = 0; sources && k < sources->count; k++)
      PUSH(g->arena, *needs, sources->at[k]);
  }
  if (ir_is(op, "linalg.generic"))
    IR_EACH_OP (inner, ir_body(op))
      add_needs(g, needs, inner);
}

static void read_scalar(graph *g, ir_op op) {
  node_list *sources = NEW(g->arena, node_list, 1);
  if (ir_is(op, "tensor.extract"))
    PUSH(g->arena, *sources, graph_node(g, ir_operand(op, 0)));
  add_needs(g, sources, op);
  if (sources->count && ir_result_count(op))
    map_put(g->arena, &g->sources, ir_result(op, 0).ptr, sources);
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
  if (ir_is(op, "tensor.extract"))
    return ir_operand_count(op) == 1;
  return ir_is(op, "ctl.require") ||
         (strncmp(ir_name(op), "arith.", strlen("arith.")) == 0 && ir_result_count(op) == 1 &&
          !mlirTypeIsAShaped(ir_type_of(ir_result(op, 0))));
}

static bool read_op(graph *g, graph_body *body, ir_op op) {
  if (is_scalar_op(g, op)) {
    read_scalar(g, op);
    return true;
  }
  for (int i = 0; i < ir_operand_count(op); i++)
    if (is_dynamic_argument(graph_node(g, ir_operand(op, i))) && !names_extents(g, op))
      return ir_error(op,
                      "reads an argument with a `?` directly, and not through an identity view");
  if (ir_is(op, "scf.for"))
    return read_loop(g, add_node(g, body, NODE_LOOP, op, (ir_value){0}));
  if (ir_is(op, "scf.if"))
    return read_branch(g, add_node(g, body, NODE_BRANCH, op, (ir_value){0}));
  if (ir_is(op, "ctl.call")) {
    read_call(g, add_node(g, body, NODE_CALL, op, (ir_value){0}));
    return true;
  }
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

static void drop_dead(node_list *nodes) {
  int kept = 0;
  EACH (n, *nodes)
    if (n->live)
      nodes->at[kept++] = n;
  nodes->count = kept;
}

static void use(graph *g, node *source, node *user) {
  source->live = true;
  PUSH(g->arena, source->users, user);
}

// Keeps what the body's end and its calls need, and records the uses of those nodes alone.
static void keep_live(graph *g, graph_body *body) {
  body->end->live = true;
  EACH (argument, body->arguments)
    argument->live = true;
  for (int i = body->nodes.count - 1; i >= 0; i--) {
    node *n = body->nodes.at[i];
    if (!n->live)
      continue;
    for (graph_body *inner = n->inner; inner; inner = inner->other)
      keep_live(g, inner);
    EACH (outcome, n->outcomes)
      outcome->live = true;
    EACH (input, n->inputs)
      use(g, input.source, n);
    if (n->kind != NODE_CARRY && n->kind != NODE_OUTCOME && n->kind != NODE_ARGUMENT)
      add_needs(g, &n->needs, n->op);
    EACH (source, n->needs)
      use(g, source, n);
  }
  drop_dead(&body->nodes);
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
  keep_live(g, g->body);
  drop_dead(&g->nodes);
  return g;
}

bool graph_is_function(ir_op op) {
  return ir_is(op, "func.func") && !IR_NULL(ir_body(op));
}
