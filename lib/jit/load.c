#include "jit/load.h"

#include "runtime/failure.h"
#include "runtime/kernel.h"

#include <ffi.h>
#include <gnu/lib-names.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  ct_kernel kernel;
  char *name;
  int *holders; // They follow the types.
  ct_host_function *host_functions;
  LLVMOrcLLJITRef linker;
  ct_failure link_error;
  // The kernel as a C function, if its shapes are static.
  ffi_cif prototype;
  ffi_type **parameters;
  ffi_closure *closure;
  void *code;
  ct_type types[]; // The arguments', then the results'.
} loaded_kernel;

static void ignore_lap(call_frame *frame, const frame_lap *lap) {
  (void)frame, (void)lap;
}

static loaded_kernel *describe(const ct_signature *signature, const int *holders,
                               const ct_options *options) {
  int inputs = signature->argument_count;
  size_t count = (size_t)inputs + (size_t)signature->result_count;
  loaded_kernel *self = calloc(1, sizeof *self + (count * (sizeof(ct_type) + sizeof(int))));
  char *name = strdup(signature->name);
  if (!self || !name) {
    free(self);
    free(name);
    return NULL;
  }
  self->name = name;
  self->holders = (int *)(self->types + count);
  ct_kernel *kernel = &self->kernel;
  *kernel = (ct_kernel){
      .signature = {name, inputs, 0, self->types, self->types + inputs},
      .threads = options->threads,
      .target = options->target,
      .lap = options->profile ? ignore_lap : NULL,
  };
  for (int i = 0; i < inputs; i++) {
    self->types[i] = signature->arguments[i];
    kernel->input_extent_count += self->types[i].rank;
  }
  for (int i = 0; i < signature->result_count; i++) {
    self->holders[i] = holders[i];
    if (holders[i] == inputs + kernel->signature.result_count) {
      self->types[holders[i]] = signature->results[i];
      kernel->output_extent_count += signature->results[i].rank;
      kernel->signature.result_count++;
    }
  }
  return self;
}

static bool copy_host_functions(loaded_kernel *self, const ct_options *options) {
  self->host_functions = calloc((size_t)options->host_function_count + 1, sizeof(ct_host_function));
  self->kernel.host_functions = self->host_functions;
  bool ok = self->host_functions;
  for (int i = 0; ok && i < options->host_function_count; i++) {
    ct_host_function *copy = &self->host_functions[self->kernel.host_function_count++];
    *copy = options->host_functions[i];
    ok = !copy->name || (copy->name = strdup(copy->name));
  }
  return ok;
}

// ORC's own reporter prints.
static void record_link_error(void *failure, LLVMErrorRef error) {
  llvm_succeeded(error, failure);
}

// The oracle calls libm, which a host that loads Cotan with dlopen may not expose.
static bool start_linker(loaded_kernel *self) {
  ct_failure *failure = &self->link_error;
  LLVMOrcDefinitionGeneratorRef libm = NULL;
  llvm_prepare();
  if (!llvm_succeeded(LLVMOrcCreateLLJIT(&self->linker, NULL), failure) ||
      !llvm_succeeded(
          LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(&libm, LIBM_SO, 0, NULL, NULL),
          failure))
    return false;
  LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(self->linker), libm);
  LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(self->linker),
                                          record_link_error, failure);
  return true;
}

static ct_code find_symbol(loaded_kernel *self, const char *symbol, const char *suffix) {
  char *name = NULL;
  if (asprintf(&name, "%s.%s", symbol, suffix) < 0)
    return FAIL(&self->link_error, NULL, "out of memory");
  LLVMOrcExecutorAddress address = 0;
  llvm_succeeded(LLVMOrcLLJITLookup(self->linker, &address, name), &self->link_error);
  free(name);
  return (ct_code)address; // NOLINT(performance-no-int-to-ptr): ORC's addresses are integers
}

static bool link_objects(loaded_kernel *self, object_list *objects, const char *symbol) {
  if (!start_linker(self))
    return false;
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(self->linker);
  while (objects->count)
    if (!llvm_succeeded(
            LLVMOrcLLJITAddObjectFile(self->linker, library, objects->at[--objects->count]),
            &self->link_error))
      return false;
  self->kernel.plan = (plan_function *)find_symbol(self, symbol, "plan");
  self->kernel.run = self->kernel.plan ? (run_function *)find_symbol(self, symbol, "run") : NULL;
  return self->kernel.run != NULL;
}

static void enter_from_c(ffi_cif *prototype, void *status, void **arguments, void *kernel) {
  (void)prototype;
  *(ffi_sarg *)status = kernel_call_pointers(kernel, arguments);
}

// Only ct_kernel_code needs this to succeed.
static void make_closure(loaded_kernel *self) {
  const ct_signature *signature = &self->kernel.signature;
  unsigned count = (unsigned)(signature->argument_count + signature->result_count) + 1;
  void *code = NULL;
  self->parameters = (ffi_type **)calloc(count, sizeof(ffi_type *));
  self->closure = ffi_closure_alloc(sizeof(ffi_closure), &code);
  if (!self->parameters || !self->closure)
    return;
  for (unsigned i = 0; i < count; i++)
    self->parameters[i] = &ffi_type_pointer;
  if (ffi_prep_cif(&self->prototype, FFI_DEFAULT_ABI, count, &ffi_type_sint, self->parameters) ==
          FFI_OK &&
      ffi_prep_closure_loc(self->closure, &self->prototype, enter_from_c, self, code) == FFI_OK)
    self->code = code;
}

ct_kernel *kernel_load(object_list *objects, const char *symbol, const ct_signature *signature,
                       const int *holders, const ct_options *options, ct_failure *failure) {
  loaded_kernel *self = describe(signature, holders, options);
  if (!self || !copy_host_functions(self, options)) {
    ct_kernel_destroy((ct_kernel *)self);
    return FAIL(failure, NULL, "out of memory");
  }
  if (!link_objects(self, objects, symbol)) {
    *failure = self->link_error;
    ct_kernel_destroy(&self->kernel);
    return NULL;
  }
  if (kernel_is_static(&self->kernel))
    make_closure(self);
  return &self->kernel;
}

const int *ct_kernel_holders(const ct_kernel *kernel) {
  return kernel ? ((const loaded_kernel *)kernel)->holders : NULL;
}

ct_code ct_kernel_code(const ct_kernel *kernel, ct_failure *failure) {
  const loaded_kernel *self = (const loaded_kernel *)kernel;
  if (!self)
    return FAIL(failure, NULL, "the kernel is null");
  if (!kernel_is_static(kernel))
    return FAIL(failure, NULL, "@%s: a plain C function cannot have dynamic extents", self->name);
  if (!self->code)
    return FAIL(failure, NULL, "@%s: libffi could not make a function pointer", self->name);
  return (ct_code)self->code;
}

void ct_kernel_destroy(ct_kernel *kernel) {
  loaded_kernel *self = (loaded_kernel *)kernel;
  if (!self)
    return;
  if (self->closure)
    ffi_closure_free(self->closure);
  if (self->linker)
    llvm_succeeded(LLVMOrcDisposeLLJIT(self->linker), &self->link_error);
  free((void *)self->parameters);
  for (int i = 0; i < kernel->host_function_count; i++)
    free((void *)self->host_functions[i].name);
  free(self->host_functions);
  ct_kernel_destroy(kernel->nan_finder);
  free(self->name);
  free(self);
}
