// Compiling and calling a function in the ways that the harness compares.
#ifndef COTAN_TEST_HARNESS_KERNEL_H
#define COTAN_TEST_HARNESS_KERNEL_H

#include "array.h"

// Each instruction set and kind of thread count is here once.
typedef enum {
  ORACLE,
  HOST_SERIAL,
  HOST_THREADED,
  AVX2_THREADED,
  BASELINE_SERIAL,
  TARGET_COUNT
} target;

enum { ALL_TUNED = (1 << TARGET_COUNT) - 2 }; // as a set of targets

// Successive turns take each tuned target in order.
target tuned_in_turn(unsigned turn);
const char *target_name(target where);
// A target whose instructions the processor lacks stands for the host's. With the emulator,
// every tuned target is AArch64, and only the latest tuned kernel may be called.
ct_kernel *compile_for(ct_function *function, target where);

// Calls a kernel with guarded outputs and workspace, which start as NaN.
ct_status call_guarded(const ct_kernel *kernel, const arrays *inputs, bool strided, arrays *outputs,
                       ct_failure *failure);

#endif
