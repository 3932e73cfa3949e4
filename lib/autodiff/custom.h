// Functions with derivative rules of their own.
#ifndef COTAN_AUTODIFF_CUSTOM_H
#define COTAN_AUTODIFF_CUSTOM_H

#include "autodiff/forward.h"

// Forward mode through a ct.call. A reverse rule leaves a ct.pullback among the tangents.
void custom_forward(forward *f, const ct_node *call);
// The cotangents of a ct.pullback's tangents, from its operands and its results' cotangents.
ct_values custom_backward(const ct_node *pullback, ct_values operands, ct_values cotangents);
// What a ct.call computes, once no derivative will follow.
ct_values custom_inline(const ct_node *call);

#endif
