// The functions of a module, as a host holds them.
#include "dialect/context.h"
#include "dialect/read.h"
#include "dialect/types.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  ct_module *module;
  ir_op op;
  ct_function *function;
} request;

static ct_builder *reader_for(arena *a, const request *r) {
  return graph_create(a, r->module->op, mlirOperationGetLocation(r->op), (graph_mode){0});
}

// Reads the function, so that its results have their refined types and its errors come early.
static bool describe(arena *a, void *data) {
  request *r = data;
  ct_builder *b = reader_for(a, r);
  ct_values arguments = read_arguments(b, r->op), results = read_inlined(b, r->op, arguments);
  if (b->failed)
    return false;
  int count = arguments.count + results.count;
  r->function = malloc(sizeof(ct_function) + ((size_t)count * sizeof(ct_type)));
  if (!r->function)
    return context_fail(r->module->context, CT_OUT_OF_MEMORY, "out of memory");
  ct_type *types = (ct_type *)(r->function + 1);
  for (int i = 0; i < arguments.count; i++)
    types[i] = type_from_ir(ir_type_of(ir_argument(ir_body(r->op), i)));
  for (int i = 0; i < results.count; i++)
    types[arguments.count + i] = ct_type_of(results.items[i]);
  *r->function = (ct_function){.module = r->module,
                               .op = r->op,
                               .next = r->module->functions,
                               .signature = {ir_get_text(r->op, "sym_name"), arguments.count,
                                             results.count, types, types + arguments.count}};
  r->module->functions = r->function;
  return true;
}

ct_function *module_function(ct_module *module, ir_op op) {
  for (ct_function *function = module->functions; function; function = function->next)
    if (IR_SAME(function->op, op))
      return function;
  request r = {.module = module, .op = op};
  return context_run(module->context, describe, &r) ? r.function : NULL;
}

ir_op module_symbol(ir_op module, const char *name) {
  IR_EACH_OP (op, ir_body(module)) {
    const char *symbol = ir_get_text(op, "sym_name");
    if (symbol && strcmp(symbol, name) == 0)
      return op;
  }
  return (ir_op){0};
}

typedef struct {
  const ct_module *module;
  const char *name;
} search;

static bool report_missing(arena *a, void *data) {
  enum { MOST_LISTED = 20 };
  const search *s = data;
  const char *names = "";
  int count = 0;
  IR_EACH_OP (op, ir_body(s->module->op))
    if (ir_is(op, "func.func") && count++ < MOST_LISTED)
      names = text_format(a, "%s%s@%s", names, *names ? ", " : "", ir_get_text(op, "sym_name"));
  return context_fail(s->module->context, CT_INVALID_ARGUMENT,
                      "the module has no function @%s; it has %s%s", s->name,
                      count ? names : "none", count > MOST_LISTED ? " and more" : "");
}

ct_function *ct_lookup(ct_module *module, const char *name) {
  if (!module)
    return NULL;
  search s = {module, name ? name : ""};
  ir_op op = module_symbol(module->op, s.name);
  if (ir_is(op, "func.func"))
    return module_function(module, op);
  context_run(module->context, report_missing, &s);
  return NULL;
}

const ct_signature *ct_function_signature(const ct_function *function) {
  return function ? &function->signature : NULL;
}

static bool extract(arena *a, void *data) {
  request *r = data;
  ct_builder *b = reader_for(a, r);
  function_list reached = find_reachable(b, r->op);
  if (b->failed)
    return false;
  MlirModule module = mlirModuleCreateEmpty(b->location);
  EACH (function, reached) {
    ir_op copy = mlirOperationClone(function);
    if (IR_SAME(function, r->op))
      mlirOperationRemoveAttributeByName(copy, ir_string("sym_visibility"));
    else
      ir_set(copy, "sym_visibility", ir_text_attr(b->context, "private"));
    mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), copy);
  }
  r->op = mlirModuleGetOperation(module);
  return true;
}

ir_op function_extract(const ct_function *function) {
  request r = {.module = function->module, .op = function->op};
  return context_run(r.module->context, extract, &r) ? r.op : (ir_op){0};
}
