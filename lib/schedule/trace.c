// What each stage reads, found by pushing its loops through the nodes that it recomputes.
#include "schedule/stage.h"
#include "structured/structured.h"

#include <stdlib.h>

static place place_of_loop(const node *n, int loop) {
  if (n->domain[loop].size == 1)
    return (place){.linear = true};
  return (place){LOOP(loop), LOOP(loop), 1, 0, true};
}

static bool is_constant(place p) {
  return p.linear && !p.loops;
}

static place sum(place x, place y) {
  place p = {x.loops | y.loops, (x.unit & ~y.loops) | (y.unit & ~x.loops)};
  if (!x.loops || !y.loops)
    p.step = x.step + y.step;
  p.linear = x.linear && y.linear && (!x.loops || !y.loops) &&
             !__builtin_add_overflow(x.offset, y.offset, &p.offset);
  return p;
}

static place product(place x, place y) {
  if (is_constant(x) && !is_constant(y))
    return product(y, x);
  place p = {x.loops | y.loops};
  if (!is_constant(y) || __builtin_mul_overflow(x.step, y.offset, &p.step) ||
      __builtin_mul_overflow(x.offset, y.offset, &p.offset))
    return (place){p.loops};
  p.unit = y.offset == 1 || y.offset == -1 ? x.unit : 0;
  p.linear = x.linear;
  return p;
}

// The axes along which a tensor may vary: not those along which a generic repeats all its inputs.
static loop_set varying_axes(ir_value tensor) {
  ir_op op = ir_definition(tensor);
  if (!ir_is(op, "linalg.generic") || structured_reductions(op) ||
      !mlirAffineMapIsIdentity(structured_map(op, ir_operand_count(op) - 1)))
    return ALL_LOOPS;
  IR_EACH_OP (inner, ir_body(op))
    if (ir_is(inner, "linalg.index"))
      return ALL_LOOPS;
  loop_set axes = 0;
  for (int i = 0; i < ir_operand_count(op) - 1; i++)
    for (int axis = 0; axis < mlirAffineMapGetNumResults(structured_map(op, i)); axis++) {
      int loop = loop_of_expression(mlirAffineMapGetResult(structured_map(op, i), axis));
      axes |= loop < 0 ? 0 : LOOP(loop);
    }
  return axes;
}

static place evaluate(const node *n, MlirAffineExpr e, const place *loops) {
  if (mlirAffineExprIsADim(e))
    return loops[mlirAffineDimExprGetPosition(e)];
  if (mlirAffineExprIsAConstant(e))
    return (place){.offset = mlirAffineConstantExprGetValue(e), .linear = true};
  if (mlirAffineExprIsASymbol(e)) {
    place p = {0};
    ir_value symbol = n->symbols.at[mlirAffineSymbolExprGetPosition(e)];
    loop_set axes = ir_is_tensor(ir_type_of(symbol)) ? varying_axes(symbol) : 0;
    for (int d = 0; d < n->loop_count; d++)
      p.loops |= axes & LOOP(d) ? loops[d].loops : 0;
    return p;
  }
  place x = evaluate(n, mlirAffineBinaryOpExprGetLHS(e), loops);
  place y = evaluate(n, mlirAffineBinaryOpExprGetRHS(e), loops);
  return mlirAffineExprIsAAdd(e) ? sum(x, y) : product(x, y);
}

static place *own_loops(arena *a, const node *n) {
  place *loops = NEW(a, place, n->loop_count);
  for (int d = 0; d < n->loop_count; d++)
    loops[d] = place_of_loop(n, d);
  return loops;
}

// The loops that are not `moving` stand still.
static place place_of_write(const node *n, int axis, loop_set moving) {
  place loops[MAX_LOOPS];
  for (int d = 0; d < n->loop_count; d++)
    loops[d] = moving & LOOP(d) ? place_of_loop(n, d) : (place){0};
  if (n->kind != NODE_SCATTER)
    return loops[n->loop_of_axis[axis]];
  return evaluate(n, mlirAffineMapGetResult(n->inputs.at[0].map, axis), loops);
}

loop_set node_writes(const node *n, loop_set moving, place *at) {
  loop_set distinct = 0;
  for (int axis = 0; axis < n->rank; axis++) {
    at[axis] = place_of_write(n, axis, moving);
    distinct |= at[axis].step ? at[axis].loops : 0;
  }
  return distinct;
}

loop_set node_combined_loops(const node *n) {
  place at[MAX_LOOPS];
  return n->kind == NODE_SCATTER ? ~node_writes(n, ALL_LOOPS, at) : n->reduced;
}

typedef struct {
  arena *arena;
  stage *stage;
  int input;
  map seen;
} tracer;

