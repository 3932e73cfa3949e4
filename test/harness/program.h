// A function written once, for any dtype and extents, and the trials that it goes through.
#ifndef COTAN_TEST_HARNESS_PROGRAM_H
#define COTAN_TEST_HARNESS_PROGRAM_H

#include "check.h"

enum { MAX_ARGUMENTS = 8, MAX_LETTERS = 4 };

typedef enum {
  NO_ARGUMENT,
  ANY,      // of the trial's dtype: floats in [-1, 1), integers in [-9, 9)
  POSITIVE, // floats in [0.5, 2), integers in [1, 9)
  FEW,      // -1, 0 or 1, so that ties are common
  MASK,     // bools
  INDEX32,  // positions along the extent that `within` names, from either end
  INDEX64,
} argument_kind;

// In a shape, a digit is an extent, and the letters a to d stand for a run's sizes.
typedef struct {
  argument_kind kind;
  const char *shape;
  char within;
  double least, most; // for ANY, where given
} argument;

typedef struct {
  int64_t of[MAX_LETTERS];
} sizes;

// Defines a body as an expression in its builder `b` and its arguments x, y and z.
#define BODY(name, expression)                                                                     \
  static ct_value name(const ct_value *in) {                                                       \
    ct_value x = in[0], y = in[1], z = in[2];                                                      \
    ct_builder *b = ct_builder_of(x);                                                              \
    (void)y, (void)z, (void)b;                                                                     \
    return expression;                                                                             \
  }

typedef struct {
  const char *name;
  ct_value (*body)(const ct_value *in);
  argument arguments[MAX_ARGUMENTS];
  const char *nonempty;  // letters that may not be 0
  bool uses_f32;         // whatever the trial's dtype
  bool skip_differences; // see trial
  // If set, the function is this derivative by the first argument, and takes the last as its seed
  // where `seeded`.
  ct_function *(*derivative)(ct_function *, ct_ints);
  bool seeded;
} program;

// A trial of the program with `?` for every letter, and seeded inputs for these sizes. It has no
// targets or derivatives yet.
trial program_trial(const program *p, ct_dtype dtype, const sizes *runs, int run_count);
// The program with the static extents of one of the trial's runs, but for the letters in `dynamic`.
ct_function *program_fixed(const program *p, const trial *t, int run, const char *dynamic);
// Checks the trial, prints its IR on failure, and ends it.
bool program_passes(const program *p, trial *t);

#endif
