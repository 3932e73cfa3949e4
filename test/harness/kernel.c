#include "kernel.h"

#include "schedule/processor.h"

#include <string.h>

static const struct {
  const char *name;
  ct_options options;
} targets[] = {
    [ORACLE] = {"the oracle", {.threads = 1, .oracle = true}},
    [HOST_SERIAL] = {"the host on 1 thread", {.threads = 1}},
    [HOST_THREADED] = {"the host on 4 threads", {.threads = 4}},
    [AVX2_THREADED] = {"AVX2 on 3 threads", {.threads = 3, .target = "avx2"}},
    [BASELINE_SERIAL] = {"SSE2 on 1 thread", {.threads = 1, .target = "x86-64"}},
};

target tuned_in_turn(unsigned turn) {
  return (target)(1 + turn % (TARGET_COUNT - 1));
}

const char *target_name(target where) {
  return targets[where].name;
}

// Serves ct.print, and a ct.host_call whose result is its operand.
static bool copy_operand(void *data, const ct_host_request *request, ct_failure *failure) {
  (void)data;
  return !request->output_count ||
         ct_tensor_copy(request->outputs, request->inputs, failure) == CT_OK;
}

ct_kernel *compile_for(ct_function *function, target where) {
  ct_options options = targets[where].options;
  options.host_functions = &(ct_host_function){.call = copy_operand};
  options.host_function_count = 1;
  if (options.target && !processor_runs_here(processor_named(options.target, NULL), NULL))
    options.target = "cpu";
  return ct_compile(function, &options);
}

ct_status call_guarded(const ct_kernel *kernel, const arrays *inputs, bool strided, arrays *outputs,
                       ct_failure *failure) {
  DLTensor in[MAX_ARRAYS], out[MAX_ARRAYS];
  for (int i = 0; i < inputs->count; i++)
    in[i] = (strided ? array_strided : array_tensor)(inputs->at[i]);
  *outputs = (arrays){0};
  int64_t extents[MAX_ARRAYS * CT_MAX_RANK];
  size_t workspace_size = 0;
  ct_status status = ct_plan(kernel, in, inputs->count, extents, &workspace_size, failure);
  if (status != CT_OK)
    return status;

  const ct_signature *signature = ct_kernel_signature(kernel);
  const int64_t *next = extents;
  for (int i = 0; i < signature->result_count; i++) {
    ct_type type = signature->results[i];
    memcpy(type.extents, next, (size_t)type.rank * sizeof *next);
    next += type.rank;
    arrays_add(outputs, array_new(type));
    out[i] = array_tensor(outputs->at[i]);
  }
  return ct_call_in_workspace(kernel, in, inputs->count, out, outputs->count,
                              guarded_memory(workspace_size), workspace_size, failure);
}
