// A call checks its tensors, asks the plan for shapes and memory, gives the code row-major buffers,
// and runs it.
#include "runtime/arguments.h"
#include "runtime/buffers.h"
#include "runtime/failure.h"
#include "runtime/frame.h"
#include "runtime/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <stdalign.h>
#include <string.h>

// A call's tables fit on the stack up to about 60 tensors.
enum { STACK_TABLES_SIZE = 4096 };

// Memory that the host lends, or none.
typedef struct {
  char *start;
  size_t size;
} loan;

typedef struct {
  const ct_kernel *kernel;
  host_frame frame;
  int64_t workspace_size;
  // The tables.
  footprint *footprints;
  void **buffers;
  int64_t *input_extents;
  int64_t *output_extents;
  void *pooled_tables;
  // What an empty tensor points to: code may load from it, and mask the result.
  alignas(WORKSPACE_ALIGNMENT) char nothing[WORKSPACE_ALIGNMENT];
  char stack_tables[STACK_TABLES_SIZE];
} call;

static int tensor_count(const ct_kernel *kernel) {
  return kernel->signature.argument_count + kernel->signature.result_count;
}

static size_t tables_size(const ct_kernel *kernel) {
  size_t extents = (size_t)kernel->input_extent_count + (size_t)kernel->output_extent_count;
  return ((size_t)tensor_count(kernel) * (sizeof(footprint) + sizeof(void *))) +
         (extents * sizeof(int64_t));
}

// What a host's workspace needs beyond the plan's size: room to align, and for large tables.
static size_t loan_overhead(const ct_kernel *kernel) {
  size_t tables = tables_size(kernel);
  return WORKSPACE_ALIGNMENT + (tables > STACK_TABLES_SIZE ? tables + WORKSPACE_ALIGNMENT : 0);
}

static char *align_up(char *address) {
  return address + (-(uintptr_t)address % WORKSPACE_ALIGNMENT);
}

// Whatever this returns, end_call follows.
static ct_status start_call(call *self, const ct_kernel *kernel, loan lent, ct_failure *failure) {
  self->pooled_tables = NULL;
  if (!kernel)
    return FAIL(failure, CT_INVALID_ARGUMENT, "the kernel is null");
  self->kernel = kernel;
  frame_start(&self->frame, kernel, failure);
  char *tables = self->stack_tables;
  if (tables_size(kernel) > STACK_TABLES_SIZE) {
    if (lent.size >= loan_overhead(kernel))
      tables = align_up(lent.start);
    else
      tables = self->pooled_tables = buffer_acquire(tables_size(kernel));
    if (!tables)
      return FAIL(failure, CT_OUT_OF_MEMORY, "@%s: out of memory", kernel->signature.name);
  }
  self->footprints = (footprint *)tables;
  self->buffers = (void **)(self->footprints + tensor_count(kernel));
  self->input_extents = (int64_t *)(self->buffers + tensor_count(kernel));
  self->output_extents = self->input_extents + kernel->input_extent_count;
  return CT_OK;
}

static ct_status end_call(call *self, ct_status status) {
  buffer_release(self->pooled_tables);
  return status;
}

static ct_status plan_extents(call *self) {
  self->frame.abi.extents = self->input_extents;
  self->workspace_size = self->kernel->plan(&self->frame.abi, self->output_extents);
  if (frame_failed(&self->frame))
    return CT_INVALID_ARGUMENT;
  if (self->workspace_size == INT64_MAX)
    return FAIL(self->frame.failure, CT_OUT_OF_MEMORY,
                "@%s: out of memory: the workspace is too large to count",
                self->kernel->signature.name);
  return CT_OK;
}

static ct_status plan_inputs(call *self, const DLTensor *inputs, int count) {
  if (!check_inputs(self->kernel, inputs, count, self->input_extents, self->frame.failure))
    return CT_INVALID_ARGUMENT;
  return plan_extents(self);
}

static size_t loan_size(const call *self) {
  return loan_overhead(self->kernel) + (size_t)self->workspace_size;
}

static ct_status run_buffers(call *self, loan lent) {
  void *pooled = NULL;
  call_frame *abi = &self->frame.abi;
  if (lent.start)
    abi->workspace = align_up(lent.start + loan_overhead(self->kernel) - WORKSPACE_ALIGNMENT);
  else if (!self->workspace_size)
    abi->workspace = self->nothing;
  else
    abi->workspace = pooled = buffer_acquire((size_t)self->workspace_size);
  if (!abi->workspace)
    return FAIL(self->frame.failure, CT_OUT_OF_MEMORY,
                "@%s: out of memory: the workspace needs %" PRId64 " bytes",
                self->kernel->signature.name, self->workspace_size);
  abi->buffers = self->buffers;
  self->kernel->run(abi);
  buffer_release(pooled);
  if (*abi->stop)
    return FAIL(self->frame.failure, CT_STOPPED, "@%s: stopped", self->kernel->signature.name);
  return frame_failed(&self->frame) ? CT_RUNTIME_ERROR : CT_OK;
}

