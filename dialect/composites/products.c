// NumPy's other products.
#include "cotan/contract.h"
#include "dialect/op.h"

enum { LHS_AXES, RHS_AXES };

// An operand of tensordot, and the axes that it contracts.
typedef struct {
  ct_value value;
  ct_axes set;
  int count;
  int64_t axes[CT_MAX_RANK];
} side;

static bool read_side(const ct_node *op, int operand, side *s) {
  ct_ints given = op->attributes[operand].ints;
  *s = (side){ct_operand(op, operand)};
  for (int i = 0; i < given.count; i++) {
    int64_t axis = given.items[i];
    if (!ct_add_axis(op->builder, &s->set, &axis, ct_rank(s->value)))
      return false;
    s->axes[s->count++] = axis;
  }
  return true;
}

// Splits one's single axis into the extents that many contracts.
static bool split_to_match(side *one, const side *many) {
  ct_value x = one->value, y = many->value;
  ct_builder *b = x->builder;
  int axis = (int)one->axes[0];
  ct_value extent = ct_extent(x, axis), total = ct_count(b, y->shape, many->set);
  ct_unify(extent, total, "contracted extents differ: {} in {type}, {} in {type}",
           CT_VALUES(extent, x, total, y));
  ct_values shape = ct_part(x->shape, 0, axis);
  for (int i = 0; i < many->count; i++) {
    shape = ct_join(b, shape, CT_VALUES(ct_extent(y, many->axes[i])));
    one->axes[i] = axis + i;
  }
  one->count = many->count;
  one->set = ct_first_axes(many->count) << axis;
  one->value = ct_reshape_to(x, ct_join(b, shape, ct_part(x->shape, axis + 1, ct_rank(x))));
  return one->value;
}

static bool match(side *x, side *y) {
  if (x->count == y->count)
    return true;
  if (x->count == 1 && y->count)
    return split_to_match(x, y);
  if (y->count == 1 && x->count)
    return split_to_match(y, x);
  return ct_fail(x->value->builder, "cannot contract %d axes of %s with %d of %s", x->count,
                 ct_type_text(x->value), y->count, ct_type_text(y->value));
}

static ct_value tensordot(const ct_node *op) {
  side x, y;
  if (!read_side(op, LHS_AXES, &x) || !read_side(op, RHS_AXES, &y) || !match(&x, &y))
    return NULL;
  int64_t right[CT_MAX_RANK], result[2 * CT_MAX_RANK];
  int rank = 0;
  for (int axis = 0; axis < ct_rank(x.value); axis++)
    if (!ct_has_axis(x.set, axis))
      result[rank++] = axis;
  for (int axis = 0; axis < ct_rank(y.value); axis++)
    if (!ct_has_axis(y.set, axis))
      result[rank++] = right[axis] = CT_MAX_RANK + axis;
  for (int i = 0; i < y.count; i++)
    right[y.axes[i]] = x.axes[i];
  return ct_dot(x.value, y.value, ct_range(op->builder, ct_rank(x.value)),
                (ct_ints){ct_rank(y.value), right}, (ct_ints){rank, result});
}

const ct_op ct_op_tensordot = {
    .name = "tensordot",
    .summary =
        "The sum of products over pairs of axes. One axis may also meet several that hold as "
        "many elements.",
    .operands = "tt",
    .attributes = {{"lhs_axes", ATTRIBUTE_INTEGERS}, {"rhs_axes", ATTRIBUTE_INTEGERS}},
    .expand = tensordot,
};

ct_value ct_tensordot(ct_value x, ct_value y, ct_ints x_axes, ct_ints y_axes) {
  return CT_APPLY(tensordot, CT_VALUES(x, y), {.ints = x_axes}, {.ints = y_axes});
}

static ct_value flat(ct_value x) {
  return ct_reshape(x, CT_INTS(CT_DYNAMIC));
}

static ct_value vdot(const ct_node *op) {
  return ct_matmul(flat(ct_operand(op, 0)), flat(ct_operand(op, 1)));
}

const ct_op ct_op_vdot = {
    .name = "vdot",
    .summary = "The dot product of x and y, both flattened.",
    .operands = "tt",
    .expand = vdot,
};

ct_value ct_vdot(ct_value x, ct_value y) {
  return CT_PLAIN(vdot, x, y);
}

static ct_value outer(const ct_node *op) {
  return ct_mul(ct_expand_dims(flat(ct_operand(op, 0)), 1), flat(ct_operand(op, 1)));
}

const ct_op ct_op_outer = {
    .name = "outer",
    .summary = "The matrix of each element of x times each element of y.",
    .operands = "tt",
    .expand = outer,
};

ct_value ct_outer(ct_value x, ct_value y) {
  return CT_PLAIN(outer, x, y);
}

// A vector's three components, each with a last axis of extent 1. In the plane, z is null.
static bool read_components(ct_value x, ct_value *parts) {
  ct_builder *b = x->builder;
  ct_value extent = ct_at(x->shape, ct_rank(x) - 1);
  const char *message = "the last axis of {type} must have extent 3, or a static extent of 2";
  if (!extent)
    return ct_refuse(b, message, CT_VALUES(x));
  int count = ct_static(extent) == 2 ? 2 : 3;
  if (!ct_unify(extent, ct_size(b, count), message, CT_VALUES(x)))
    return false;
  for (int i = 0; i < count; i++)
    parts[i] = ct_slice(x, -1, i, i + 1, 1);
  return true;
}

static ct_value cross(const ct_node *op) {
  ct_value x[3] = {0}, y[3] = {0}, z[3];
  if (!read_components(ct_operand(op, 0), x) || !read_components(ct_operand(op, 1), y))
    return NULL;
  for (int i = 0; i < 3; i++) {
    int j = (i + 1) % 3, k = (i + 2) % 3;
    ct_value plus = ct_mul(x[j], y[k]), minus = ct_mul(x[k], y[j]);
    z[i] = plus && minus ? ct_sub(plus, minus) : ct_add_tangents(plus, ct_negate(minus));
  }
  return x[2] || y[2] ? ct_concat((ct_values){3, z}, -1) : ct_squeeze(z[2], -1);
}

const ct_op ct_op_cross = {
    .name = "cross",
    .summary = "The cross product of vectors along the last axis. Two of extent 2 give only its z.",
    .operands = "tt",
    .dtypes = CT_NUMBERS,
    .expand = cross,
};

ct_value ct_cross(ct_value x, ct_value y) {
  return CT_PLAIN(cross, x, y);
}
