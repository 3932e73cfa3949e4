// Activations, and the functions that turn logits into probabilities and losses.
#include "dialect/composites/activations.h"

#include "cotan/math.h"
#include "cotan/nn.h"

#include <math.h>

static ct_value relu(const ct_node *op) {
  ct_value x = ct_operand(op, 0), zero = ct_scalar_like(x, 0);
  return ct_where(ct_less_equal(x, zero), zero, x);
}

const ct_op ct_op_relu = {
    .name = "relu",
    .summary = "The larger of x and 0. Its derivative at 0 is 0.",
    .operands = "t",
    .dtypes = CT_NUMBERS,
    .expand = relu,
};

ct_value ct_relu(ct_value x) {
  return CT_PLAIN(relu, x);
}

// Neither form adds 1 to a number near -1, so the left tail keeps its precision.
static ct_value gelu(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  if (op->attributes[0].integer)
    return ct_mul(ct_mul(x, ct_scalar_like(x, 0.5)),
                  ct_erfc(ct_mul(x, ct_scalar_like(x, -M_SQRT1_2))));
  // (1 + tanh(u)) / 2 is sigmoid(2u), where u = sqrt(2 / pi) (x + 0.044715 x^3).
  double slope = M_SQRT2 * M_2_SQRTPI;
  ct_value factor =
      ct_add(ct_mul(ct_square(x), ct_scalar_like(x, 0.044715 * slope)), ct_scalar_like(x, slope));
  return ct_mul(x, ct_sigmoid(ct_mul(x, factor)));
}

const ct_op ct_op_gelu = {
    .name = "gelu",
    .summary = "x times the normal distribution function at x; unless exact, its form in tanh.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"exact", ATTRIBUTE_FLAG, .optional = true}},
    .expand = gelu,
};

ct_value ct_gelu(ct_value x, bool exact) {
  return CT_APPLY(gelu, CT_VALUES(x), {.integer = exact});
}

static ct_value silu(const ct_node *op) {
  return ct_mul(ct_operand(op, 0), ct_sigmoid(ct_operand(op, 0)));
}

const ct_op ct_op_silu = {
    .name = "silu",
    .summary = "x * sigmoid(x).",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .expand = silu,
};

ct_value ct_silu(ct_value x) {
  return CT_PLAIN(silu, x);
}

softmax_parts softmax_parts_of(ct_value x, ct_axes axes) {
  if (!x)
    return (softmax_parts){0};
  softmax_parts parts = {ct_stop_gradient(ct_max_or_lowest(x, axes))};
  parts.shifted = ct_sub(x, ct_broadcast(parts.shift, x->shape, axes));
  parts.terms = ct_exp(parts.shifted);
  parts.total = ct_total(parts.terms, axes);
  return parts;
}

static ct_value softmax(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_axes axes = op->attributes[0].axes;
  softmax_parts parts = softmax_parts_of(x, axes);
  // The total lies between 1 and the count, so its reciprocal is safe.
  return ct_mul(parts.terms, ct_broadcast(ct_reciprocal(parts.total), x->shape, axes));
}

const ct_op ct_op_softmax = {
    .name = "softmax",
    .summary = "exp(x) over its sum along these axes, without overflow.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES}},
    .expand = softmax,
};

ct_value ct_softmax(ct_value x, ct_ints axes) {
  return CT_APPLY(softmax, CT_VALUES(x), {.ints = axes});
}

static ct_value log_softmax(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_axes axes = op->attributes[0].axes;
  softmax_parts parts = softmax_parts_of(x, axes);
  return ct_sub(parts.shifted, ct_broadcast(ct_log(parts.total), x->shape, axes));
}

const ct_op ct_op_log_softmax = {
    .name = "log_softmax",
    .summary = "x less its logsumexp along these axes.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES}},
    .expand = log_softmax,
};

ct_value ct_log_softmax(ct_value x, ct_ints axes) {
  return CT_APPLY(log_softmax, CT_VALUES(x), {.ints = axes});
}

// A negative label is an error and does not wrap: other libraries give it meanings of their own.
static ct_value loss_of_classes(ct_value logits, ct_value labels) {
  ct_builder *b = logits->builder;
  int axis = ct_rank(logits) - 1;
  softmax_parts parts = softmax_parts_of(logits, ct_axis(axis));
  if (!parts.total || !ct_unify_shapes(parts.total, labels,
                                       "the logits, {type}, need a class for each row: not {type}",
                                       CT_VALUES(logits, labels)))
    return NULL;
  ct_value label = ct_cast(labels, CT_I64), classes = ct_extent(logits, axis);
  ct_value ok = ct_logical_and(ct_less_equal(ct_size(b, 0), label), ct_less(label, classes));
  label = CT_APPLY(check, CT_VALUES(label, ok, label, classes),
                   {.text = "ct.cross_entropy: label {} is not one of the {} classes"});
  ct_value chosen =
      CT_APPLY(gather, CT_VALUES(logits, label), {.axes = ct_axis(axis)}, {.ints = CT_ALL});
  return ct_sub(ct_log(parts.total), ct_sub(chosen, parts.shift));
}

// A class with no weight adds nothing, even when its logit is -inf.
static ct_value loss_of_weights(ct_value logits, ct_value labels) {
  if (!ct_unify_shapes(logits, labels, "the logits, {type}, need a weight for each: not {type}",
                       CT_VALUES(logits, labels)))
    return NULL;
  ct_value surprise = ct_negate(ct_log_softmax(logits, CT_INTS(-1)));
  ct_value excluded = ct_logical_and(ct_equal(labels, ct_scalar_like(labels, 0)),
                                     ct_equal(surprise, ct_scalar_like(logits, INFINITY)));
  return ct_sum(ct_mul(labels, ct_where(excluded, ct_scalar_like(logits, 0), surprise)),
                CT_INTS(-1));
}

static ct_value cross_entropy(const ct_node *op) {
  ct_value logits = ct_operand(op, 0), labels = ct_operand(op, 1);
  if (!ct_rank(logits)) {
    ct_fail(op->builder, "the logits, %s, need an axis of classes", ct_type_text(logits));
    return NULL;
  }
  bool weighs = ct_is_float(labels->dtype);
  return weighs ? loss_of_weights(logits, ct_cast(labels, logits->dtype))
                : loss_of_classes(logits, labels);
}

const ct_op ct_op_cross_entropy = {
    .name = "cross_entropy",
    .summary = "The loss of each row of logits, given its class, or a probability for each class.",
    .operands = "ta",
    .dtypes = CT_FLOATS,
    .expand = cross_entropy,
};

ct_value ct_cross_entropy(ct_value logits, ct_value labels) {
  return CT_PLAIN(cross_entropy, logits, labels);
}
