// Derivatives and batching of ct functions. docs/autodiff.md gives the algorithm.
#ifndef COTAN_AUTODIFF_AUTODIFF_H
#define COTAN_AUTODIFF_AUTODIFF_H

#include "dialect/graph.h"
#include "ir/pass.h"

extern const ct_pass ct_pass_autodiff, ct_pass_grad, ct_pass_jvp, ct_pass_linearize,
    ct_pass_transpose;

// A builder in this mode replaces each derivative op as it meets it, so the innermost goes first.
extern const graph_mode autodiff_mode;

// Applies a derivative op to all of the builder's arguments.
ct_values derive(ct_builder *b, const ct_op *op, const char *callee, ct_ints wrt);
// A new argument of the function, of x's very shape.
ct_value add_argument_like(ct_value x);
// A body that gives a derivative op's callee's results, then the tangents of `outputs`, which are
// among them. Its parameters are the tangents, and its loops are split. `linear` gains its linear
// values. Null after an error.
ct_body *linearize(const ct_node *op, ct_values outputs, map *linear);

#endif
