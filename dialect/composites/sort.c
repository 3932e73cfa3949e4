// Sorting. A derivative follows its element to its new place.
#include "dialect/op.h"

enum { AXIS, DESCENDING };

static ct_value ordered(ct_value x, ct_value count, bool descending) {
  return CT_APPLY(order, CT_VALUES(x), {.extents = CT_VALUES(count)}, {.integer = descending});
}

static ct_value taken(ct_value x, ct_value positions, int64_t axis) {
  return CT_APPLY(gather, CT_VALUES(x, positions), {.ints = CT_INTS(axis)}, {.ints = CT_ALL});
}

static ct_value argsort(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  int64_t axis = op->attributes[AXIS].integer;
  ct_value rows = ct_swapaxes(x, axis, -1);
  return ct_swapaxes(ordered(rows, ct_extent(x, axis), op->attributes[DESCENDING].integer), axis,
                     -1);
}

const ct_op ct_op_argsort = {
    .name = "argsort",
    .summary = "The positions that sort x along an axis. It is stable, and NaN is the largest.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS}, {"descending", ATTRIBUTE_FLAG, .optional = true}},
    .expand = argsort,
};

static ct_value sort(const ct_node *op) {
  return taken(ct_operand(op, 0), argsort(op), op->attributes[AXIS].integer);
}

const ct_op ct_op_sort = {
    .name = "sort",
    .summary = "x in order along an axis. It is stable, and NaN is the largest.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS}, {"descending", ATTRIBUTE_FLAG, .optional = true}},
    .expand = sort,
};

static ct_values top_k(const ct_node *op) {
  ct_value x = ct_operand(op, 0), positions = ordered(x, ct_at(op->attributes[0].extents, 0), true);
  return ct_join(op->builder, CT_VALUES(taken(x, positions, -1), positions), CT_NONE);
}

const ct_op ct_op_top_k = {
    .name = "top_k",
    .summary = "The k largest along the last axis, in order, then their positions.",
    .operands = "t",
    .attributes = {{"k", ATTRIBUTE_EXTENT}},
    .expand_all = top_k,
};

ct_value ct_argsort(ct_value x, int64_t axis, bool descending) {
  return CT_APPLY(argsort, CT_VALUES(x), {.integer = axis}, {.integer = descending});
}

ct_value ct_sort(ct_value x, int64_t axis, bool descending) {
  return CT_APPLY(sort, CT_VALUES(x), {.integer = axis}, {.integer = descending});
}

ct_values ct_top_k(ct_value x, ct_value k) {
  return CT_APPLY_ALL(top_k, CT_VALUES(x), {.extents = CT_VALUES(k)});
}
