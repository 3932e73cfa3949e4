// Transposition: runs the linear part of a closed body backward. The rest is built again as it is.
// The body's loops must have been split.
#ifndef COTAN_AUTODIFF_TRANSPOSE_H
#define COTAN_AUTODIFF_TRANSPOSE_H

#include "autodiff/cotangent.h"
#include "autodiff/snapshots.h"

// The maps' keys are values of the old body.
typedef struct {
  ct_builder *b;
  const map *linear;
  map values;    // those that are not linear
  map sums;      // a cotangent_sum for each that is
  map schedules; // for the loops that keep snapshots
} transposer;

// Null for a value that is not linear.
cotangent_sum *transpose_sum(transposer *t, ct_value x);
// Adds to x's sum, if it has one.
void transpose_add(transposer *t, ct_value x, term cotangent);
// Each empties the value's sum.
term transpose_take(transposer *t, ct_value x);
ct_value transpose_take_dense(transposer *t, ct_value x);

// Takes a cotangent for each of the body's results, null for zero, and adds to the sums of its
// linear parameters and captures. Every other parameter must be mapped.
void transpose_body(transposer *t, const ct_body *body, ct_values cotangents);
// The same, for a body whose parameters are all linear. Gives their cotangents.
ct_values transpose_function(transposer *t, const ct_body *body, ct_values cotangents);
// The same, for a body that is not yet marked or split, and cotangents of its float results.
ct_values transpose_linear(ct_body *body, ct_values cotangents);

// For a loop with a linear result. `snapshots` is null unless it has primal carries.
void transpose_scan(transposer *t, const ct_node *scan, const schedule *snapshots);

#endif
