// Which functions a function refers to, and how large it is with them inlined.
#include "dialect/context.h"
#include "dialect/read.h"

#include <string.h>

const char *const rule_names[] = {RULE_JVP, RULE_FORWARD, RULE_BACKWARD, NULL};

void index_functions(ct_builder *b) {
  IR_EACH_OP (op, ir_body(b->module)) {
    const char *name = ir_is(op, "func.func") ? ir_get_text(op, "sym_name") : NULL;
    if (name)
      map_put_bytes(b->arena, &b->functions, name, strlen(name), op.ptr);
  }
}

// A verifier may meet a function that has not been verified itself.
static bool has_signature(ir_op function) {
  return ir_has(function, "function_type") &&
         mlirTypeIsAFunction(mlirTypeAttrGetValue(ir_get(function, "function_type")));
}

ir_op find_function(ct_builder *b, const char *name) {
  if (!b->functions.count && !IR_NULL(b->module))
    index_functions(b);
  ir_op function = {map_get_bytes(&b->functions, name, strlen(name))};
  if (IR_NULL(function) && !IR_NULL(b->module)) // a pass may have added it since
    function = module_symbol(b->module, name);
  if (!has_signature(function))
    ct_fail(b, "the module has no function @%s", name);
  else if (IR_NULL(ir_body(function)))
    ct_fail(b, "@%s has no body", name);
  return b->failed ? (ir_op){0} : function;
}

typedef struct {
  int64_t ops;
  int depth;
  bool open; // still being measured
} measure;

typedef struct {
  ct_builder *b;
  map measures;
  function_list reached;
} survey;

static measure measure_function(survey *s, ir_op function, int depth);

static measure measure_block(survey *s, ir_block block, int depth) {
  ct_builder *b = s->b;
  measure total = {0};
  IR_EACH_OP (op, block) {
    b->location = mlirOperationGetLocation(op);
    const char *callee = ir_get_text(op, "callee");
    measure inner = {0};
    if (depth <= GRAPH_MAX_DEPTH && callee)
      inner = measure_function(s, find_function(b, callee), depth + 1);
    else if (depth <= GRAPH_MAX_DEPTH && !IR_NULL(ir_body(op)))
      inner = measure_block(s, ir_body(op), depth + 1);
    total.ops += b->mode.call ? 1 : inner.ops + 1; // such a mode inlines each function once at most
    total.depth = inner.depth < total.depth ? total.depth : inner.depth + 1;
    if (depth + inner.depth > GRAPH_MAX_DEPTH)
      ct_fail(b, "calls and loops nest more than %d deep", GRAPH_MAX_DEPTH);
    if (total.ops > GRAPH_MAX_OPS)
      ct_fail(b, "with its calls inlined, the function has more than %d ops", GRAPH_MAX_OPS);
    if (b->failed)
      break;
  }
  return total;
}

static measure measure_function(survey *s, ir_op function, int depth) {
  if (IR_NULL(function))
    return (measure){0};
  measure *known = map_get(&s->measures, function.ptr);
  if (!known) {
    known = NEW(s->b->arena, measure, 1);
    known->open = true;
    map_put(s->b->arena, &s->measures, function.ptr, known);
    PUSH(s->b->arena, s->reached, function);
    *known = measure_block(s, ir_body(function), depth);
  }
  if (known->open)
    ct_fail(s->b, "@%s calls itself, which cannot be compiled; use ct.scan",
            ir_get_text(function, "sym_name"));
  return *known;
}

function_list find_reachable(ct_builder *b, ir_op function) {
  survey s = {.b = b};
  MlirLocation location = b->location;
  if (IR_NULL(ir_body(function)))
    ct_fail(b, "@%s has no body", ir_get_text(function, "sym_name"));
  else
    measure_function(&s, function, 0);
  // A rule may call its own function: only a derivative reads it.
  EACH (reached, s.reached)
    for (const char *const *rule = rule_names; *rule && !b->failed; rule++) {
      b->location = mlirOperationGetLocation(reached);
      if (ir_get_text(reached, *rule))
        measure_function(&s, find_function(b, ir_get_text(reached, *rule)), 0);
    }
  b->location = location;
  return s.reached;
}
