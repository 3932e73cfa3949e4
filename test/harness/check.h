// The checks that every function must pass.
//
// When COTAN_HARNESS_KEEP names a folder, it receives the IR, the inputs and the tensor-run command
// of the latest call, before that call is compiled or made.
#ifndef COTAN_TEST_HARNESS_CHECK_H
#define COTAN_TEST_HARNESS_CHECK_H

#include "kernel.h"

enum { MAX_RUNS = 8 };

typedef struct {
  ct_context *context;
  ct_module *module;
  ct_function *function;
  // Each kernel is compiled once, and called on every one of these.
  int run_count;
  arrays runs[MAX_RUNS];
  unsigned targets; // the set of tuned targets to try
  // The same function with the static extents of one run, unless `where` is ORACLE.
  struct {
    ct_function *function;
    int run;
    target where;
  } twin;
  ct_dtype precision;    // the narrowest float that the function computes in
  int order;             // of the derivatives to check
  bool skip_calculus;    // only compare the vjp between targets
  bool skip_differences; // the derivative is declared, or too noisy to estimate
  // The targets take the function and each derivative. Otherwise they take only the first vjp,
  // which has the function's results too.
  bool thorough;
  bool batched; // its vmap, and its first vjp's, must match a call for each lane
} trial;

// With a fresh context and an empty module.
trial trial_begin(void);
// Frees them, and every array.
void trial_end(trial *t);

// The positions of the floats among `types`, written to `positions`.
ct_ints floats_among(const ct_type *types, int count, int64_t *positions);

// Each target gives the oracle's results, leaves its inputs alone, and gives the same bits again
// from strided inputs. For each order, by all float arguments: the jvp matches finite differences,
// <w, J v> = <J' w, v>, and the vjp is the next order's function. Explains a failure on stderr.
bool trial_passes(const trial *t);

#endif
