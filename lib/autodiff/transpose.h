// Transposition: runs the linear part of a closed body backward. The rest is built again as it is.
#ifndef COTAN_AUTODIFF_TRANSPOSE_H
#define COTAN_AUTODIFF_TRANSPOSE_H

#include "autodiff/cotangent.h"

// The maps' keys are values of the old body.
typedef struct {
  ct_builder *b;
  map values; // those that are not linear
  map sums;   // a cotangent_sum for each that is
} transposer;

void transpose_mark_linear(transposer *t, ct_value x);
// Null for a value that is not linear.
cotangent_sum *transpose_sum(const transposer *t, ct_value x);

// Takes a cotangent for each of the body's results, null for zero, and adds to the sums of its
// linear parameters and captures. Every other parameter must be mapped.
void transpose_body(transposer *t, const ct_body *body, ct_values cotangents);

// Each empties the value's sum.
term transpose_take(transposer *t, ct_value x);
ct_value transpose_take_dense(transposer *t, ct_value x);

// For a scan with a linear input. All of its carries are linear.
void transpose_scan(transposer *t, const ct_node *scan);

#endif
