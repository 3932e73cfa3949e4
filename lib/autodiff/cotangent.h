// The sum that a value's cotangent is gathered in. It is zero, dense, masked, or any of those plus
// pending updates of some of its elements.
#ifndef COTAN_AUTODIFF_COTANGENT_H
#define COTAN_AUTODIFF_COTANGENT_H

#include "dialect/graph.h"

// A tensor that counts as exactly zero outside a mask, whatever it holds there.
typedef struct {
  ct_value value; // null for zero
  ct_value mask;  // null for everywhere
  // The mask comes from a branch, and must be applied. One that only says which elements a slice
  // read is ignored, unless it meets such a mask.
  bool strict;
  bool applied; // the value is zero outside the mask already
} term;

// The cotangent of a node that read part of the value.
typedef struct {
  const ct_node *node;
  term cotangent;
} update;

typedef struct {
  term dense;
  LIST(update) pending;
} cotangent_sum;

// The term's value, with a strict mask applied.
ct_value term_value(term t);
// The term where `condition` holds too.
term term_where(term t, ct_value condition);
// The mask of a sum of two terms, neither of them zero.
term term_union(term a, term b);

void cotangent_add(cotangent_sum *sum, term t);
// One term of x's type. The updates go last, so that they change the dense part in place.
term cotangent_settle(const cotangent_sum *sum, ct_value x);

// A bool of x's shape, everywhere.
ct_value uniform_mask(ct_value x, bool holds);

#endif
