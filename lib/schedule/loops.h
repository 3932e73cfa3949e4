// Facts about one node's loops and layout, which the scheduler and the back ends must agree on.
#ifndef COTAN_SCHEDULE_LOOPS_H
#define COTAN_SCHEDULE_LOOPS_H

#include "schedule/target.h"
#include "structured/graph.h"

// Sizes to decide by, with `?` as NOMINAL_EXTENT.
double nominal(extent e);
double nominal_points(const node *n, loop_set loops);
double nominal_elements(const node *n);
// Whether it is too large to count on finding it in the L2 cache.
bool node_is_beyond_cache(const node *n);
#define ALL_LOOPS (~(loop_set)0)

// The loops that become straight-line code: those of extent 1, short reductions, and short
// trailing axes. A contraction has only the first kind.
loop_set node_unrolled(const node *n);
// Whether it is made from its inputs, and is not a name for memory that exists already.
bool node_is_computed(const node *n);
// Whether an element can be computed on its own, with no loop.
bool node_is_pointwise(const node *n);
// Whether it must be stored whole and row-major, for another node or the caller to take over.
bool node_is_pinned(const node *n);
// Whether it comes from outside its body, perhaps through views.
bool node_is_given(const node *n);
// Whether it is a product that fuses with the addition which uses it. That follows from the graph
// alone, so a value has the same bits wherever it is recomputed, which `x == max(x)` relies on.
bool node_fuses_into_sum(const node *n);
// On an op that recomputation has copied: on the copy, and on both if it must not fuse.
#define SCHEDULE_AGAIN "ct.again"
#define SCHEDULE_ROUNDED "ct.rounded"
// On a copy that is made for the sake of its layout.
#define SCHEDULE_STORED "ct.stored"
// The loops that index a generic's input.
loop_set node_input_loops(const node *n, int i);
// The one axis that a loop walks from end to end, else -1.
int node_axis_of_loop(const node *n, int loop);
// The axes from outermost to innermost in memory. Unless `row_major`, unrolled axes go first, which
// makes the next one contiguous.
void node_layout(const node *n, bool row_major, int *axes);

// A sum of products, C[m, n] += A[m, k] * B[k, n]. Any other loops go around these.
typedef struct {
  int m, n, k;
  int a, b; // which input is which
} contraction;

bool node_is_contraction(const node *n, contraction *roles);

#endif
