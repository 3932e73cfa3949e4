#include "cpu/lap.h"

#include "runtime/abi.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  cpu_function *f;
  int group;
  map seen; // nodes that are computed
  LIST(ir_line) lines;
  ir_value flops, float_bytes;
  map accesses; // from each tensor in memory to how many elements are taken of it
  LIST(const node *) tensors;
} survey;

static ir_value points_of(cpu_function *f, const node *n) {
  ir_value points = ir_i64(f->b, 1);
  for (int d = 0; d < n->loop_count; d++)
    points = cpu_size_product(f, points, cpu_extent(f, n->domain[d]));
  return points;
}

static bool is_flop(ir_op op) {
  static const char *const names[] = {"arith.addf", "arith.subf",     "arith.mulf",    "arith.divf",
                                      "arith.remf", "arith.maximumf", "arith.minimumf"};
  bool named = strncmp(ir_name(op), "math.", 5) == 0;
  for (int i = 0; i < COUNT_OF(names); i++)
    named |= ir_is(op, names[i]);
  return named && ir_is_float(ir_type_of(ir_result(op, 0)));
}

static void add_flop(survey *s, ir_value points, ir_type type) {
  ir_builder *b = s->f->b;
  s->flops = ir_add(b, s->flops, points);
  s->float_bytes = ir_add(b, s->float_bytes, ir_mul(b, points, ir_i64(b, ir_bytes(type))));
}

static void add_line(survey *s, ir_op op) {
  arena *a = s->f->b->arena;
  ir_line line = ir_location_line(a, mlirOperationGetLocation(op));
  if (line.file)
    PUSH(a, s->lines, line);
}

static void add_access(survey *s, const node *n, ir_value points) {
  ir_builder *b = s->f->b;
  ir_value before = {map_get(&s->accesses, n)};
  if (IR_NULL(before))
    PUSH(b->arena, s->tensors, n);
  map_put(b->arena, &s->accesses, n, (IR_NULL(before) ? points : ir_add(b, before, points)).ptr);
}

// A node that is recomputed counts once, and for no more points than the stage that reads it has.
static void add_node(survey *s, const node *n, ir_value most) {
  if (map_get(&s->seen, n))
    return;
  map_put(s->f->b->arena, &s->seen, n, n);
  ir_value points = ir_min(s->f->b, points_of(s->f, n), most);
  add_line(s, n->op);
  if (n->kind == NODE_GENERIC) {
    IR_EACH_OP (op, ir_body(n->op))
      if (is_flop(op))
        add_flop(s, points, ir_type_of(ir_result(op, 0)));
  } else if (n->combine && ir_is_float(n->element)) {
    add_flop(s, points, n->element);
  }
  EACH (input, n->inputs) {
    const node *source = input.source;
    if (node_overwrites(n, input_at) || (source->kind == NODE_SPLAT && !source->stage))
      continue;
    if (!source->stage && node_is_computed(source))
      add_node(s, source, points);
    else if (!source->stage || source->stage->group != s->group)
      add_access(s, source, points);
  }
}

static ir_value bytes_accessed(const survey *s) {
  ir_builder *b = s->f->b;
  ir_value total = ir_i64(b, 0);
  EACH (n, s->tensors) {
    ir_value taken = cpu_size_product(s->f, (ir_value){map_get(&s->accesses, n)},
                                      ir_i64(b, ir_bytes(n->element)));
    total = ir_add(b, total, ir_min(b, taken, cpu_size_of(s->f, n)));
  }
  return total;
}

static int compare_lines(const void *x, const void *y) {
  const ir_line *p = x, *q = y;
  int order = strcmp(p->file, q->file);
  return order ? order : p->number - q->number;
}

// "model.py:12-14,20 layers.py:7"
static const char *lines_text(arena *a, ir_line *lines, int count) {
  const char *text = "";
  if (count)
    qsort(lines, (size_t)count, sizeof *lines, compare_lines);
  for (int first = 0, last; first < count; first = last + 1) {
    const char *file = lines[first].file, *slash = strrchr(file, '/');
    for (last = first; last + 1 < count && strcmp(lines[last + 1].file, file) == 0 &&
                       lines[last + 1].number <= lines[last].number + 1;)
      last++;
    if (first && strcmp(lines[first - 1].file, file) == 0)
      text = text_format(a, "%s,%d", text, lines[first].number);
    else
      text = text_format(a, "%s%s%s:%d", text, first ? " " : "", slash ? slash + 1 : file,
                         lines[first].number);
    if (lines[last].number > lines[first].number)
      text = text_format(a, "%s-%d", text, lines[last].number);
  }
  return text;
}

static const char *kind_of(const node *n) {
  contraction roles;
  if (node_is_contraction(n, &roles))
    return "contraction";
  switch (n->kind) {
  case NODE_GENERIC:
    return n->reduced ? "reduction" : "pointwise";
  case NODE_SCATTER:
    return "scatter";
  case NODE_CUMULATIVE:
    return "cumulative";
  case NODE_SORT:
    return "sort";
  default:
    return "copy";
  }
}

static const char *name_of(arena *a, group g, const target *t) {
  const stage *costliest = g.stages.at[0];
  if (costliest->node->kind == NODE_CALL)
    return "host call";
  EACH (s, g.stages)
    costliest = stage_total_cost(s, t) > stage_total_cost(costliest, t) ? s : costliest;
  const node *n = costliest->node;
  const char *name = kind_of(n);
  for (int d = 0; d < n->loop_count; d++) {
    int64_t size = n->domain[d].size;
    name = text_format(a, "%s%c%s", name, d ? 'x' : ' ',
                       size == IR_DYNAMIC ? "?" : text_format(a, "%lld", (long long)size));
  }
  return g.stages.count > 1 ? text_format(a, "%s +%d", name, g.stages.count - 1) : name;
}

void cpu_emit_lap(cpu_function *f, group g) {
  ir_builder *b = f->b;
  const node *first = g.stages.at[0]->node;
  if (first->inner)
    return;
  survey s = {f, g.stages.at[0]->group, .flops = ir_i64(b, 0), .float_bytes = ir_i64(b, 0)};
  add_line(&s, first->op);
  EACH (member, g.stages) {
    if (node_is_control(member->node))
      continue;
    ir_value points = points_of(f, member->node);
    add_node(&s, member->node, points);
    if (stage_scope(member) == WHOLE)
      add_access(&s, member->node, points);
  }
  ir_value name = ir_global_text(b, cpu_symbol(f, "name"), name_of(b->arena, g, f->target));
  ir_value lines =
      ir_global_text(b, cpu_symbol(f, "lines"), lines_text(b->arena, s.lines.at, s.lines.count));
  ir_value lap = ir_stack_of(
      b, IR_VALUES(ir_i64(b, g.id), name, lines, s.flops, s.float_bytes, bytes_accessed(&s)));
  ir_call(b, cpu_frame_field(f, FRAME_LAP), IR_VALUES(f->frame, lap));
}
