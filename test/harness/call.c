#include "call.h"

#include <string.h>

static bool copy_operand(void *data, const ct_host_request *request, ct_failure *failure) {
  (void)data;
  return !request->output_count ||
         ct_tensor_copy(request->outputs, request->inputs, failure) == CT_OK;
}

const ct_host_function harness_host = {.call = copy_operand};

ct_status call_here(const ct_kernel *kernel, const arrays *inputs, bool strided, arrays *outputs,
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
