// Which values have a tangent that may not be zero, found without building any.
#ifndef COTAN_AUTODIFF_ACTIVITY_H
#define COTAN_AUTODIFF_ACTIVITY_H

#include "dialect/graph.h"

// Adds a scan's active parameters and results to `active`, which holds its active inputs. A carry
// is active if it starts so, or if any number of steps make it so.
void activity_of_scan(const ct_node *scan, map *active);

#endif
