// A matrix's diagonals. An offset counts those above the main one.
#include "dialect/op.h"

enum { OFFSET, ROWS, COLUMNS };

// Beyond these bounds all offsets are alike, and within them none overflows.
static int64_t offset_of(const ct_node *op) {
  int64_t offset = op->attributes[OFFSET].integer;
  offset = offset < -CT_MAX_ELEMENTS ? -CT_MAX_ELEMENTS : offset;
  return offset > CT_MAX_ELEMENTS ? CT_MAX_ELEMENTS : offset;
}

// How each element's column, less the offset, compares with its row.
static ct_value compared(const ct_node *op, ct_values shape,
                         ct_value (*relation)(ct_value, ct_value)) {
  ct_builder *b = op->builder;
  if (shape.count < 2) {
    ct_fail(b, "needs two axes, not %d", shape.count);
    return NULL;
  }
  ct_values matrix = ct_part(shape, shape.count - 2, shape.count);
  ct_value reach =
      ct_add(ct_add(matrix.items[0], matrix.items[1]), ct_abs(ct_size(b, offset_of(op))));
  ct_dtype dtype = ct_position_dtype(reach);
  ct_value row = ct_add(ct_positions(b, matrix, 0, dtype), ct_int(b, offset_of(op)));
  return ct_broadcast_to(relation(ct_positions(b, matrix, 1, dtype), row), shape);
}

static ct_value eye(const ct_node *op) {
  return ct_cast(compared(op, op->attributes[1].extents, ct_equal), op->attributes[2].dtype);
}

const ct_op ct_op_eye = {
    .name = "eye",
    .summary = "Ones on a diagonal of the last two axes, and zeros elsewhere.",
    .operands = "",
    .attributes = {{"offset", ATTRIBUTE_INTEGER, .optional = true},
                   {"shape", ATTRIBUTE_SHAPE},
                   {"dtype", ATTRIBUTE_DTYPE}},
    .expand = eye,
};

static ct_value triangle(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  ct_value kept = compared(op, x->shape, op->op == &ct_op_tril ? ct_less_equal : ct_greater_equal);
  return ct_where(kept, x, ct_scalar_like(x, 0));
}

const ct_op ct_op_tril = {
    .name = "tril",
    .summary = "x, with zeros above a diagonal of its last two axes.",
    .operands = "t",
    .attributes = {{"offset", ATTRIBUTE_INTEGER, .optional = true}},
    .expand = triangle,
};

const ct_op ct_op_triu = {
    .name = "triu",
    .summary = "x, with zeros below a diagonal of its last two axes.",
    .operands = "t",
    .attributes = {{"offset", ATTRIBUTE_INTEGER, .optional = true}},
    .expand = triangle,
};

// Two windows that follow the same axis.
static ct_value diagonal(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), zero = ct_size(b, 0);
  int64_t rows = op->attributes[ROWS].integer, columns = op->attributes[COLUMNS].integer;
  ct_axes both = ct_axis(rows);
  if (!ct_add_axis(b, &both, &columns, ct_rank(x)))
    return NULL;
  ct_value top = ct_maximum(ct_size(b, -offset_of(op)), zero);
  ct_value left = ct_maximum(ct_size(b, offset_of(op)), zero);
  ct_value length =
      ct_minimum(ct_sub(ct_extent(x, rows), top), ct_sub(ct_extent(x, columns), left));
  ct_values shape =
      ct_join(b, ct_without_axes(b, x->shape, both), CT_VALUES(ct_maximum(length, zero)));
  int64_t follows[CT_MAX_RANK];
  for (int axis = 0, kept = 0; axis < ct_rank(x); axis++)
    follows[axis] = ct_has_axis(both, axis) ? -1 : kept++;
  ct_value first = ct_fill(rows < columns ? top : left, shape);
  ct_value second = ct_fill(rows < columns ? left : top, shape);
  return CT_APPLY(gather, CT_VALUES(x, first, second), {.axes = both},
                  {.ints = {ct_rank(x), follows}}, {.ints = CT_INTS(rows, columns)});
}

const ct_op ct_op_diagonal = {
    .name = "diagonal",
    .summary = "A diagonal of two axes of x, as a new last axis in their place.",
    .operands = "t",
    .attributes = {{"offset", ATTRIBUTE_INTEGER, .optional = true},
                   {"rows", ATTRIBUTE_AXIS},
                   {"columns", ATTRIBUTE_AXIS}},
    .expand = diagonal,
};

static ct_value trace(const ct_node *op) {
  return ct_sum(diagonal(op), CT_INTS(-1));
}

const ct_op ct_op_trace = {
    .name = "trace",
    .summary = "The sum along a diagonal of two axes of x.",
    .operands = "t",
    .attributes = {{"offset", ATTRIBUTE_INTEGER, .optional = true},
                   {"rows", ATTRIBUTE_AXIS},
                   {"columns", ATTRIBUTE_AXIS}},
    .expand = trace,
};

static ct_value diag(const ct_node *op) {
  ct_value x = ct_operand(op, 0), zero = ct_scalar_like(x, 0);
  int64_t offset = offset_of(op);
  if (ct_rank(x) == 2)
    return ct_diagonal(x, offset, 0, 1);
  if (ct_rank(x) != 1)
    ct_fail(op->builder, "takes a vector or a matrix, not %s", ct_type_text(x));
  ct_value row =
      ct_pad(x, zero, CT_INTS(offset > 0 ? offset : 0), CT_INTS(offset < 0 ? -offset : 0));
  return row ? ct_where(compared(op, ct_join(op->builder, row->shape, row->shape), ct_equal), row,
                        zero)
             : NULL;
}

const ct_op ct_op_diag = {
    .name = "diag",
    .summary = "The square matrix that has a vector as a diagonal, or that diagonal of a matrix.",
    .operands = "t",
    .attributes = {{"offset", ATTRIBUTE_INTEGER, .optional = true}},
    .expand = diag,
};

ct_value ct_eye(ct_value rows, ct_value columns, int64_t offset, ct_dtype dtype) {
  return CT_APPLY_IN(ct_builder_of(rows), eye, CT_NONE, {.integer = offset},
                     {.extents = CT_VALUES(rows, columns)}, {.dtype = dtype});
}

ct_value ct_tril(ct_value x, int64_t offset) {
  return CT_APPLY(tril, CT_VALUES(x), {.integer = offset});
}

ct_value ct_triu(ct_value x, int64_t offset) {
  return CT_APPLY(triu, CT_VALUES(x), {.integer = offset});
}

ct_value ct_diagonal(ct_value x, int64_t offset, int64_t row_axis, int64_t column_axis) {
  return CT_APPLY(diagonal, CT_VALUES(x), {.integer = offset}, {.integer = row_axis},
                  {.integer = column_axis});
}

ct_value ct_trace(ct_value x, int64_t offset, int64_t row_axis, int64_t column_axis) {
  return CT_APPLY(trace, CT_VALUES(x), {.integer = offset}, {.integer = row_axis},
                  {.integer = column_axis});
}

ct_value ct_diag(ct_value x, int64_t offset) {
  return CT_APPLY(diag, CT_VALUES(x), {.integer = offset});
}
