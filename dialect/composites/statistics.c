// Reductions that are built from sums and extremes.
#include "dialect/op.h"

#include <math.h>

enum { AXES, DDOF };

static ct_axes axes_of(const ct_node *op) {
  return op->attributes[AXES].axes;
}

static ct_value count_of(const ct_node *op) {
  return ct_count(op->builder, ct_operand(op, 0)->shape, axes_of(op));
}

static ct_value mean(const ct_node *op) {
  return ct_div(ct_total(ct_operand(op, 0), axes_of(op)), count_of(op));
}

const ct_op ct_op_mean = {
    .name = "mean",
    .summary = "The mean over these axes; by default, all.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true}},
    .expand = mean,
};

static ct_value variance(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  ct_value deviation = ct_sub(x, ct_broadcast(mean(op), x->shape, axes_of(op)));
  ct_value freedom = ct_sub(count_of(op), ct_size(b, op->attributes[DDOF].integer));
  return ct_div(ct_total(ct_square(deviation), axes_of(op)), ct_maximum(freedom, ct_size(b, 0)));
}

const ct_op ct_op_var = {
    .name = "var",
    .summary = "The sum of squared deviations over these axes, divided by their count less ddof.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true},
                   {"ddof", ATTRIBUTE_INTEGER, .optional = true}},
    .expand = variance,
};

static ct_value deviation(const ct_node *op) {
  return ct_sqrt(variance(op));
}

const ct_op ct_op_std = {
    .name = "std",
    .summary = "The square root of ct.var.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true},
                   {"ddof", ATTRIBUTE_INTEGER, .optional = true}},
    .expand = deviation,
};

static ct_value norm(const ct_node *op) {
  ct_value squares = ct_total(ct_square(ct_operand(op, 0)), axes_of(op));
  ct_value zero = ct_scalar_like(squares, 0);
  return ct_where(ct_equal(squares, zero), zero, ct_sqrt(squares));
}

const ct_op ct_op_norm = {
    .name = "norm",
    .summary = "The Euclidean length over these axes. Its derivative at 0 is 0.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true}},
    .expand = norm,
};

// Any shift gives the same function, so the shift needs no derivative.
static ct_value logsumexp(const ct_node *op) {
  ct_value x = ct_operand(op, 0), top = ct_stop_gradient(ct_max_or_lowest(x, axes_of(op)));
  top = ct_where(ct_less(ct_abs(top), ct_scalar_like(x, INFINITY)), top, ct_scalar_like(x, 0));
  ct_value terms = ct_exp(ct_sub(x, ct_broadcast(top, x->shape, axes_of(op))));
  return ct_add(ct_log(ct_total(terms, axes_of(op))), top);
}

const ct_op ct_op_logsumexp = {
    .name = "logsumexp",
    .summary = "log(sum(exp(x))) over these axes, without overflow.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true}},
    .expand = logsumexp,
};

static ct_value all(const ct_node *op) {
  return ct_logical_not(ct_total(ct_logical_not(ct_operand(op, 0)), axes_of(op)));
}

const ct_op ct_op_all = {
    .name = "all",
    .summary = "Whether all hold, over these axes.",
    .operands = "c",
    .attributes = {{"axes", ATTRIBUTE_AXES, .optional = true}},
    .expand = all,
};

ct_value ct_mean(ct_value x, ct_ints axes) {
  return CT_APPLY(mean, CT_VALUES(x), {.ints = axes});
}

ct_value ct_var(ct_value x, ct_ints axes, int64_t ddof) {
  return CT_APPLY(var, CT_VALUES(x), {.ints = axes}, {.integer = ddof});
}

ct_value ct_std(ct_value x, ct_ints axes, int64_t ddof) {
  return CT_APPLY(std, CT_VALUES(x), {.ints = axes}, {.integer = ddof});
}

ct_value ct_norm(ct_value x, ct_ints axes) {
  return CT_APPLY(norm, CT_VALUES(x), {.ints = axes});
}

ct_value ct_logsumexp(ct_value x, ct_ints axes) {
  return CT_APPLY(logsumexp, CT_VALUES(x), {.ints = axes});
}

ct_value ct_all(ct_value x, ct_ints axes) {
  return CT_APPLY(all, CT_VALUES(x), {.ints = axes});
}
