// The parts of neural networks.
#ifndef COTAN_NN_H
#define COTAN_NN_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Activations

ct_value ct_relu(ct_value x);
// Unless `exact`, the usual approximation by tanh.
ct_value ct_gelu(ct_value x, bool exact);
ct_value ct_silu(ct_value x);
ct_value ct_softmax(ct_value x, ct_ints axes);
ct_value ct_log_softmax(ct_value x, ct_ints axes);
// The loss of each row; the classes are the last axis. The labels are an integer for each row, and
// one out of range fails the call; or floats in the logits' shape.
ct_value ct_cross_entropy(ct_value logits, ct_value labels);

// Layers

// `affine` is empty, a scale, or a scale and a bias. They broadcast with x.
ct_value ct_layer_norm(ct_value x, ct_values affine, ct_ints axes, double epsilon);
ct_value ct_rms_norm(ct_value x, ct_values affine, ct_ints axes, double epsilon);
ct_value ct_embedding(ct_value table, ct_value ids);
// Zeroes each element with probability `rate`, and divides the others by 1 - rate.
ct_value ct_dropout(ct_value key, ct_value x, ct_value rate);

typedef struct {
  // Each broadcasts with the scores, (..., queries, keys). Floats are added to them, and bools hide
  // a key where they are false. A query that sees no key takes the mean of the values.
  ct_values masks;
  bool causal;   // query i sees keys 0 to i
  bool unscaled; // the scores are not divided by sqrt(features)
} ct_attention_options;

// Each operand is (..., positions, features), and the leading axes broadcast.
ct_value ct_attention(ct_value query, ct_value key, ct_value value, ct_attention_options options);

// Windows

// How a window moves. Each list has an item for each axis that it moves along, or is left empty.
typedef struct {
  ct_ints strides;   // 1 by default
  ct_ints dilations; // the distance between a window's elements; 1 by default
  ct_ints padding;   // two for each axis, before and after; a negative one crops
  bool same;         // in place of `padding`: enough for ceil(extent / stride) positions
} ct_sliding;

// A view in which each of these axes becomes two: a window's position, then the place within it.
ct_value ct_window(ct_value x, ct_ints axes, ct_ints sizes, ct_ints strides, ct_ints dilations);

typedef struct {
  ct_sliding sliding;      // along the spatial axes
  ct_ints input_dilations; // spread x's elements out with zeros, as a transposed convolution does
  int64_t groups;          // 0 means 1
  bool channels_last;
} ct_conv_options;

// The correlation of x, (batch, channels, space...), with w, (outputs, channels / groups,
// space...). With `channels_last` they are (batch, space..., channels) and (space..., channels /
// groups, outputs). The result has x's layout.
ct_value ct_conv(ct_value x, ct_value w, ct_conv_options options);

// The window has a size along every axis of x: (1, 1, 2, 2) for 2 by 2 on channels-first images.
// Padding never wins, and ties share the derivative.
ct_value ct_max_pool(ct_value x, ct_ints sizes, ct_sliding sliding);
ct_value ct_min_pool(ct_value x, ct_ints sizes, ct_sliding sliding);
ct_value ct_sum_pool(ct_value x, ct_ints sizes, ct_sliding sliding);
// Padding counts as zeros, unless it is excluded.
ct_value ct_avg_pool(ct_value x, ct_ints sizes, ct_sliding sliding, bool exclude_padding);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
