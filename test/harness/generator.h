// Random well-typed functions. A seed gives a list of steps, each of which adds a few ops.
#ifndef COTAN_TEST_HARNESS_GENERATOR_H
#define COTAN_TEST_HARNESS_GENERATOR_H

#include "check.h"

enum { GENERATOR_STEPS = 32 }; // at most, counting those in loops

typedef enum {
  FOR_SCHEDULER, // longer and larger, in several dtypes, with a gradient
  FOR_CALCULUS,  // small, with control flow, batched and differentiated three times
} family;

// Builds the seed's function and inputs. A step draws on its own random numbers, so a failing
// function shrinks by leaving steps out: `skipped` has a bit for each.
trial generate(family kind, uint64_t seed, uint32_t skipped);

#endif
