// ct_compile: a function goes through the pipeline, then LLVM, then the linker.
#include "dialect/context.h"
#include "jit/codegen.h"
#include "jit/load.h"
#include "jit/pipeline.h"
#include "runtime/threads.h"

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
  if (options->threads < 0 || options->threads > MAX_THREADS)
    return context_fail(context, CT_INVALID_ARGUMENT, "the thread count is %d, not from 0 to %d",
                        options->threads, MAX_THREADS);
  if (!options->threads)
    options->threads = threads_default_count();
  if (!options->threads)
    return context_fail(context, CT_INVALID_ARGUMENT,
                        "COTAN_NUM_THREADS is not a positive whole number");
  if (options->features && !codegen_check_features(options->features, &failure))
    return context_fail(context, CT_INVALID_ARGUMENT, "%s", failure.message);
  return true;
}

static ct_kernel *compile_module(const ct_function *function, ir_op module,
                                 const ct_options *options) {
  ct_context *context = function->module->context;
  pipeline_options stages = {.oracle = options->oracle,
                             .threads = options->threads,
                             .features = options->features,
                             .after_stage = options->dump ? dump_stage : NULL,
                             .data = &(dump_target){context, options}};
  if (!pipeline_compile(module, &stages))
    return NULL;
  ct_failure failure;
  LLVMMemoryBufferRef object = codegen_object(module, options, &failure);
  ct_kernel *kernel =
      object ? kernel_load(object, &function->signature, options->threads, &failure) : NULL;
  if (!kernel)
    context_fail(context, CT_INVALID_PROGRAM, "@%s: %s", function->signature.name, failure.message);
  return kernel;
}

ct_kernel *ct_compile(ct_function *function, const ct_options *options) {
  ct_options complete = options ? *options : (ct_options){0};
  if (!function || !complete_options(function->module->context, &complete))
    return NULL;
  ir_op module = function_extract(function);
  if (IR_NULL(module))
    return NULL;
  ct_kernel *kernel = compile_module(function, module, &complete);
  mlirOperationDestroy(module);
  return kernel;
}
