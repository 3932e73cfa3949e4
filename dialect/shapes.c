// Extents, shapes and the common shape functions.
#include "dialect/graph.h"

ct_value ct_canonical(ct_value extent) {
  for (; extent && extent->equal; extent = extent->equal)
    if (extent->equal->equal)
      extent->equal = extent->equal->equal;
  return extent;
}

ct_value ct_extent(ct_value x, int64_t axis) {
  return ct_canonical(x->shape.items[axis]);
}

int64_t ct_static(ct_value extent) {
  ct_number number;
  return ct_known(ct_canonical(extent), &number) ? number.integer : CT_DYNAMIC;
}

bool ct_same_extent(ct_value a, ct_value b) {
  return ct_canonical(a) == ct_canonical(b);
}

bool ct_same_shape(ct_values a, ct_values b) {
  bool same = a.count == b.count;
  for (int axis = 0; same && axis < a.count; axis++)
    same = ct_same_extent(a.items[axis], b.items[axis]);
  return same;
}

ct_values ct_sizes(ct_builder *b, ct_ints extents, ct_value room[CT_MAX_RANK]) {
  for (int axis = 0; axis < extents.count && axis < CT_MAX_RANK; axis++)
    room[axis] = ct_size(b, extents.items[axis]);
  return (ct_values){extents.count, room};
}

ct_values ct_open_sizes(ct_builder *b, ct_ints extents, ct_value room[CT_MAX_RANK]) {
  ct_values shape = ct_sizes(b, extents, room);
  for (int axis = 0; axis < extents.count && axis < CT_MAX_RANK; axis++)
    if (extents.items[axis] == CT_DYNAMIC)
      room[axis] = NULL;
  return shape;
}

ct_axes ct_axes_within(ct_axes axes, ct_axes kept) {
  ct_axes within = 0;
  for (int axis = 0, place = 0; axis < CT_MAX_RANK; axis++)
    if (ct_has_axis(kept, axis))
      within |= (ct_axes)ct_has_axis(axes, axis) << place++;
  return within;
}

ct_axes ct_unit_axes(ct_values shape) {
  ct_axes axes = 0;
  for (int axis = 0; axis < shape.count; axis++)
    axes |= ct_static(shape.items[axis]) == 1 ? ct_axis(axis) : 0;
  return axes;
}

ct_values ct_without_axes(ct_builder *b, ct_values shape, ct_axes axes) {
  ct_value *extents = ct_new_values(b, shape.count);
  int rank = 0;
  for (int axis = 0; axis < shape.count; axis++)
    if (!ct_has_axis(axes, axis))
      extents[rank++] = shape.items[axis];
  return (ct_values){rank, extents};
}

ct_dtype ct_position_dtype(ct_value extent) {
  return ct_static(extent) != CT_DYNAMIC && ct_static(extent) <= INT32_MAX ? CT_I32 : CT_I64;
}

ct_value ct_count(ct_builder *b, ct_values shape, ct_axes axes) {
  // The constants go last, so that equal counts are more often the same value.
  ct_value dynamic = ct_size(b, 1), constant = dynamic;
  for (int axis = 0; axis < shape.count; axis++) {
    if (!ct_has_axis(axes, axis))
      continue;
    ct_value extent = ct_canonical(shape.items[axis]);
    ct_value *product = ct_static(extent) == CT_DYNAMIC ? &dynamic : &constant;
    *product = ct_mul(*product, extent);
  }
  return ct_mul(dynamic, constant);
}

ct_values ct_broadcast_shapes(ct_values shape, ct_value owner, ct_values other, ct_value x) {
  int rank = shape.count > other.count ? shape.count : other.count;
  ct_value *extents = ct_new_values(x->builder, rank);
  for (int back = 1; back <= rank; back++) {
    ct_value a = ct_at(shape, shape.count - back), b = ct_at(other, other.count - back);
    bool stretches = !a || (b && ct_static(a) == 1);
    if (!stretches && b && ct_static(b) != 1)
      ct_unify(a, b, "cannot broadcast {type} with {type}", CT_VALUES(owner, x));
    extents[rank - back] = stretches ? b : a;
  }
  return (ct_values){rank, extents};
}