static void *nothing(call *self) {
  return memset(self->nothing, 0, sizeof self->nothing);
}

// The tensor's own memory if the code can use it, or else a pooled buffer. Null if there is no
// room.
static void *stage(call *self, const DLTensor *tensor, bool is_input) {
  if (!tensor_element_count(tensor))
    return nothing(self);
  if (tensor_is_dense(tensor))
    return tensor_data(tensor);
  DLTensor staged = tensor_dense_like(tensor, buffer_acquire(tensor_size(tensor)));
  if (!staged.data)
    failure_set(self->frame.failure, "@%s: out of memory: a row-major copy of %s needs %zu bytes",
                self->kernel->signature.name, tensor_type_name(tensor).text, tensor_size(tensor));
  else if (is_input)
    tensor_copy(&staged, tensor);
  return staged.data;
}

static void unstage(const call *self, const DLTensor *tensor, void *buffer, bool holds_result) {
  if (buffer == self->nothing || buffer == tensor_data(tensor))
    return;
  DLTensor staged = tensor_dense_like(tensor, buffer);
  if (holds_result)
    tensor_copy(tensor, &staged);
  buffer_release(buffer);
}

static ct_status run_tensors(call *self, const DLTensor *inputs, const DLTensor *outputs,
                             loan lent) {
  int first_output = self->kernel->signature.argument_count;
  int count = tensor_count(self->kernel);
  int staged = 0;
  for (; staged < count; staged++) {
    bool is_input = staged < first_output;
    const DLTensor *tensor = is_input ? &inputs[staged] : &outputs[staged - first_output];
    self->buffers[staged] = stage(self, tensor, is_input);
    if (!self->buffers[staged])
      break;
  }
  ct_status status = staged == count ? run_buffers(self, lent) : CT_OUT_OF_MEMORY;
  for (int i = 0; i < staged; i++) {
    bool is_input = i < first_output;
    const DLTensor *tensor = is_input ? &inputs[i] : &outputs[i - first_output];
    unstage(self, tensor, self->buffers[i], !is_input && status == CT_OK);
  }
  return status;
}

static ct_status start_checked(call *self, const ct_kernel *kernel, const DLTensor *inputs,
                               int input_count, const DLTensor *outputs, int output_count,
                               loan lent, ct_failure *failure) {
  ct_status status = start_call(self, kernel, lent, failure);
  if (status == CT_OK)
    status = plan_inputs(self, inputs, input_count);
  if (status != CT_OK)
    return status;
  if (!check_outputs(kernel, outputs, output_count, self->output_extents, failure) ||
      !check_memory(kernel, inputs, outputs, self->footprints, failure))
    return CT_INVALID_ARGUMENT;
  if (lent.start && lent.size < loan_size(self))
    return FAIL(failure, CT_INVALID_ARGUMENT, "@%s: the workspace has %zu bytes, and needs %zu",
                kernel->signature.name, lent.size, loan_size(self));
  return CT_OK;
}

ct_status kernel_check_call(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                            const DLTensor *outputs, int output_count, ct_failure *failure) {
  call self;
  return end_call(&self, start_checked(&self, kernel, inputs, input_count, outputs, output_count,
                                       (loan){0}, failure));
}

static ct_status call_tensors(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                              const DLTensor *outputs, int output_count, loan lent,
                              const volatile sig_atomic_t *stop, ct_failure *failure) {
  call self;
  ct_status status =
      start_checked(&self, kernel, inputs, input_count, outputs, output_count, lent, failure);
  if (stop)
    self.frame.abi.stop = stop;
  return end_call(&self, status == CT_OK ? run_tensors(&self, inputs, outputs, lent) : status);
}

static ct_status refuse_nans(const ct_kernel *kernel, const DLTensor *outputs, int count,
                             ct_failure *failure) {
  ct_status status = CT_OK;
  for (int i = 0; i < count && status == CT_OK; i++) {
    DLTensor dense = {0};
    if (ct_is_float(tensor_dtype(&outputs[i])))
      status = ct_tensor_clone(&dense, &outputs[i], failure);
    for (int64_t at = dense.data ? tensor_element_count(&dense) : 0; at-- > 0 && status == CT_OK;)
      if (isnan(tensor_get(&dense, at)))
        status =
            FAIL(failure, CT_FOUND_NAN, "@%s: result %d holds a NaN", kernel->signature.name, i);
    ct_tensor_free(&dense);
  }
  return status;
}

