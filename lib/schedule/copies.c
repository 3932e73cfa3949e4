// A scatter writes into its destination, a loop into its first values, and a body's results are
// computed where the caller wants them. Where that memory is not theirs to take, they get a copy.
// So does a tensor that is read many times, in an order that does not suit its layout.
#include "schedule/stage.h"

// A view of x with this shape, in which axes i and j change places.
static ir_op view_of(ir_builder *b, ir_value x, const node *like, const extent *shape, int i,
                     int j) {
  LIST(ir_value) operands = {0};
  PUSH(b->arena, operands, x);
  int64_t *sizes = NEW(b->arena, int64_t, like->rank);
  MlirAffineExpr *axes = NEW(b->arena, MlirAffineExpr, like->rank);
  for (int axis = 0; axis < like->rank; axis++) {
    sizes[axis] = shape[axis].size;
    axes[axis] = mlirAffineDimExprGet(b->context, axis == i || axis == j ? i + j - axis : axis);
    if (shape[axis].size == IR_DYNAMIC)
      PUSH(b->arena, operands, shape[axis].value);
  }
  ir_attr map = mlirAffineMapAttrGet(mlirAffineMapGet(b->context, like->rank, 0, like->rank, axes));
  return IR_CREATE(
      b, "ctl.view", {operands.at, operands.count},
      IR_TYPES(mlirRankedTensorTypeGet(like->rank, sizes, like->element, (ir_attr){0})),
      .attrs = {{"maps", mlirArrayAttrGet(b->context, 1, &map)}});
}

static void copy_input(graph *g, const node *n, int input) {
  const node *source = n->inputs.at[input].source;
  ir_builder b = ir_before(g->arena, n->op);
  ir_op copy = source->kind == NODE_EMPTY ? ir_clone(&b, source->op, &(map){0})
                                          : view_of(&b, source->value, source, source->shape, 0, 0);
  int bounds = n->kind == NODE_LOOP ? ir_operand_count(n->op) - n->inputs.count : 0;
  mlirOperationSetOperand(n->op, bounds + input, ir_result(copy, 0));
}

// Gives an op a copy of its input in which an axis has changed places with the last.
static void relay_input(graph *g, const node *n, int input, int axis) {
  const node *source = n->inputs.at[input].source, *outermost = n;
  while (outermost->body != source->body)
    outermost = outermost->body->owner;
  int last = source->rank - 1;
  extent *shape = arena_copy(g->arena, source->shape, (size_t)source->rank, sizeof(extent));
  shape[axis] = source->shape[last];
  shape[last] = source->shape[axis];
  ir_builder b = ir_before(g->arena, outermost->op);
  ir_op copy = view_of(&b, source->value, source, shape, axis, last);
  ir_set(copy, SCHEDULE_STORED, mlirUnitAttrGet(b.context));
  b = ir_before(g->arena, n->op);
  ir_op back = view_of(&b, ir_result(copy, 0), source, source->shape, axis, last);
  mlirOperationSetOperand(n->op, input, ir_result(back, 0));
}

// A contraction in a loop would transpose its right operand at every step.
static void turn_invariant(graph *g, const node *n, contraction c) {
  node_input input = n->inputs.at[c.b];
  if (input.source->body == n->body || n->body->owner->kind != NODE_LOOP)
    return;
  for (int axis = 0; axis + 1 < input.source->rank; axis++)
    if (loop_of_expression(mlirAffineMapGetResult(input.map, axis)) == c.n)
      relay_input(g, n, c.b, axis);
}

// Each vector of a row-major tensor with a short last axis takes shuffles to read. A copy has that
// axis outermost, as the scheduler's own buffers do.
static void separate_planes(graph *g, const node *n) {
  EACH (input, n->inputs) {
    const node *source = input.source;
    double planes = source->rank ? nominal(source->shape[source->rank - 1]) : 0;
    if (planes > 1 && planes <= SMALL_EXTENT && node_is_pinned(source) &&
        nominal_elements(source) > MAX_UNROLLED * planes &&
        nominal_points(n, ALL_LOOPS) >= READS_PER_COPY * nominal_elements(source))
      relay_input(g, n, input_at, source->rank - 1);
  }
}

static void improve_layouts(graph *g, const node *n) {
  contraction c;
  if (node_is_contraction(n, &c))
    turn_invariant(g, n, c);
  else if (n->kind == NODE_GENERIC)
    separate_planes(g, n);
}

static bool is_read_only(const node *n) {
  return n->kind == NODE_ARGUMENT || n->kind == NODE_CONSTANT;
}

// The other users then have to be stored before the heir runs, which must cost less than a copy.
static bool others_can_go_first(const node *n) {
  double elements = 0;
  for (int i = 1; i < n->users.count; i++) {
    const node *user = n->users.at[i];
    if (user->kind == NODE_RESHAPE || !n->rank)
      return false;
    if (node_is_pointwise(user))
      elements += nominal_elements(user);
  }
  return elements <= nominal_elements(n);
}

static bool may_overwrite(const node *writer, const node *n) {
  if (node_heir(n) != writer || !others_can_go_first(n))
    return false;
  while (n->kind == NODE_RESHAPE) {
    n = n->inputs.at[0].source;
    if (n->users.count > 1 || n->body != writer->body)
      return false;
  }
  return !is_read_only(n);
}

static void copy_overwritten(graph *g, const node *n) {
  EACH (input, n->inputs)
    if (node_overwrites(n, input_at) && !may_overwrite(n, input.source))
      copy_input(g, n, input_at);
}

static void copy_results(graph *g, const node *end) {
  map taken = {0};
  EACH (result, end->inputs) {
    const node *home = result.source->home;
    bool is_own = home->body == end->body && !is_read_only(home) && !map_get(&taken, home) &&
                  (home->kind != NODE_CARRY || home == end->body->arguments.at[result_at]);
    if (is_own)
      map_put(g->arena, &taken, home, home);
    else
      copy_input(g, end, result_at);
  }
}

graph *schedule_copies(arena *a, ir_op function) {
  graph *g = graph_read(a, function);
  if (!g)
    return NULL;
  EACH (n, g->nodes) {
    copy_overwritten(g, n);
    improve_layouts(g, n);
  }
  g = graph_read(a, function); // homes have changed
  EACH (n, g->nodes)
    if (n->kind == NODE_END)
      copy_results(g, n);
  return graph_read(a, function);
}
