// Derivatives of ct functions. docs/autodiff.md gives the algorithm.
#ifndef COTAN_AUTODIFF_AUTODIFF_H
#define COTAN_AUTODIFF_AUTODIFF_H

#include "dialect/graph.h"
#include "ir/pass.h"

extern const ct_pass ct_pass_autodiff, ct_pass_grad;

// A builder in this mode replaces each derivative op as it meets it, so the innermost goes first.
extern const graph_mode autodiff_mode;

#endif