ct_status ct_call_until(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                        const DLTensor *outputs, int output_count,
                        const volatile sig_atomic_t *stop, ct_failure *failure) {
  ct_status status =
      call_tensors(kernel, inputs, input_count, outputs, output_count, (loan){0}, stop, failure);
  if (status != CT_OK || !kernel->nan_finder)
    return status;
  status = refuse_nans(kernel, outputs, output_count, failure);
  // If the finder fails too, its message is the better one.
  if (status == CT_FOUND_NAN)
    ct_call_until(kernel->nan_finder, inputs, input_count, outputs, output_count, stop, failure);
  return status;
}

ct_status ct_call(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                  const DLTensor *outputs, int output_count, ct_failure *failure) {
  return ct_call_until(kernel, inputs, input_count, outputs, output_count, NULL, failure);
}

ct_status ct_call_in_workspace(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                               const DLTensor *outputs, int output_count, void *workspace,
                               size_t workspace_size, ct_failure *failure) {
  if (!workspace)
    return FAIL(failure, CT_INVALID_ARGUMENT, "the workspace is null");
  loan lent = {workspace, workspace_size};
  return call_tensors(kernel, inputs, input_count, outputs, output_count, lent, NULL, failure);
}

static bool has_extent(const ct_type *type, int64_t extent) {
  for (int axis = 0; axis < type->rank; axis++)
    if (type->extents[axis] == extent)
      return true;
  return false;
}

bool kernel_is_static(const ct_kernel *kernel) {
  for (int i = 0; i < kernel->signature.argument_count; i++)
    if (has_extent(&kernel->signature.arguments[i], CT_DYNAMIC))
      return false;
  return true;
}

static ct_status plan_signature(call *self) {
  const ct_signature *signature = &self->kernel->signature;
  int64_t *extents = self->input_extents;
  for (int i = 0; i < signature->argument_count; i++)
    for (int axis = 0; axis < signature->arguments[i].rank; axis++)
      *extents++ = signature->arguments[i].extents[axis];
  return plan_extents(self);
}

ct_status kernel_call_pointers(const ct_kernel *kernel, void *const *arguments) {
  const ct_signature *signature = &kernel->signature;
  int count = tensor_count(kernel);
  char *workspace = *(char **)arguments[count];
  loan lent = {workspace, workspace ? SIZE_MAX : 0};
  call self;
  ct_status status = start_call(&self, kernel, lent, NULL);
  if (status == CT_OK)
    status = plan_signature(&self);
  if (status != CT_OK)
    return end_call(&self, status);
  for (int i = 0; i < count; i++) {
    int result = i - signature->argument_count;
    const ct_type *type = result < 0 ? &signature->arguments[i] : &signature->results[result];
    self.buffers[i] = has_extent(type, 0) ? nothing(&self) : *(void **)arguments[i];
  }
  return end_call(&self, run_buffers(&self, lent));
}

const ct_signature *ct_kernel_signature(const ct_kernel *kernel) {
  return kernel ? &kernel->signature : NULL;
}

ct_status ct_plan(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                  int64_t *output_extents, size_t *workspace_size, ct_failure *failure) {
  call self;
  ct_status status = start_call(&self, kernel, (loan){0}, failure);
  if (status == CT_OK)
    status = !inputs && kernel_is_static(kernel) ? plan_signature(&self)
                                                 : plan_inputs(&self, inputs, input_count);
  if (status == CT_OK && output_extents)
    memcpy(output_extents, self.output_extents,
           (size_t)kernel->output_extent_count * sizeof(int64_t));
  if (status == CT_OK && workspace_size)
    *workspace_size = loan_size(&self);
  return end_call(&self, status);
}

static ct_status allocate_planned(const call *self, DLTensor *outputs, int count) {
  if (!check_output_count(self->kernel, outputs, count, self->frame.failure))
    return CT_INVALID_ARGUMENT;
  ct_status status = CT_OK;
  const int64_t *shape = self->output_extents;
  for (int i = 0; i < count && status == CT_OK; i++) {
    const ct_type *type = &self->kernel->signature.results[i];
    status = ct_tensor_allocate(&outputs[i], type->dtype, type->rank, shape, self->frame.failure);
    shape += type->rank;
  }
  for (int i = 0; i < count && status != CT_OK; i++)
    ct_tensor_free(&outputs[i]);
  return status;
}

ct_status ct_allocate_outputs(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                              DLTensor *outputs, int output_count, ct_failure *failure) {
  for (int i = 0; outputs && i < output_count; i++)
    outputs[i] = (DLTensor){0};
  call self;
  ct_status status = start_call(&self, kernel, (loan){0}, failure);
  if (status == CT_OK)
    status = plan_inputs(&self, inputs, input_count);
  if (status == CT_OK)
    status = allocate_planned(&self, outputs, output_count);
  return end_call(&self, status);
}
