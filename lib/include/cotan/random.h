// Random numbers from explicit keys, with the bits that JAX draws from the same key.
//
// A key is a tensor<2xui32>, and always gives the same sample: split it for more. Each extent of a
// shape is an integer constant, or is computed from ct_dim. Parameters broadcast to the shape.
#ifndef COTAN_RANDOM_H
#define COTAN_RANDOM_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// From an integer scalar.
ct_value ct_random_key(ct_value seed);
// New keys, in a tensor of these extents and then 2.
ct_value ct_random_split(ct_value key, ct_values counts);
// A new key for each value of the low 32 bits of an integer scalar.
ct_value ct_random_fold_in(ct_value key, ct_value data);
// The dtype is unsigned.
ct_value ct_random_bits(ct_value key, ct_values shape, ct_dtype dtype);

// Floats

// From `low` up to `high`.
ct_value ct_random_uniform(ct_value key, ct_values shape, ct_dtype dtype, ct_value low,
                           ct_value high);
ct_value ct_random_normal(ct_value key, ct_values shape, ct_dtype dtype);
// A standard normal, given that it lies strictly between the bounds.
ct_value ct_random_truncated_normal(ct_value key, ct_values shape, ct_dtype dtype, ct_value low,
                                    ct_value high);
ct_value ct_random_exponential(ct_value key, ct_values shape, ct_dtype dtype);
ct_value ct_random_gumbel(ct_value key, ct_values shape, ct_dtype dtype);

// Discrete

// From `low` up to but not including `high`, both clipped to the dtype; `low` if the range is
// empty.
ct_value ct_random_int(ct_value key, ct_values shape, ct_dtype dtype, ct_value low, ct_value high);
// True with probability `p`, at the precision of p's dtype, or of f32 if it is weak.
ct_value ct_random_bernoulli(ct_value key, ct_values shape, ct_value p);
// Positions along `axis`, drawn from the softmax of the logits. `shape` ends with their other
// extents; with `distinct`, no position repeats along the axes before those.
ct_value ct_random_categorical(ct_value key, ct_values shape, ct_value logits, int64_t axis,
                               bool distinct);
// Integers below `count`, evenly, or by a vector of weights. The first is i32 or i64, which draw
// different values.
ct_value ct_random_choice(ct_value key, ct_values shape, ct_dtype dtype, ct_value count,
                          bool distinct);
ct_value ct_random_weighted_choice(ct_value key, ct_values shape, ct_value weights, bool distinct);
// Shuffles the slices along an axis; with `independent`, each line along it on its own.
ct_value ct_random_permutation(ct_value key, ct_value x, int64_t axis, bool independent);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
