// Forward mode: builds a closed body again, with a tangent beside each value that has one.
#ifndef COTAN_AUTODIFF_FORWARD_H
#define COTAN_AUTODIFF_FORWARD_H

#include "dialect/graph.h"

// The maps' keys are values of the old body.
typedef struct {
  ct_builder *b;
  map primals;
  map tangents; // absent for zero
} forward;

void forward_define(forward *f, ct_value old, ct_value primal, ct_value tangent);
void forward_body(forward *f, const ct_body *body);
ct_value forward_tangent_or_zeros(const forward *f, ct_value old);

#endif
