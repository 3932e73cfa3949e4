// Ops that compare each element, and choose by the outcome.
#include "cotan/math.h"
#include "dialect/op.h"

#include <math.h>

static ct_value expand_sign(const ct_node *op) {
  ct_value x = ct_stop_gradient(ct_operand(op, 0)), zero = ct_int(op->builder, 0);
  ct_value rest =
      ct_is_unsigned(op->dtype) ? x : ct_where(ct_less(x, zero), ct_int(op->builder, -1), x);
  return ct_where(ct_less(zero, x), ct_int(op->builder, 1), rest);
}

const ct_op ct_op_sign = {
    .name = "sign",
    .summary = "1 or -1 by each element's sign; a zero or NaN is its own. Its derivative is 0.",
    .operands = "t",
    .dtypes = CT_NUMBERS,
    .expand = expand_sign,
};

ct_value ct_sign(ct_value x) {
  return CT_PLAIN(sign, x);
}

static ct_value expand_clip(const ct_node *op) {
  return ct_minimum(ct_maximum(ct_operand(op, 0), ct_operand(op, 1)), ct_operand(op, 2));
}

const ct_op ct_op_clip = {
    .name = "clip",
    .summary = "minimum(maximum(x, low), high).",
    .operands = "ttt",
    .expand = expand_clip,
};

ct_value ct_clip(ct_value x, ct_value low, ct_value high) {
  return CT_PLAIN(clip, x, low, high);
}

static ct_value expand_isnan(const ct_node *op) {
  return ct_not_equal(ct_operand(op, 0), ct_operand(op, 0));
}

const ct_op ct_op_isnan = {
    .name = "isnan",
    .summary = "Whether each element is NaN.",
    .operands = "t",
    .expand = expand_isnan,
};

ct_value ct_isnan(ct_value x) {
  return CT_PLAIN(isnan, x);
}

static ct_value expand_isinf(const ct_node *op) {
  return ct_equal(ct_abs(ct_operand(op, 0)), ct_float(op->builder, INFINITY));
}

const ct_op ct_op_isinf = {
    .name = "isinf",
    .summary = "Whether each element is an infinity.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .expand = expand_isinf,
};

ct_value ct_isinf(ct_value x) {
  return CT_PLAIN(isinf, x);
}

static ct_value expand_isfinite(const ct_node *op) {
  return ct_less(ct_abs(ct_operand(op, 0)), ct_float(op->builder, INFINITY));
}

const ct_op ct_op_isfinite = {
    .name = "isfinite",
    .summary = "Whether each element is neither an infinity nor NaN.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .expand = expand_isfinite,
};

ct_value ct_isfinite(ct_value x) {
  return CT_PLAIN(isfinite, x);
}

static ct_value expand_case(const ct_node *op) {
  int count = op->operands.count;
  if (count % 2 == 0) {
    ct_fail(op->builder,
            "takes a predicate and a value for each case, then a default, and has %d "
            "operands",
            count);
    return NULL;
  }
  ct_value chosen = ct_operand(op, count - 1);
  for (int i = count - 3; i >= 0; i -= 2)
    chosen = ct_where(ct_operand(op, i), ct_operand(op, i + 1), chosen);
  return chosen;
}

const ct_op ct_op_case = {
    .name = "case",
    .summary =
        "Of pairs of a predicate and a value, the first value whose predicate holds, else the "
        "last operand. The others add exactly 0 to a derivative.",
    .operands = "tt*",
    .has_predicates = true,
    .expand = expand_case,
};

ct_value ct_case(ct_values operands) {
  return CT_APPLY(case, operands, {0});
}
