// One math op, expanded and compiled to a kernel that a test can call.
#ifndef COTAN_TEST_MATH_EXPANSION_H
#define COTAN_TEST_MATH_EXPANSION_H

#include "cotan/run.h"
#include "math/expand.h"

typedef struct {
  const char *name;
  const char *features; // as in ct_options
  math_target math;
} expansion_target;

typedef struct {
  ct_kernel *kernel;
  int bits, lanes;
  const expansion_target *target;
  char title[64];
} expansion;

bool expansion_runs_here(const expansion_target *target);
// The caller destroys the kernel, which is null on failure.
expansion expansion_compile(const char *op_name, int bits, int lanes,
                            const expansion_target *target);
// On `lanes` elements.
void expansion_run(const expansion *e, const void *in, void *out);

#endif
