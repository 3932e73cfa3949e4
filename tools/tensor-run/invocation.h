// A kernel with its tensors, and what tensor-run does with one. Each function returns false after
// complaining.
#ifndef COTAN_TENSOR_RUN_INVOCATION_H
#define COTAN_TENSOR_RUN_INVOCATION_H

#include "request.h"

typedef struct {
  ct_kernel *kernel;
  DLTensor *inputs, *outputs;
  int input_count, output_count;
} invocation;

// Allocates the outputs for the kernel and inputs.
bool invocation_prepare(arena *a, invocation *call);
bool invocation_run(const invocation *call);
// Frees the kernel and the outputs.
void invocation_free(invocation *call);

// Calls it over and over, and prints the times.
bool invocation_bench(arena *a, const invocation *call, int64_t compile_nanoseconds);
bool invocation_profile(const invocation *call);

// Compares `gradients`, for the arguments `wrt`, with finite differences of the first output, and
// prints the outcome for each. The call must have run, and is left as it was.
bool invocation_check_grads(arena *a, const invocation *call, ct_ints wrt,
                            const DLTensor *gradients);

#endif
