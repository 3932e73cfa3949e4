// Rewrites that make loops cheaper. They run before each derivative, and again after the last.
#ifndef COTAN_AUTODIFF_LOOPS_H
#define COTAN_AUTODIFF_LOOPS_H

#include "dialect/loop.h"

// A body that gives these results of a closed one, or of the function. Null after an error.
ct_body *improve_loops(ct_body *body, ct_values results);

// Makes one loop of two in the function that take the same steps from the same start.
void merge_twin_loops(ct_body *root);

// Each gives the results of a loop, from a new one if it applies.

// dot(concat(x, h), w) becomes dot(x, top of w) + dot(h, rest of w), if the first can be hoisted.
ct_values split_contractions(const ct_node *scan);
// A contraction of scanned values with a matrix from outside becomes one before the loop.
ct_values hoist_contractions(const ct_node *scan);
// A carry that only sums contractions gets one after the loop, of their stacked factors.
ct_values defer_contractions(const ct_node *scan);

#endif
