// Where a kernel spends its time, and how near each part comes to what the machine can do.
#ifndef COTAN_PROFILE_H
#define COTAN_PROFILE_H

#include "cotan/run.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Ops that were fused into one loop. Each figure is the total over one call.
typedef struct {
  const char *name;  // After its costliest op, as "contraction 64x128x784 +2".
  const char *lines; // As "model.py:12-14,20".
  int64_t runs;      // More than one inside a loop.
  double seconds;
  double flops;    // A math function counts as one.
  double bytes;    // Read and written, but for those that pass between its own ops.
  double roofline; // The least time that these flops or these bytes need, over its time.
} ct_profile_row;

typedef struct {
  const ct_profile_row *rows; // The slowest first.
  int row_count;
  double seconds;
  double peak_flops; // In a second, of f32.
  const char *table; // All this as text.
} ct_profile;

// Calls a kernel that was compiled with `profile` for about a third of a second, and reports on the
// fastest call. The profile is null on failure.
ct_status ct_profile_create(ct_profile **profile, const ct_kernel *kernel, const DLTensor *inputs,
                            int input_count, ct_failure *failure);
// Frees a profile, or null.
void ct_profile_destroy(ct_profile *profile);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
