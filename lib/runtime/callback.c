#include "runtime/callback.h"

#include "runtime/failure.h"
#include "runtime/frame.h"
#include "runtime/tensor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const ct_host_function *callback_find(const ct_host_function *functions, int count,
                                      const char *name) {
  for (int i = 0; i < count; i++)
    if (!functions[i].name || strcmp(functions[i].name, name) == 0)
      return &functions[i];
  return NULL;
}

void callback_run(call_frame *abi, const char *callee, void *const *buffers,
                  const int64_t *extents) {
  host_frame *frame = (host_frame *)abi;
  char *at = NULL;
  int inputs = (int)strtol(callee, &at, 10);
  int name_length = (int)strtol(at, &at, 10);
  int place_length = (int)strtol(at, &at, 10);
  DLTensor tensors[CALL_MAX_TENSORS];
  int count = 0;
  for (at++; *at != ' '; at += 2, count++) {
    int rank = at[1] - CALL_TYPE_BASE;
    tensors[count] = ct_tensor(buffers[count], (ct_dtype)(at[0] - CALL_TYPE_BASE), rank, extents);
    extents += rank;
  }
  char name[CALL_MAX_NAME];
  (void)snprintf(name, sizeof name, "%.*s", name_length, at + 1);
  const char *place = at + 1 + name_length;
  ct_host_request request = {name,   place + place_length, tensors,
                             inputs, tensors + inputs,     count - inputs};

  if (!frame_failed(frame) && !*abi->stop) {
    const ct_kernel *kernel = frame->kernel;
    const ct_host_function *function =
        callback_find(kernel->host_functions, kernel->host_function_count, name);
    ct_failure cause = {"it gave no reason"};
    if (function->code ? callback_call_code(function, &request, buffers, &cause)
                       : function->call(function->data, &request, &cause))
      return;
    atomic_store(&frame->lowest_site, -1);
    failure_set(frame->failure, "%.*s%sthe host's function '%s' failed: %s", place_length, place,
                place_length ? ": error: " : "", name, cause.message);
  }
  for (int i = inputs; i < count; i++)
    memset(buffers[i], 0, tensor_size(&tensors[i]));
}
