// The order in which to contract many tensors, two at a time.
#ifndef COTAN_DIALECT_COMPOSITES_EINSUM_ORDER_H
#define COTAN_DIALECT_COMPOSITES_EINSUM_ORDER_H

#include "support/arena.h"

#include <stdint.h>

enum { MAX_FACTORS = 64, MAX_LABELS = 64 };

// Bit i stands for label i.
typedef uint64_t label_set;

typedef struct {
  int count;
  label_set factors[MAX_FACTORS];
  label_set result;
  double extents[MAX_LABELS];
} network;

// Two factors become one, which takes the place of the first and has the labels `kept`.
typedef struct {
  int first, second;
  label_set kept;
} merge;

// The count - 1 merges that leave the result as factor 0. Up to ten factors, they take the fewest
// multiplications possible.
const merge *einsum_order(arena *a, network n);

#endif
