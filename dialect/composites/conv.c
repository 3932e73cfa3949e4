// Convolution: a dot of the weights with the windows of the padded input.
#include "cotan/nn.h"
#include "dialect/ops/window.h"

enum { INPUT_DILATIONS = SLIDING_COUNT, GROUPS, CHANNELS_LAST };

// With this many outputs in a group, a vector's lanes run along them. With fewer they run along the
// last spatial axis, if that is how x is stored.
enum { FEWEST_OUTPUTS_FOR_LANES = 8 };

// Labels. Spatial axis i has POSITION + i, and OFFSET + i within a window.
enum { BATCH, GROUP, INPUT, OUTPUT, POSITION };
enum { OFFSET = POSITION + CT_MAX_RANK };

typedef struct {
  int64_t items[2 * CT_MAX_RANK];
  int count;
} labels;

static void add_label(labels *list, int64_t label) {
  list->items[list->count++] = label;
}

static ct_ints all_of(const labels *list) {
  return (ct_ints){list->count, list->items};
}

// The axes of x, w and the result, in the layout that is computed in.
typedef struct {
  bool channels_last;
  int spatial; // how many
  int64_t groups;
} layout;

static ct_axes spatial_axes(layout l) {
  return ct_first_axes(l.spatial) << (l.channels_last ? 1 : 2);
}

static int channel_axis(layout l) {
  return l.channels_last ? l.spatial + 1 : 1;
}

static int output_axis(layout l) {
  return l.channels_last ? l.spatial + 1 : 0;
}

static void add_grouped(labels *list, layout l, int64_t label) {
  if (l.groups > 1)
    add_label(list, GROUP);
  add_label(list, label);
}

static labels image_labels(layout l, int64_t channel, bool windowed) {
  labels list = {{BATCH}, 1};
  if (!l.channels_last)
    add_grouped(&list, l, channel);
  for (int i = 0; i < l.spatial; i++) {
    add_label(&list, POSITION + i);
    if (windowed)
      add_label(&list, OFFSET + i);
  }
  if (l.channels_last)
    add_grouped(&list, l, channel);
  return list;
}

static labels weight_labels(layout l) {
  labels list = {0};
  if (!l.channels_last) {
    add_grouped(&list, l, OUTPUT);
    add_label(&list, INPUT);
  }
  for (int i = 0; i < l.spatial; i++)
    add_label(&list, OFFSET + i);
  if (l.channels_last) {
    add_label(&list, INPUT);
    add_grouped(&list, l, OUTPUT);
  }
  return list;
}

// x, with `count` axes from `axis` on replaced by these.
static ct_value regrouped(ct_value x, int axis, int count, ct_values extents) {
  if (!x)
    return NULL;
  ct_values head = ct_join(x->builder, ct_part(x->shape, 0, axis), extents);
  return ct_reshape_to(x, ct_join(x->builder, head, ct_part(x->shape, axis + count, ct_rank(x))));
}

static ct_value spread(const ct_node *op, ct_value x, layout l) {
  ct_builder *b = op->builder;
  ct_ints dilations;
  if (!x || !window_steps(op, INPUT_DILATIONS, l.spatial, &dilations))
    return NULL;
  int rank = ct_rank(x);
  ct_value zero = ct_size(b, 0), one = ct_size(b, 1), starts[CT_MAX_RANK], extents[CT_MAX_RANK];
  int64_t steps[CT_MAX_RANK];
  bool spreads = false;
  for (int axis = 0, i = 0; axis < rank; axis++) {
    starts[axis] = zero;
    steps[axis] = ct_has_axis(spatial_axes(l), axis) ? dilations.items[i++] : 1;
    extents[axis] = ct_extent(x, axis);
    if (steps[axis] == 1)
      continue;
    ct_value last = ct_mul(ct_sub(extents[axis], one), ct_size(b, steps[axis]));
    extents[axis] = ct_maximum(ct_add(last, one), zero);
    spreads = true;
  }
  if (!spreads)
    return x;
  ct_value zeros =
      ct_broadcast(ct_scalar_like(x, 0), (ct_values){rank, extents}, ct_first_axes(rank));
  return CT_APPLY(scatter_slice, CT_VALUES(zeros, x), {.extents = {rank, starts}},
                  {.ints = {rank, steps}});
}

