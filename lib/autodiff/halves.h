// A linearized function, cut where its linear part reads its primal part.
#ifndef COTAN_AUTODIFF_HALVES_H
#define COTAN_AUTODIFF_HALVES_H

#include "dialect/graph.h"

typedef struct {
  const ct_body *body;
  int result_count; // the function's own, which come first
  map linear;
  node_list linear_nodes;
  value_list residuals;
} halves;

// For a function whose arguments are the builder's. False after an error.
bool cut_in_halves(ct_builder *b, const char *name, ct_ints wrt, halves *h);

#endif
