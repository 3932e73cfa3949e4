// Taking a tensor apart along an axis, and putting one together.
#include "dialect/graph.h"

enum { AXIS, PARTS, AT };

static ct_values split_evenly(ct_value x, int64_t axis, int64_t count) {
  ct_builder *b = x->builder;
  ct_value extent = ct_extent(x, axis), size = ct_floor_div(extent, ct_size(b, count));
  if (count < 1 || count > GRAPH_MAX_OPS)
    ct_fail(b, "needs 'at', or between 1 and %d parts, not %lld", GRAPH_MAX_OPS, (long long)count);
  if (!ct_require(ct_equal(ct_mul(size, ct_size(b, count)), extent),
                  "axis {} of {type} does not divide into {} equal parts",
                  CT_VALUES(ct_size(b, axis), x, ct_size(b, count))))
    return CT_NONE;
  ct_value *parts = ct_new_values(b, (int)count), starts[CT_MAX_RANK];
  for (int i = 0; i < count; i++) {
    for (int other = 0; other < ct_rank(x); other++)
      starts[other] = other == axis ? ct_mul(size, ct_size(b, i)) : ct_size(b, 0);
    parts[i] = ct_window_at(x, (ct_values){ct_rank(x), starts}, ct_with_item(x->shape, axis, size));
  }
  return (ct_values){(int)count, parts};
}

static ct_values split(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  int64_t axis = op->attributes[AXIS].integer;
  ct_ints at = op->attributes[AT].ints;
  if (at.count < 0)
    return split_evenly(x, axis, op->attributes[PARTS].integer);
  if (op->attributes[PARTS].integer)
    ct_fail(op->builder, "takes 'parts' or 'at', not both");
  ct_value *parts = ct_new_values(op->builder, at.count + 1);
  for (int i = 0; i <= at.count; i++)
    parts[i] =
        ct_slice(x, axis, i ? at.items[i - 1] : 0, i < at.count ? at.items[i] : INT64_MAX, 1);
  return (ct_values){at.count + 1, parts};
}

const ct_op ct_op_split = {
    .name = "split",
    .summary = "x, cut along an axis into equal `parts`, or before each position in `at`.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS},
                   {"parts", ATTRIBUTE_INTEGER, .optional = true},
                   {"at", ATTRIBUTE_INTEGERS, .optional = true}},
    .expand_all = split,
};

ct_values ct_split(ct_value x, int64_t parts, int64_t axis) {
  return CT_APPLY_ALL(split, CT_VALUES(x), {.integer = axis}, {.integer = parts}, {.ints = CT_ALL});
}

ct_values ct_split_at(ct_value x, ct_ints positions, int64_t axis) {
  return CT_APPLY_ALL(split, CT_VALUES(x), {.integer = axis}, {0}, {.ints = positions});
}

static ct_value stack(const ct_node *op) {
  ct_value first = ct_operand(op, 0), *parts = ct_new_values(op->builder, op->operands.count);
  for (int i = 0; i < op->operands.count; i++) {
    ct_value x = ct_operand(op, i);
    ct_unify_shapes(first, x, "{type} and {type} must have one shape", CT_VALUES(first, x));
    parts[i] = ct_expand_dims(x, op->attributes[AXIS].integer);
  }
  return ct_concat((ct_values){op->operands.count, parts}, op->attributes[AXIS].integer);
}

const ct_op ct_op_stack = {
    .name = "stack",
    .summary = "The operands, side by side along a new axis at this place of the result.",
    .operands = "tt*",
    .attributes = {{"axis", ATTRIBUTE_INTEGER}},
    .expand = stack,
};

ct_value ct_stack(ct_values parts, int64_t axis) {
  return CT_APPLY(stack, parts, {.integer = axis});
}

// Each order is a subtraction of its own.
enum { MOST_DIFFERENCES = 1024 };

static ct_value diff(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  int64_t axis = op->attributes[AXIS].integer, order = op->attributes[1].integer;
  int64_t extent = ct_static(ct_extent(x, axis));
  if (order < 0)
    ct_fail(op->builder, "the order %lld is negative", (long long)order);
  if (order > MOST_DIFFERENCES && (extent == CT_DYNAMIC || extent > MOST_DIFFERENCES))
    ct_fail(op->builder, "the order %lld is over the limit of %d", (long long)order,
            MOST_DIFFERENCES);
  for (; order > 0 && x && ct_static(ct_extent(x, axis)); order--) {
    ct_value earlier = ct_slice(x, axis, 0, -1, 1), later = ct_slice(x, axis, 1, INT64_MAX, 1);
    x = op->dtype == CT_BOOL ? ct_not_equal(later, earlier) : ct_sub(later, earlier);
  }
  return x;
}

const ct_op ct_op_diff = {
    .name = "diff",
    .summary =
        "x[i + 1] - x[i] along an axis, taken `order` times. For bools, whether they differ.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS}, {"order", ATTRIBUTE_INTEGER}},
    .expand = diff,
};

ct_value ct_diff(ct_value x, int64_t order, int64_t axis) {
  return CT_APPLY(diff, CT_VALUES(x), {.integer = axis}, {.integer = order});
}
