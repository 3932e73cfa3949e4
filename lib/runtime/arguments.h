// Checks of a host's tensors against a kernel's signature. Each explains a refusal in `failure`.
#ifndef COTAN_RUNTIME_ARGUMENTS_H
#define COTAN_RUNTIME_ARGUMENTS_H

#include "runtime/kernel.h"
#include "runtime/overlap.h"

// Checks the inputs' count, devices and types, and writes all their extents.
bool check_inputs(const ct_kernel *kernel, const DLTensor *inputs, int count, int64_t *extents,
                  ct_failure *failure);

bool check_output_count(const ct_kernel *kernel, const DLTensor *outputs, int count,
                        ct_failure *failure);

// Checks the outputs' count, devices and types, given all the extents that they should have.
bool check_outputs(const ct_kernel *kernel, const DLTensor *outputs, int count,
                   const int64_t *extents, ct_failure *failure);

// Checks that every tensor has data, and that no output overlaps anything. `scratch` has room for
// one footprint for each tensor.
bool check_memory(const ct_kernel *kernel, const DLTensor *inputs, const DLTensor *outputs,
                  footprint *scratch, ct_failure *failure);

#endif
