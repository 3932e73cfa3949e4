// Batching: builds a closed body again, for many lanes at once.
#ifndef COTAN_AUTODIFF_BATCH_H
#define COTAN_AUTODIFF_BATCH_H

#include "dialect/graph.h"

// The body's results for each slice of the operands along axis 0, stacked. There is an operand for
// each parameter, and one at least.
ct_values batch_body(const ct_body *body, ct_values operands);

#endif
