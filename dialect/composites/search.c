// Looking values up in a sorted vector.
#include "dialect/op.h"

static bool check_vector(ct_value x) {
  return ct_rank(x) == 1 || ct_refuse(x->builder, "{type} must be a vector", CT_VALUES(x));
}

static ct_value element(ct_value vector, ct_value index) {
  return CT_APPLY(gather, CT_VALUES(vector, index), {.axes = ct_axis(0)}, {.ints = CT_ALL});
}

// In a sort's order, which ends with NaN.
static ct_value precedes(ct_value x, ct_value y) {
  return ct_logical_and(ct_equal(x, x), ct_logical_not(ct_less_equal(y, x)));
}

typedef struct {
  ct_value sorted, values;
  bool right;
} search;

// The carries are how many elements are known to come first, and how many more to try.
static void halve(const ct_value *in, ct_value *out, void *data) {
  const search *s = data;
  ct_builder *b = s->sorted->builder;
  ct_value tried = ct_add(in[0], in[1]);
  ct_value last = CT_APPLY(gather, CT_VALUES(s->sorted, ct_sub(tried, ct_size(b, 1))),
                           {.axes = ct_axis(0)}, {.ints = CT_ALL}, {0}, {.integer = true});
  ct_value passed =
      s->right ? ct_logical_not(precedes(s->values, last)) : precedes(last, s->values);
  out[0] =
      ct_where(ct_logical_and(passed, ct_less_equal(tried, ct_extent(s->sorted, 0))), tried, in[0]);
  out[1] = ct_floor_div(in[1], ct_size(b, 2));
}

static ct_value searchsorted(const ct_node *op) {
  ct_builder *b = op->builder;
  search s = {ct_stop_gradient(ct_operand(op, 0)), ct_stop_gradient(ct_operand(op, 1)),
              op->attributes[0].integer};
  if (!s.sorted || !s.values || !check_vector(s.sorted))
    return NULL;
  // The highest power of two in the extent, and its number of bits.
  ct_value extent = ct_extent(s.sorted, 0), stride = ct_size(b, 1), steps = stride;
  for (int bits = 32; bits; bits /= 2) {
    ct_value factor = ct_size(b, INT64_C(1) << bits);
    ct_value fits = ct_less_equal(factor, ct_floor_div(extent, stride));
    stride = ct_where(fits, ct_mul(stride, factor), stride);
    steps = ct_where(fits, ct_add(steps, ct_size(b, bits)), steps);
  }
  ct_value none = ct_broadcast_to(ct_size(b, 0), s.values->shape);
  return ct_at(ct_scan(b, (ct_scan_options){CT_VALUES(none, stride), .length = steps, .step = halve,
                                            .data = &s}),
               0);
}

const ct_op ct_op_searchsorted = {
    .name = "searchsorted",
    .summary =
        "Where each value would go in a sorted vector: before its equals, or to their right.",
    .operands = "tt",
    .attributes = {{"right", ATTRIBUTE_FLAG, .optional = true}},
    .expand = searchsorted,
};

ct_value ct_searchsorted(ct_value sorted, ct_value values, bool right) {
  return CT_APPLY(searchsorted, CT_VALUES(sorted, values), {.integer = right});
}

static ct_value interp(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), xs = ct_operand(op, 1), ys = ct_operand(op, 2);
  if (!check_vector(xs) ||
      !ct_unify_shapes(xs, ys, "{type} and {type} must have one shape", CT_VALUES(xs, ys)))
    return NULL;
  // Beyond either end both neighbours are the same point, as a gather clamps.
  ct_value next = ct_searchsorted(xs, x, true), previous = ct_sub(next, ct_size(b, 1));
  ct_value x0 = element(xs, previous), x1 = element(xs, next), y0 = element(ys, previous);
  ct_value level = ct_logical_and(ct_equal(x0, x1), ct_equal(x, x));
  ct_value along = ct_div(ct_sub(x, x0), ct_sub(x1, x0));
  return ct_where(level, y0, ct_add(y0, ct_mul(along, ct_sub(element(ys, next), y0))));
}

const ct_op ct_op_interp = {
    .name = "interp",
    .summary = "At x, the straight lines through the points (xs, ys), level beyond both ends.",
    .operands = "ttt",
    .dtypes = CT_FLOATS,
    .expand = interp,
};

ct_value ct_interp(ct_value x, ct_value xs, ct_value ys) {
  return CT_PLAIN(interp, x, xs, ys);
}
