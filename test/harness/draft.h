// A random function under construction: the values so far, and their shapes in every run.
#ifndef COTAN_TEST_HARNESS_DRAFT_H
#define COTAN_TEST_HARNESS_DRAFT_H

#include "check.h"

enum { RUNS = 2, RANK_LIMIT = 4, NODE_LIMIT = 64, PALETTE = 4, ARGUMENT_LIMIT = 10 };

// An axis. Two may meet when their sizes are equal in every run.
typedef struct {
  int64_t in[RUNS];
} extent;

typedef struct {
  int rank;
  extent axes[RANK_LIMIT];
} shape;

// A value of the draft's dtype. A step that does not apply gives one with a null `value`.
typedef struct {
  ct_value value;
  shape shape;
  double size; // about its largest magnitude
} node;

typedef struct {
  trial *trial;
  ct_builder *builder;
  ct_dtype dtype;
  int64_t element_limit; // of any one value
  extent palette[PALETTE];
  int argument_count;
  node nodes[NODE_LIMIT]; // those in scope
  bool used[NODE_LIMIT];
  int node_count;
  int depth;          // of regions
  bool wants_control; // the next step is to have a region
  uint32_t skipped;
  int steps_taken;
  rng random; // the current step's
} draft;

static inline extent fixed_extent(int64_t size) {
  return (extent){{size, size}};
}

#define NOTHING ((node){0})

static inline int choose(draft *d, int count) {
  return random_below(&d->random, count);
}

bool same_extent(extent x, extent y);
int64_t least_size(extent x);
// The most elements in any run, counting an empty axis as 1.
int64_t most_elements(shape s);
bool fits(const draft *d, shape s);
shape shape_without(shape s, int axis);
shape shape_with(shape s, int axis, extent added);
extent any_extent(draft *d);
shape any_shape(draft *d);

// An argument. Its elements in run i lie within `bound.in[i]` of 0.
ct_value draft_argument(draft *d, ct_dtype dtype, shape s, extent bound);
bool can_add_argument(const draft *d);
node new_node(draft *d, shape s);
// An existing node, most often a recent one.
node any_node(draft *d);
// A scalar; for integers, a whole number near it.
ct_value draft_number(const draft *d, double value);
// x, squashed if it is too large to multiply or exponentiate.
node tamed(const draft *d, node x);
// x, transposed and reduced until it broadcasts to `s`.
node conformed(draft *d, node x, shape s);
// A node that broadcasts to `s`: an existing one, conformed, or a new argument.
node partner(draft *d, shape s);

// Steps. Each makes a node from x and whatever else it draws.

node unary(draft *d, node x);
// y broadcasts to x.
node combined(draft *d, node x, node y);
// Bools that broadcast to x.
ct_value condition(draft *d, node x);
// A scan, a while loop, a branch or a checkpoint, with steps inside it.
node controlled(draft *d, node x);

// Takes random steps, each of which adds a node.
void take_steps(draft *d, int count);

#endif
