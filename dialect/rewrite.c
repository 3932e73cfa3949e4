// Takes each function of a module through a graph.
#include "dialect/read.h"
#include "dialect/write.h"

#include <string.h>

typedef struct {
  ct_builder *index; // finds functions by name, for all the graphs
  function_list wanted;
  map queued;
} worklist;

static void want(worklist *work, ir_op function) {
  arena *a = work->index->arena;
  if (IR_NULL(function) || map_get(&work->queued, function.ptr))
    return;
  map_put(a, &work->queued, function.ptr, function.ptr);
  PUSH(a, work->wanted, function);
}

static void want_callees(worklist *work, ir_block block) {
  IR_EACH_OP (op, block)
    if (ir_has(op, "callee") && mlirAttributeIsASymbolRef(ir_get(op, "callee")))
      want(work, find_function(work->index, ir_get_text(op, "callee")));
    else if (!IR_NULL(ir_body(op)))
      want_callees(work, ir_body(op));
}

static void copy_attributes(ir_op from, ir_op to, graph_mode mode) {
  for (int i = 0; i < mlirOperationGetNumAttributes(from); i++) {
    MlirNamedAttribute attr = mlirOperationGetAttribute(from, i);
    const char *name = mlirIdentifierStr(attr.name).data;
    if (!ir_has(to, name) && !(mode.drops_rules && strncmp(name, "ct.", 3) == 0 &&
                               mlirAttributeIsASymbolRef(attr.attribute)))
      ir_set(to, name, attr.attribute);
  }
}

typedef struct {
  worklist work;
  graph_mode mode;
  function_writer *write;
  ir_op old, fresh;
} rewriting;

// A graph has an arena of its own, so a module needs no more memory than its largest function.
static bool rewrite(arena *a, void *data) {
  rewriting *r = data;
  const ct_builder *index = r->work.index;
  ct_builder *b = graph_create(a, index->module, mlirOperationGetLocation(r->old), r->mode);
  b->functions = index->functions;
  b->mode.snapshots = ir_get_int(r->old, SNAPSHOTS_MARK, 0);
  if (b->mode.snapshots < 0 || b->mode.snapshots > INT32_MAX)
    return ir_error(r->old, SNAPSHOTS_MARK " must be between 0 and 2^31");
  ct_values results = read_inlined(b, r->old, read_arguments(b, r->old));
  if (b->failed)
    return false;
  r->fresh = r->write(b, ir_after(a, r->old), ir_get_text(r->old, "sym_name"), results);
  return !IR_NULL(r->fresh);
}

bool rewrite_functions(arena *a, ir_op module, graph_mode mode, function_writer *write) {
  rewriting r = {.work.index = graph_create(a, module, mlirOperationGetLocation(module), mode),
                 .mode = mode,
                 .write = write};
  map fresh = {0};
  IR_EACH_OP (op, ir_body(module)) {
    if (!ir_is(op, "func.func"))
      return ir_error(op, "a ct module holds only func.func");
    const char *visibility = ir_get_text(op, "sym_visibility");
    if (!visibility || strcmp(visibility, "private") != 0)
      want(&r.work, op);
  }
  index_functions(r.work.index);
  EACH (function, r.work.wanted) {
    r.old = function;
    arena_outcome outcome = arena_scope(rewrite, &r);
    if (outcome != ARENA_DONE)
      return outcome == ARENA_OUT_OF_MEMORY && ir_error(function, "out of memory");
    map_put(a, &fresh, r.fresh.ptr, r.fresh.ptr);
    copy_attributes(function, r.fresh, mode);
    for (const char *const *rule = rule_names; *rule; rule++)
      if (ir_get_text(r.fresh, *rule))
        want(&r.work, find_function(r.work.index, ir_get_text(r.fresh, *rule)));
    want_callees(&r.work, ir_body(r.fresh));
  }
  IR_EACH_OP (function, ir_body(module))
    if (!map_get(&fresh, function.ptr))
      mlirOperationDestroy(function);
  return true;
}
