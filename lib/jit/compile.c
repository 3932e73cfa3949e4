// ct_compile: a function goes through the pipeline, then LLVM, then the linker.
#include "autodiff/nans.h"
#include "dialect/context.h"
#include "jit/cache.h"
#include "jit/limit.h"
#include "jit/load.h"
#include "jit/pipeline.h"
#include "jit/repeats.h"
#include "runtime/callback.h"
#include "runtime/threads.h"
#include "schedule/processor.h"

#include <llvm-c/Core.h>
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

static bool complete_options(ct_context *context, const ct_options *given, ct_options *options) {
  ct_failure failure;
  *options = given ? *given : (ct_options){0};
  if (options->oracle && options->profile)
    return context_fail(context, CT_INVALID_ARGUMENT, "the oracle has no kernels to profile");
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
  if (!p)
    return context_fail(context, CT_INVALID_ARGUMENT, "%s", failure.message);
  options->target = p->name;
  options->omits_repeats &= !options->debug_nans;
  return true;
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

// One function on its way to object code.
typedef struct {
  const ct_function *function;
  const ct_options *options;
  bool finds_nans;
  const char *symbol; // its name in the code
  int threads;        // that compile it
  int *holders;       // of its results; null for an object file
  ir_op module;
  object_list objects;
} job;

static bool job_fail(const job *self, const ct_failure *failure) {
  return context_fail(self->function->module->context, CT_INVALID_PROGRAM, "@%s: %s",
                      self->function->signature.name, failure->message);
}

static bool omit_repeats(arena *a, void *data) {
  const job *self = data;
  drop_repeats(a, module_symbol(self->module, self->function->signature.name), self->holders);
  return true;
}

static bool compile_module(job *self) {
  ir_op module = self->module;
  const ct_options *options = self->options;
  pipeline_options stages = {.oracle = options->oracle,
                             .timed = options->profile,
                             .threads = options->threads,
                             .target = options->target,
                             .after_stage = options->dump ? dump_stage : NULL,
                             .data = &(dump_target){self->function->module->context, options}};
  if ((self->finds_nans && !pass_run(&ct_pass_check_nans, module, NULL)) ||
      !pipeline_differentiate(module, &stages) ||
      (options->omits_repeats &&
       !context_run(self->function->module->context, omit_repeats, self)) ||
      !pipeline_lower(module, &stages))
    return false;
  ir_set(module_symbol(module, self->function->signature.name), "sym_name",
         ir_text_attr(mlirOperationGetContext(module), self->symbol));

  cache_entry entry;
  bool caches =
      options->cache && !options->dump && !options->profile && cache_find(module, options, &entry);
  if (caches && cache_read(&entry, &self->objects))
    return true;
  if (!pipeline_emit(module, &stages))
    return false;
  ct_failure failure;
  if (!codegen_objects(module, options, self->threads, &self->objects, &failure))
    return job_fail(self, &failure);
  if (caches)
    cache_write(&entry, &self->objects);
  return true;
}

static bool compile(job *self) {
  self->module = function_extract(self->function);
  if (IR_NULL(self->module))
    return false;
  bool compiled = check_host_calls(ir_body(self->module), self->options) && compile_module(self);
  mlirOperationDestroy(self->module);
  return compiled;
}

static ct_kernel *compile_kernel(const ct_function *function, const ct_options *options,
                                 bool finds_nans) {
  // With one name for all, equal functions share an entry of the cache. A dump is for reading.
  job self = {function, options, finds_nans, options->dump ? function->signature.name : "kernel",
              options->dump ? 1 : options->threads};
  const ct_signature *signature = &function->signature;
  self.holders = calloc((size_t)signature->result_count + 1, sizeof(int));
  if (!self.holders) {
    context_fail(function->module->context, CT_OUT_OF_MEMORY, "out of memory");
    return NULL;
  }
  for (int i = 0; i < signature->result_count; i++)
    self.holders[i] = signature->argument_count + i;
  ct_kernel *kernel = NULL;
  ct_failure failure;
  if (compile(&self)) {
    kernel = kernel_load(&self.objects, self.symbol, signature, self.holders, options, &failure);
    objects_free(&self.objects);
    if (!kernel)
      job_fail(&self, &failure);
  }
  free(self.holders);
  return kernel;
}

static bool check_runs_here(ct_context *context, const char *target) {
  ct_failure failure;
  return processor_runs_here(processor_named(target, NULL), &failure) ||
         context_fail(context, CT_INVALID_ARGUMENT, "%s", failure.message);
}

ct_kernel *ct_compile(ct_function *function, const ct_options *options) {
  ct_options complete;
  if (!function || !complete_options(function->module->context, options, &complete) ||
      !check_runs_here(function->module->context, complete.target))
    return NULL;
  if (complete.memory_limit)
    return compile_within_limit(function, *options);
  ct_kernel *kernel = compile_kernel(function, &complete, false);
  if (!kernel || !complete.debug_nans)
    return kernel;
  complete.dump = NULL;
  kernel->nan_finder = compile_kernel(function, &complete, true);
  if (kernel->nan_finder)
    return kernel;
  ct_kernel_destroy(kernel);
  return NULL;
}

bool ct_compile_object(ct_function *function, const ct_options *options, DLTensor *object) {
  ct_options complete;
  ct_context *context = function ? function->module->context : NULL;
  if (!function || !complete_options(context, options, &complete))
    return false;
  if (complete.debug_nans)
    return context_fail(context, CT_INVALID_ARGUMENT, "an object file cannot debug NaNs");
  if (complete.memory_limit)
    return context_fail(context, CT_INVALID_ARGUMENT,
                        "an object file takes no memory limit; give its loops their snapshots");
  complete.cache = complete.omits_repeats = false;
  job self = {function, &complete, false, function->signature.name, .threads = 1};
  if (!compile(&self))
    return false;
  ct_failure failure;
  int64_t size = (int64_t)LLVMGetBufferSize(self.objects.at[0]);
  DLTensor bytes = ct_tensor((void *)LLVMGetBufferStart(self.objects.at[0]), CT_U8, 1, &size);
  ct_status status = ct_tensor_clone(object, &bytes, &failure);
  objects_free(&self.objects);
  return status == CT_OK || context_fail(context, status, "%s", failure.message);
}