static ct_value convolve(const ct_node *op, ct_value x, ct_value w, layout l) {
  ct_builder *b = op->builder;
  if (!x || !w)
    return NULL;
  int first = l.channels_last ? 0 : 2;
  window slide = {spatial_axes(l), ct_part(w->shape, first, first + l.spatial)};
  ct_value outputs = ct_extent(w, output_axis(l)), groups = ct_size(b, l.groups);
  ct_value inputs = ct_extent(w, l.channels_last ? l.spatial : 1);
  // A channel of its own usually feeds one output, too few for lanes. Where that count is not
  // known, each output takes a copy of its channel, and is then a group by itself.
  if (l.groups > 1 && ct_static(inputs) == 1 && ct_static(outputs) == CT_DYNAMIC) {
    ct_value channels = ct_floor_div(ct_iota(outputs, CT_I64), ct_floor_div(outputs, groups));
    x = ct_contiguous(ct_take(x, channels, channel_axis(l), "clip"));
    groups = outputs;
    if (!x)
      return NULL;
  }
  x = sliding_pad(op, spread(op, x, l), ct_scalar_like(x, 0), &slide);
  if (l.groups > 1) {
    x = regrouped(x, channel_axis(l), 1, CT_VALUES(groups, inputs));
    ct_value each = groups == outputs ? ct_size(b, 1) : ct_floor_div(outputs, groups);
    w = regrouped(w, output_axis(l), 1, CT_VALUES(groups, each));
    slide.axes <<= !l.channels_last;
  }
  labels lhs = image_labels(l, INPUT, true), rhs = weight_labels(l);
  labels result = image_labels(l, OUTPUT, false);
  ct_value y = ct_dot(window_of(x, slide), w, all_of(&lhs), all_of(&rhs), all_of(&result));
  return l.groups > 1 ? regrouped(y, channel_axis(l), 2, CT_VALUES(outputs)) : y;
}

static ct_value convolve_transposed(const ct_node *op, ct_value x, ct_value w, layout l) {
  int rank = l.spatial + 2;
  int64_t image[CT_MAX_RANK] = {0}, weights[CT_MAX_RANK], back[CT_MAX_RANK] = {0, rank - 1};
  for (int i = 0; i < l.spatial; i++) {
    image[1 + i] = weights[i] = 2 + i;
    back[2 + i] = 1 + i;
  }
  image[rank - 1] = weights[rank - 2] = 1;
  weights[rank - 1] = 0;
  l.channels_last = true;
  ct_value y = convolve(op, ct_contiguous(ct_transpose(x, (ct_ints){rank, image})),
                        ct_contiguous(ct_transpose(w, (ct_ints){rank, weights})), l);
  return ct_transpose(ct_contiguous(y), (ct_ints){rank, back});
}

static bool check(ct_value x, ct_value w, layout l) {
  ct_builder *b = x->builder;
  if (l.spatial < 0 || ct_rank(w) != ct_rank(x))
    return ct_fail(b, "the input, %s, and the weights, %s, must have one rank, of 2 or more",
                   ct_type_text(x), ct_type_text(w));
  if (l.groups < 1)
    return ct_fail(b, "'groups' is negative");
  ct_value groups = ct_size(b, l.groups), channels = ct_extent(x, channel_axis(l));
  ct_value inputs = ct_extent(w, l.channels_last ? l.spatial : 1);
  ct_value outputs = ct_extent(w, output_axis(l));
  return ct_unify(channels, ct_mul(inputs, groups),
                  l.groups > 1 ? "the input, {type}, has {} channels, and the weights, {type}, "
                                 "take {} for each of {} groups"
                               : "the input, {type}, has {} channels, and the weights, {type}, "
                                 "take {}",
                  ct_part(CT_VALUES(x, channels, w, inputs, groups), 0, l.groups > 1 ? 5 : 4)) &&
         ct_require(ct_equal(outputs, ct_mul(ct_floor_div(outputs, groups), groups)),
                    "the {} outputs of {type} do not divide into {} groups",
                    CT_VALUES(outputs, w, groups));
}

static ct_value expand(const ct_node *op) {
  ct_value x = ct_operand(op, 0), w = ct_operand(op, 1);
  int64_t groups = op->attributes[GROUPS].integer;
  layout l = {op->attributes[CHANNELS_LAST].integer, ct_rank(x) - 2, groups ? groups : 1};
  if (!check(x, w, l))
    return NULL;
  int64_t outputs = ct_static(ct_extent(w, output_axis(l)));
  bool is_wide = outputs == CT_DYNAMIC || outputs / l.groups >= FEWEST_OUTPUTS_FOR_LANES;
  return (is_wide && !l.channels_last ? convolve_transposed : convolve)(op, x, w, l);
}

const ct_op ct_op_conv = {
    .name = "conv",
    .summary =
        "The correlation of x, (batch, channels, space...), with w, (outputs, channels / "
        "groups, space...). With channels last, w is (space..., channels / groups, outputs).",
    .operands = "tt",
    .attributes = {SLIDING_ATTRIBUTES,
                   {"input_dilations", ATTRIBUTE_INTEGERS, .optional = true},
                   {"groups", ATTRIBUTE_INTEGER, .optional = true},
                   {"channels_last", ATTRIBUTE_FLAG, .optional = true}},
    .expand = expand,
};

ct_value ct_conv(ct_value x, ct_value w, ct_conv_options options) {
  return CT_APPLY(conv, CT_VALUES(x, w), SLIDING_SETTINGS(options.sliding),
                  optional_list(options.input_dilations), {.integer = options.groups},
                  {.integer = options.channels_last});
}
