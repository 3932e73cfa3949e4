// What a loop stores for its adjoint, and what the adjoint computes again.
#ifndef COTAN_AUTODIFF_RESIDUALS_H
#define COTAN_AUTODIFF_RESIDUALS_H

#include "autodiff/activity.h"

// The primal values of the body to stack: the fewest bytes that cut off the linear ops from what
// cannot be had again, which is the carries and the results of ops that are costly or have effects.
// Of equal cuts it takes the one nearest the carries.
ct_values choose_residuals(const ct_node *scan, const map *linear);

// The size of a value, with a guess for each dynamic extent.
double estimated_bytes(ct_value x);
// The size of those values that are not linear, as an extent.
ct_value primal_bytes(ct_builder *b, ct_values values, const map *linear);

#endif
