#include "cotan/contract.h"
#include "dialect/op.h"

enum { TRANSPOSE_A, TRANSPOSE_B };

// The labels of axes. A batch axis has its place in the result.
enum { ROW = CT_MAX_RANK, COLUMN, INNER };

typedef struct {
  int64_t items[CT_MAX_RANK];
  int count;
} labels;

static void add_label(labels *list, int64_t label) {
  list->items[list->count++] = label;
}

static ct_values batch_of(ct_value x) {
  return ct_part(x->shape, 0, ct_rank(x) - 2);
}

// Labels x's batch axes, and drops those that would stretch: the dot repeats x along them.
static ct_value label_batch(ct_value x, ct_values batch, labels *list) {
  ct_values own = batch_of(x);
  int added = batch.count - own.count;
  ct_axes stretched = ct_unit_axes(own) & ~(ct_unit_axes(batch) >> added);
  for (int axis = 0; axis < own.count; axis++)
    if (!ct_has_axis(stretched, axis))
      add_label(list, added + axis);
  return ct_squeeze_axes(x, stretched);
}

// A vector is left as it is.
static void label_matrix(ct_value x, int64_t own, bool own_first, labels *list, labels *result) {
  if (ct_rank(x) > 1 && own_first)
    add_label(list, own);
  add_label(list, INNER);
  if (ct_rank(x) > 1 && !own_first)
    add_label(list, own);
  if (ct_rank(x) > 1)
    add_label(result, own);
}

static ct_value expand(const ct_node *op) {
  ct_value x = ct_operand(op, 0), y = ct_operand(op, 1);
  if (!ct_rank(x) || !ct_rank(y)) {
    ct_fail(op->builder, "cannot multiply %s by %s: a scalar has no axis to contract",
            ct_type_text(x), ct_type_text(y));
    return NULL;
  }
  ct_values batch = ct_broadcast_shapes(batch_of(x), x, batch_of(y), y);
  labels left = {0}, right = {0}, result = {0};
  ct_value lhs = label_batch(x, batch, &left), rhs = label_batch(y, batch, &right);
  for (int axis = 0; axis < batch.count; axis++)
    add_label(&result, axis);
  label_matrix(x, ROW, !op->attributes[TRANSPOSE_A].integer, &left, &result);
  label_matrix(y, COLUMN, op->attributes[TRANSPOSE_B].integer, &right, &result);
  return ct_dot(lhs, rhs, (ct_ints){left.count, left.items}, (ct_ints){right.count, right.items},
                (ct_ints){result.count, result.items});
}

const ct_op ct_op_matmul = {
    .name = "matmul",
    .summary = "NumPy's x @ y: leading axes broadcast, and a vector is a row or a column.",
    .operands = "tt",
    .attributes = {{"transpose_a", ATTRIBUTE_FLAG, .optional = true},
                   {"transpose_b", ATTRIBUTE_FLAG, .optional = true}},
    .expand = expand,
};

ct_value ct_matmul(ct_value x, ct_value y) {
  return CT_PLAIN(matmul, x, y);
}

ct_value ct_matmul_transposed(ct_value x, ct_value y, bool transpose_a, bool transpose_b) {
  return CT_APPLY(matmul, CT_VALUES(x, y), {.integer = transpose_a}, {.integer = transpose_b});
}
