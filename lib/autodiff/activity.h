// Which values depend on which, found without building anything.
#ifndef COTAN_AUTODIFF_ACTIVITY_H
#define COTAN_AUTODIFF_ACTIVITY_H

#include "dialect/loop.h"

typedef enum {
  // Through floats, and ops whose derivative is not zero: a value's tangent may not be zero. Among
  // tangents, these are the values that are linear.
  THROUGH_DERIVATIVES,
  THROUGH_EVERYTHING,
} dependence;

// Each adds to `active` the values inside that depend on those in it. A carry does if it starts so,
// or if any number of steps make it so.
void activity_of_body(const ct_body *body, map *active, dependence kind);
void activity_of_scan(const ct_node *scan, map *active, dependence kind);

// Whether the number of steps that a loop takes is active, after activity_of_scan.
bool steps_are_active(const ct_node *scan, const map *active);

void activate(map *active, ct_value x);

static inline bool is_active(const map *active, ct_value x) {
  return map_get(active, x);
}

#endif
