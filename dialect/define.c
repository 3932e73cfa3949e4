// A host's side of the builder: defining a function, its arguments, calls and ops by name.
#include "dialect/context.h"
#include "dialect/read.h"
#include "dialect/read_attributes.h"
#include "dialect/table.h"
#include "dialect/write.h"

typedef struct {
  ct_builder *b;
  ct_module *module;
  const char *name;
  const ct_type *type;
  ct_function *function;
  ct_attributes attributes;
  ct_values values, results;
  ir_block draft;
} request;

static bool start(arena *a, void *data) {
  request *r = data;
  MlirLocation unknown = mlirLocationUnknownGet(r->module->context->mlir);
  r->b = graph_create(a, r->module->op, unknown, (graph_mode){0});
  r->b->name = text_format(a, "%s", r->name);
  r->b->host = r->module;
  r->b->in_job = false;
  return true;
}

ct_builder *ct_define(ct_module *module, const char *name) {
  if (!module)
    return NULL;
  if (!name || !*name) {
    context_fail(module->context, CT_INVALID_ARGUMENT, "ct_define: a function needs a name");
    return NULL;
  }
  bridge_update_dialect(module->context->mlir, &ct_dialect);
  request r = {.module = module, .name = name};
  arena *a = arena_create();
  if (a && arena_run(a, start, &r) == ARENA_DONE)
    return r.b;
  if (a)
    arena_destroy(a);
  context_fail(module->context, CT_OUT_OF_MEMORY, "out of memory");
  return NULL;
}

static bool add_argument(arena *a, void *data) {
  (void)a;
  request *r = data;
  if (r->b->body->parent)
    return ct_fail(r->b, "ct_argument: cannot add an argument from the step of a loop");
  return check_host_type(r->b, r->type) && graph_argument(r->b, r->type);
}

ct_value ct_argument(ct_builder *builder, ct_type type) {
  if (!graph_run(builder, add_argument, &(request){.b = builder, .type = &type}))
    return NULL;
  return builder->arguments.at[builder->arguments.count - 1];
}

static bool finish(arena *a, void *data) {
  request *r = data;
  ct_builder *b = r->b;
  if (!graph_check_values(b, r->values, "ct_return: result"))
    return false;
  if (!IR_NULL(module_symbol(b->module, b->name)))
    return context_fail(b->host->context, CT_INVALID_ARGUMENT, "the module already has @%s",
                        b->name);
  // It joins the module only once it is whole.
  ir_op op = write_function(b, ir_at_end(a, r->draft), b->name, r->values);
  r->function = module_function(b->host, op);
  if (r->function) {
    mlirOperationRemoveFromParent(op);
    mlirBlockAppendOwnedOperation(ir_body(b->module), op);
  }
  return true;
}

ct_function *ct_return(ct_builder *builder, ct_values results) {
  if (!builder)
    return NULL;
  MlirModule scratch = mlirModuleCreateEmpty(builder->location);
  request r = {.b = builder, .values = results, .draft = mlirModuleGetBody(scratch)};
  graph_run(builder, finish, &r);
  mlirModuleDestroy(scratch);
  arena_destroy(builder->arena);
  return r.function;
}

void ct_locate(ct_builder *builder, const char *file, int line) {
  if (builder)
    builder->location =
        file ? mlirLocationFileLineColGet(builder->context, ir_string(file), (unsigned)line, 1)
             : mlirLocationUnknownGet(builder->context);
}

ct_builder *ct_builder_of(ct_value x) {
  return x ? x->builder : NULL;
}

static bool invoke(arena *a, void *data) {
  (void)a;
  request *r = data;
  ct_builder *b = r->b;
  if (r->function->module != b->host)
    return ct_fail(b, "ct_invoke: @%s is in another module", r->function->signature.name);
  if (!graph_check_values(b, r->values, "ct_invoke: argument"))
    return false;
  // The callee declares its dtypes, so a weak argument takes its own.
  const ct_signature *signature = &r->function->signature;
  ct_value *arguments = ct_new_values(b, r->values.count);
  for (int i = 0; i < r->values.count; i++) {
    ct_value x = r->values.items[i];
    bool adapts = x->weak && i < signature->argument_count;
    arguments[i] = adapts ? graph_adapt(x, signature->arguments[i].dtype) : x;
  }
  b->functions = (map){0}; // the module may have grown
  r->results = read_call(b, r->function->op, (ct_values){r->values.count, arguments});
  return true;
}

ct_values ct_invoke(ct_builder *builder, ct_function *callee, ct_values arguments) {
  request r = {.b = builder, .function = callee, .values = arguments};
  return callee && graph_run(builder, invoke, &r) ? r.results : CT_NONE;
}

static bool build(arena *a, void *data) {
  (void)a;
  request *r = data;
  ct_setting attributes[CT_MAX_ATTRIBUTES] = {0};
  ct_node draft = {
      .op = op_named(r->name), .builder = r->b, .operands = r->values, .attributes = attributes};
  if (!draft.op)
    return ct_fail(r->b, "ct_build: there is no op '%s'", r->name);
  if (draft.op->has_body)
    return ct_fail(r->b, "ct_build: ct.%s has a body; call ct_%s", r->name, r->name);
  r->b->blamed = draft.op;
  if (read_host_attributes(&draft, r->attributes, r->type))
    r->results = ct_apply(&draft);
  r->b->blamed = NULL;
  return true;
}

ct_value ct_build(ct_builder *builder, const char *name, ct_values operands,
                  ct_attributes attributes, const ct_type *type) {
  request r = {.b = builder,
               .name = name ? name : "",
               .values = operands,
               .attributes = attributes,
               .type = type};
  return graph_run(builder, build, &r) ? ct_at(r.results, 0) : NULL;
}
