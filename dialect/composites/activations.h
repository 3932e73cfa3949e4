// The steps of a softmax, for the ops that finish it in ways of their own.
#ifndef COTAN_DIALECT_COMPOSITES_ACTIVATIONS_H
#define COTAN_DIALECT_COMPOSITES_ACTIVATIONS_H

#include "dialect/op.h"

typedef struct {
  ct_value shift;   // the largest along the axes; any would do, so it has no derivative
  ct_value shifted; // x - shift
  ct_value terms;   // exp(x - shift)
  ct_value total;   // their sum along the axes
} softmax_parts;

softmax_parts softmax_parts_of(ct_value x, ct_axes axes);

#endif
