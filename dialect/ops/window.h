// What the ops on sliding windows share.
#ifndef COTAN_DIALECT_OPS_WINDOW_H
#define COTAN_DIALECT_OPS_WINDOW_H

#include "dialect/op.h"

// Each list has an item for each of the axes, in order.
typedef struct {
  ct_axes axes;
  ct_values sizes;
  ct_ints strides, dilations;
} window;

ct_value window_of(ct_value x, window w);
// The axes of that result that run within a window.
ct_axes window_offset_axes(ct_axes axes);
// The distance from a window's first element to just past its last.
ct_value window_span(ct_value size, int64_t dilation);
// Checks a list attribute of `count` steps. An absent one becomes all ones.
bool window_steps(const ct_node *op, int attribute, int count, ct_ints *steps);

// The sum of the windows `y`, each in its place in a tensor of this shape, as a correlation. Null
// unless y is a product of one tensor over the positions and another over the offsets.
ct_value window_correlate(ct_value y, window w, ct_values shape);

// How a composite pads. These are its first attributes.
enum { SLIDING_STRIDES, SLIDING_DILATIONS, SLIDING_PADDING, SLIDING_SAME, SLIDING_COUNT };

#define SLIDING_ATTRIBUTES                                                                         \
  {"strides", ATTRIBUTE_INTEGERS, .optional = true},                                               \
      {"dilations", ATTRIBUTE_INTEGERS, .optional = true},                                         \
      {"padding", ATTRIBUTE_INTEGERS, .optional = true}, {                                         \
    "same", ATTRIBUTE_FLAG, .optional = true                                                       \
  }

// An empty list from a host is an absent one.
static inline ct_setting optional_list(ct_ints list) {
  return (ct_setting){.ints = list.count ? list : CT_ALL};
}

#define SLIDING_SETTINGS(s)                                                                        \
  optional_list((s).strides), optional_list((s).dilations), optional_list((s).padding), {          \
    .integer = (s).same                                                                            \
  }

// Fills in w's steps from those attributes, and gives x with their padding.
ct_value sliding_pad(const ct_node *op, ct_value x, ct_value fill, window *w);

#endif
