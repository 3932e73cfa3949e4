// ct_compile: a function goes through the pipeline, then LLVM, then the linker.
#include "autodiff/nans.h"
#include "dialect/context.h"
#include "jit/codegen.h"
#include "jit/load.h"
#include "jit/pipeline.h"
#include "runtime/callback.h"
#include "runtime/threads.h"
#include "schedule/processor.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  ct_context *context;
  const ct_options *options;
} dump_target;

static void write_part(MlirStringRef part, void *stream) {
  (void)fwrite(part.data, 1, part.length, stream);
}

static bool dump_stage(void *data, const char *stage, ir_op module) {
  const dump_target *target = data;
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (stream)
    mlirOperationPrint(module, write_part, stream);
  bool printed = stream && fclose(stream) == 0;
  char name[128];
  (void)snprintf(name, sizeof name, "%s.mlir", stage);
  if (printed)
    target->options->dump(target->options->dump_data, name, text);
  free(text);
  return printed || context_fail(target->context, CT_OUT_OF_MEMORY, "out of memory");
}

static bool complete_options(ct_context *context, ct_options *options) {
  ct_failure failure;
  if (options->host_function_count < 0)
    return context_fail(context, CT_INVALID_ARGUMENT, "the count of host functions is negative");
  if (options->threads < 0 || options->threads > MAX_THREADS)
    return context_fail(context, CT_INVALID_ARGUMENT, "the thread count is %d, not from 0 to %d",
                        options->threads, MAX_THREADS);
  if (!options->threads)
    options->threads = threads_default_count();
  if (!options->threads)
    return context_fail(context, CT_INVALID_ARGUMENT,
                        "COTAN_NUM_THREADS is not a positive whole number");
  for (int i = 0; i < options->host_function_count; i++)
    if (!options->host_functions ||
        !options->host_functions[i].code == !options->host_functions[i].call)
      return context_fail(context, CT_INVALID_ARGUMENT,
                          "host function %d needs either `code` or `call`", i);
  const processor *p = processor_named(options->target, &failure);
  if (!p || !processor_runs_here(p, &failure))
    return context_fail(context, CT_INVALID_ARGUMENT, "%s", failure.message);
  options->target = p->name;
  return true;
}

static ct_kernel *compile_module(const ct_function *function, ir_op module,
                                 const ct_options *options) {
  ct_context *context = function->module->context;
  pipeline_options stages = {.oracle = options->oracle,
                             .threads = options->threads,
                             .target = options->target,
                             .after_stage = options->dump ? dump_stage : NULL,
                             .data = &(dump_target){context, options}};
  if (!pipeline_compile(module, &stages))
    return NULL;
  ct_failure failure;
  LLVMMemoryBufferRef object = codegen_object(module, options, &failure);
  ct_kernel *kernel = object ? kernel_load(object, &function->signature, options, &failure) : NULL;
  if (!kernel)
    context_fail(context, CT_INVALID_PROGRAM, "@%s: %s", function->signature.name, failure.message);
  return kernel;
}

static bool check_host_calls(ir_block block, const ct_options *options) {
  IR_EACH_OP (op, block) {
    const char *name =
        ir_is(op, "ct.print") || ir_is(op, "ct.host_call") ? ir_get_text(op, "name") : NULL;
    name = !name && ir_is(op, "ct.print") ? "print" : name;
    if (name && !callback_find(options->host_functions, options->host_function_count, name))
      return ir_error(op, "the host supplies no function '%s'", name);
    for (int i = 0; i < mlirOperationGetNumRegions(op); i++)
      if (!check_host_calls(mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)), options))
        return false;
  }
  return true;
}

static ct_kernel *compile(const ct_function *function, const ct_options *options, bool finds_nans) {
  ir_op module = function_extract(function);
  if (IR_NULL(module))
    return NULL;
  bool ready = check_host_calls(ir_body(module), options) &&
               (!finds_nans || pass_run(&ct_pass_check_nans, module, NULL));
  ct_kernel *kernel = ready ? compile_module(function, module, options) : NULL;
  mlirOperationDestroy(module);
  return kernel;
}

ct_kernel *ct_compile(ct_function *function, const ct_options *options) {
  ct_options complete = options ? *options : (ct_options){0};
  if (!function || !complete_options(function->module->context, &complete))
    return NULL;
  ct_kernel *kernel = compile(function, &complete, false);
  if (!kernel || !complete.debug_nans)
    return kernel;
  complete.dump = NULL;
  kernel->nan_finder = compile(function, &complete, true);
  if (kernel->nan_finder)
    return kernel;
  ct_kernel_destroy(kernel);
  return NULL;
}