static bool is_new(tracer *t, const node *n, const place *at) {
  int_list key = {0};
  PUSH(t->arena, key, n->id);
  PUSH(t->arena, key, t->input);
  for (int axis = 0; axis < n->rank; axis++) {
    place p = at[axis];
    int64_t fields[] = {(int64_t)p.loops, (int64_t)p.unit, p.step, p.offset, p.linear};
    for (int i = 0; i < COUNT_OF(fields); i++)
      PUSH(t->arena, key, fields[i]);
  }
  size_t bytes = (size_t)key.count * sizeof(int64_t);
  if (map_get_bytes(&t->seen, key.at, bytes))
    return false;
  map_put_bytes(t->arena, &t->seen, key.at, bytes, n);
  return true;
}

// Notes where a position enters and leaves an axis.
static void note_breaks(tracer *t, place p, extent e) {
  if (!p.linear || !p.unit || e.size == IR_DYNAMIC)
    return;
  int loop = __builtin_ctzll(p.loops);
  int64_t enters = p.step > 0 ? -p.offset : p.offset - e.size + 1;
  PUSH(t->arena, t->stage->all_breaks, (stage_break){loop, enters});
  PUSH(t->arena, t->stage->all_breaks, (stage_break){loop, enters + e.size});
}

static void read_needs(tracer *t, const node *n) {
  EACH (source, n->needs)
    PUSH(t->arena, t->stage->reads, (stage_read){source, t->input, NEW(t->arena, place, 0)});
}

static void trace_input(tracer *t, const node *n, int i, const place *loops) {
  node_input input = n->inputs.at[i];
  const node *source = input.source;
  place *at = NEW(t->arena, place, source->rank);
  for (int axis = 0; axis < source->rank; axis++) {
    at[axis] = evaluate(n, mlirAffineMapGetResult(input.map, axis), loops);
    if (n->source_count > 1 && i < n->source_count)
      note_breaks(t, at[axis], source->shape[axis]);
  }
  if (!is_new(t, source, at))
    return;
  if (source->stage || !node_is_computed(source)) {
    PUSH(t->arena, t->stage->reads, (stage_read){source, t->input, at});
    return;
  }
  place *inner = NEW(t->arena, place, source->loop_count);
  for (int axis = 0; axis < source->rank; axis++)
    inner[source->loop_of_axis[axis]] = at[axis];
  for (int k = 0; k < source->inputs.count; k++)
    trace_input(t, source, k, inner);
  read_needs(t, source);
}

static int aligned_loops(const stage *producer, const stage *reader, const place *at) {
  int i = 0;
  for (; i < producer->loops.count && i < reader->loops.count; i++) {
    int axis = node_axis_of_loop(producer->node, (int)producer->loops.at[i]);
    if (axis < 0 || !extent_equal(stage_extent(producer, i), stage_extent(reader, i)))
      break;
    place p = at[axis];
    if (!p.linear || p.step != 1 || p.offset || p.loops != LOOP(reader->loops.at[i]))
      break;
  }
  return i;
}

static void add_link(arena *a, stage_link link) {
  PUSH(a, link.producer->readers, link);
  PUSH(a, link.reader->producers, link);
}

static void link_read(arena *a, stage *reader, stage_read read) {
  const node *source = read.source;
  while (source->kind == NODE_RESHAPE || source->kind == NODE_OUTCOME)
    source = source->inputs.at[0].source;
  if (!source->stage)
    return;
  stage_link link = {source->stage, stage_within(reader, source->body)};
  if (read.at && source == read.source && link.reader == reader)
    link.aligned = aligned_loops(source->stage, reader, read.at);
  add_link(a, link);
}

// A tensor's other users run before the one that overwrites it.
static void link_heir(arena *a, const node *n) {
  const node *heir = node_heir(n);
  for (int i = 1; heir && i < n->users.count; i++)
    add_link(a, (stage_link){stage_within(n->users.at[i]->stage, n->body), heir->stage});
}

static void link_effects(arena *a, const graph_body *body) {
  stage *last = NULL;
  EACH (n, body->nodes) {
    if (n->effects && last)
      add_link(a, (stage_link){last, n->stage});
    last = n->effects ? n->stage : last;
  }
}

static void trace_stage(arena *a, stage *s) {
  const node *n = s->node;
  s->reads.count = s->all_breaks.count = s->producers.count = s->readers.count = 0;
  tracer t = {a, s};
  const place *loops = own_loops(a, n);
  for (; t.input < n->inputs.count; t.input++)
    if (node_is_control(n))
      PUSH(a, s->reads, (stage_read){n->inputs.at[t.input].source, t.input});
    else
      trace_input(&t, n, t.input, loops);
  read_needs(&t, n);
  EACH (read, s->reads)
    link_read(a, s, read);
}

void schedule_trace(graph *g) {
  EACH (n, g->nodes)
    if (n->stage)
      trace_stage(g->arena, n->stage);
  EACH (n, g->nodes) {
    link_heir(g->arena, n);
    if (n->kind == NODE_END)
      link_effects(g->arena, n->body);
  }
}
