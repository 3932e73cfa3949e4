// Running sums, products and extremes along an axis, from its start or from its end.
#include "dialect/lowering.h"

#include <math.h>

enum { AXIS, REVERSE };

static int64_t axis_of(const ct_node *op) {
  return op->attributes[AXIS].integer;
}

static bool is_reversed(const ct_node *op) {
  return op->attributes[REVERSE].integer;
}

static bool shape(ct_node *op) {
  if (op->dtype == CT_BOOL) {
    op->dtype = CT_I64;
    op->operands = ct_with_item(op->operands, 0, ct_cast(ct_operand(op, 0), CT_I64));
  }
  return ct_operand(op, 0) && ct_shape_same(op);
}

static ct_value transpose_cumsum(const ct_node *op, int operand, ct_value cotangent) {
  (void)operand;
  return ct_cumsum(cotangent, axis_of(op), !is_reversed(op));
}

static void recur(const ct_value *in, ct_value *out, void *data) {
  (void)data;
  out[0] = out[1] = ct_add(ct_mul(in[0], in[1]), in[2]);
}

// dy[i] = dy[i - 1] x[i] + y[i - 1] dx[i], as a loop: a closed form would divide by x.
static ct_value jvp_cumprod(const ct_jvp_args *op) {
  ct_builder *b = op->node->builder;
  ct_value x = op->operands[0];
  int64_t axis = axis_of(op->node);
  bool reverse = is_reversed(op->node);
  ct_value news = ct_mul(op->tangents[0], ct_shifted(op->result, axis, reverse, 1));
  ct_value first =
      ct_broadcast_to(ct_scalar_like(x, 0), ct_without_axes(b, x->shape, ct_axis(axis)));
  ct_scan_options loop = {CT_VALUES(first),
                          CT_VALUES(ct_moveaxis(x, axis, 0), ct_moveaxis(news, axis, 0)),
                          .y_count = 1, .reverse = reverse, .step = recur};
  return ct_moveaxis(ct_at(ct_scan(b, loop), 1), 0, axis);
}

// The tangent of the latest element to reach the extreme, or to be NaN.
static ct_value jvp_extreme(const ct_jvp_args *op) {
  ct_value x = op->operands[0];
  int64_t axis = axis_of(op->node);
  bool reverse = is_reversed(op->node);
  ct_value at = ct_positions(x->builder, x->shape, axis, CT_I64);
  ct_value leads = ct_logical_or(ct_equal(x, op->result), ct_not_equal(x, x));
  at = ct_where(leads, at, ct_scalar_like(at, reverse ? INFINITY : 0));
  return CT_APPLY(gather,
                  CT_VALUES(op->tangents[0], (reverse ? ct_cummin : ct_cummax)(at, axis, reverse)),
                  {.axes = ct_axis(axis)}, {.ints = CT_ALL});
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  combining kind = op->op == &ct_op_cumsum ? COMBINE_ADD : COMBINE_MUL;
  if (op->op == &ct_op_cummax || op->op == &ct_op_cummin)
    kind = op->op == &ct_op_cummax ? COMBINE_MAX : COMBINE_MIN;
  return lower_cumulative(l, op, kind, axis_of(op), is_reversed(op));
}

#define RUNNING(op, text, ...)                                                                     \
  const ct_op ct_op_##op = {                                                                       \
      .name = #op,                                                                                 \
      .summary = (text),                                                                           \
      .operands = "t",                                                                             \
      .attributes = {{"axis", ATTRIBUTE_AXIS}, {"reverse", ATTRIBUTE_FLAG, .optional = true}},     \
      .batch = ct_batch_leading,                                                                   \
      .lower = lower,                                                                              \
      __VA_ARGS__};                                                                                \
  ct_value ct_##op(ct_value x, int64_t axis, bool reverse) {                                       \
    return CT_APPLY(op, CT_VALUES(x), {.integer = axis}, {.integer = reverse});                    \
  }

RUNNING(cumsum, "Running sums along an axis. Bools are summed as i64.", .shape = shape,
        .linear = true, .transpose = transpose_cumsum)
RUNNING(cumprod, "Running products along an axis. Bools are multiplied as i64.", .shape = shape,
        .jvp = jvp_cumprod)
RUNNING(cummax,
        "The largest so far along an axis. The latest of those that tie has the derivative.",
        .shape = ct_shape_same, .jvp = jvp_extreme)
RUNNING(cummin,
        "The smallest so far along an axis. The latest of those that tie has the derivative.",
        .shape = ct_shape_same, .jvp = jvp_extreme)

ct_value ct_shifted(ct_value x, int64_t axis, bool back, double fill) {
  if (!x)
    return NULL;
  int64_t none[CT_MAX_RANK] = {0}, one[CT_MAX_RANK] = {0};
  ct_value starts[CT_MAX_RANK];
  one[axis] = 1;
  ct_ints before = {ct_rank(x), back ? none : one}, after = {ct_rank(x), back ? one : none};
  return ct_window_at(ct_pad(x, ct_scalar_like(x, fill), before, after),
                      ct_sizes(x->builder, after, starts), x->shape);
}
