// Separates the linear part of a body from the primal part, which never reads it.
//
// Forward mode leaves loops that carry both. Each becomes a primal loop, which stacks residuals,
// and a linear loop, which reads them. A loop that keeps snapshots stays whole: see snapshots.h.
#ifndef COTAN_AUTODIFF_SPLIT_H
#define COTAN_AUTODIFF_SPLIT_H

#include "autodiff/activity.h"

// The closed body, or a copy with its loops split, or null after an error. `linear` holds the
// body's linear parameters, and gains every linear value of the copy.
ct_body *split_loops(ct_body *body, map *linear);

// Whether reverse mode takes this loop by snapshots.
bool keeps_snapshots(const ct_node *scan, const map *linear);

// Builds only the primal part of a body, or of a loop, again.
void replay_primal(const ct_body *body, const map *linear, map *values);
// The loop also stacks these values of its body; `values` takes each to its stack afterwards.
void replay_primal_scan(const ct_node *scan, const map *linear, map *values, ct_values residuals);
// Reports a node that reads linear values, and is not linear in them.
bool check_linear(const ct_node *node, const map *linear);

#endif
