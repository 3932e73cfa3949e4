// Compiled code with its signature: all that a call needs, wherever the code came from.
#ifndef COTAN_RUNTIME_KERNEL_H
#define COTAN_RUNTIME_KERNEL_H

#include "cotan/run.h"
#include "runtime/abi.h"

struct ct_kernel {
  ct_signature signature;
  int input_extent_count;
  int output_extent_count;
  int threads;
  const char *target; // The name of its processor.
  lap_function *lap;  // Null unless the code is timed.
  plan_function *plan;
  run_function *run;
  const ct_host_function *host_functions;
  int host_function_count;
  ct_kernel *nan_finder; // The same function with a check after every op, or null.
};

// Whether no input has a dynamic extent.
bool kernel_is_static(const ct_kernel *kernel);

// Whether ct_call would accept these tensors.
ct_status kernel_check_call(const ct_kernel *kernel, const DLTensor *inputs, int input_count,
                            const DLTensor *outputs, int output_count, ct_failure *failure);

// Calls a static kernel without checking its tensors. Each of `arguments` is the address of a
// pointer: to the row-major inputs, then the outputs, then the workspace of ct_kernel_code.
ct_status kernel_call_pointers(const ct_kernel *kernel, void *const *arguments);

#endif