static ct_value variable(ct_builder *b, ct_dtype dtype, ct_values shape) {
  ct_value x = NEW(b->arena, struct ct_variable, 1);
  *x = (struct ct_variable){
      .builder = b, .body = b->body, .dtype = dtype, .shape = ct_join(b, shape, CT_NONE)};
  for (int axis = 0; axis < shape.count; axis++)
    shape.items[axis]->is_size = true;
  return x;
}

static bool check_size(ct_builder *b, ct_values shape) {
  if (shape.count > CT_MAX_RANK)
    return ct_fail(b, "rank %d is not between 0 and %d", shape.count, CT_MAX_RANK);
  int64_t count = 1;
  for (int axis = 0; axis < shape.count && !b->failed; axis++) {
    int64_t extent = ct_static(shape.items[axis]);
    if (extent > 0 && (__builtin_mul_overflow(count, extent, &count) || count > CT_MAX_ELEMENTS))
      ct_fail(b, "a tensor may hold at most 2^59 elements");
  }
  return !b->failed;
}

ct_value graph_parameter(ct_builder *b, ct_dtype dtype, ct_values shape) {
  return check_size(b, shape) ? variable(b, dtype, shape) : NULL;
}

ct_value graph_parameter_like(ct_value x) {
  return x ? graph_parameter(x->builder, x->dtype, x->shape) : NULL;
}

static bool gives_extent(const ct_node *op, ct_value x) {
  if (ct_rank(x) || (x->dtype != CT_I64 && x->dtype != CT_BOOL))
    return false;
  bool on_extents = op->op->evaluate;
  for (int i = 0; i < op->operands.count; i++)
    on_extents = on_extents && ct_operand(op, i)->is_extent;
  return on_extents || op->op == &ct_op_constant || op->op == &ct_op_dim;
}

bool ct_result(ct_node *op, ct_dtype dtype, ct_values shape) {
  ct_value x = graph_parameter(op->builder, dtype, shape);
  if (!x)
    return false;
  x->weak = op->weak && dtype == op->dtype;
  x->is_extent = gives_extent(op, x);
  value_list results = {(ct_value *)op->results.items, op->results.count, op->result_capacity};
  PUSH(op->builder->arena, results, x);
  op->results = values_of(results);
  op->result_capacity = results.capacity;
  return true;
}

ct_value graph_argument(ct_builder *b, const ct_type *type) {
  // ct.dim folds to the extent that it finds. Here it finds none, so its node becomes the extent.
  ct_value x = variable(b, type->dtype, CT_NONE);
  ct_value *extents = ct_new_values(b, type->rank);
  x->body = b->root;
  x->shape = (ct_values){type->rank, extents};
  for (int axis = 0; axis < type->rank; axis++) {
    int64_t extent = type->extents[axis];
    extents[axis] = extent == CT_DYNAMIC ? ct_dim(x, axis) : ct_size(b, extent);
  }
  PUSH(b->arena, b->arguments, x);
  return check_size(b, x->shape) ? x : NULL;
}

// Broadcasts every operand to one shape, but for scalar constants, which have no derivative.
static bool elementwise(ct_node *op, ct_dtype dtype) {
  ct_value widest = ct_operand(op, 0);
  ct_values shape = widest->shape;
  for (int i = 1; i < op->operands.count; i++) {
    ct_value x = ct_operand(op, i);
    shape = ct_broadcast_shapes(shape, widest, x->shape, x);
    widest = ct_same_shape(shape, x->shape) ? x : widest;
  }
  ct_value *operands = ct_new_values(op->builder, op->operands.count);
  for (int i = 0; i < op->operands.count; i++) {
    ct_number number;
    ct_value x = ct_operand(op, i);
    operands[i] = ct_known(x, &number) ? x : ct_broadcast_to(x, shape);
  }
  op->operands.items = operands;
  return !op->builder->failed && ct_result(op, dtype, shape);
}

bool ct_shape_elementwise(ct_node *op) {
  return elementwise(op, op->dtype);
}

bool ct_shape_predicate(ct_node *op) {
  return elementwise(op, CT_BOOL);
}

bool ct_shape_same(ct_node *op) {
  return ct_result(op, op->dtype, ct_operand(op, 0)->shape);
}
