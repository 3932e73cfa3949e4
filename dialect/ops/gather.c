// Reading and updating at positions that tensors of indices give.
//
// There is one such tensor for each axis of x in `axes`, and all have one shape. Each other axis of
// x follows an axis of that shape: the same one, or the one that `follows` lists. An axis in
// `windows` does both, so its index is where a window starts. Indices are clamped, or with `drops`
// read zero and update nothing when out of range, so these ops are safe on any data.
#include "dialect/lowering.h"

enum { AXES, FOLLOWS, WINDOWS, DROPS };

#define ATTRIBUTES                                                                                 \
  {                                                                                                \
      {"axes", ATTRIBUTE_AXES},                                                                    \
      {"follows", ATTRIBUTE_INTEGERS, .optional = true},                                           \
      {"windows", ATTRIBUTE_INTEGERS, .optional = true},                                           \
      {"drops", ATTRIBUTE_FLAG, .optional = true},                                                 \
  }

static ct_values indices_of(const ct_node *op) {
  return ct_part(op->operands, op->op == &ct_op_gather ? 1 : 2, op->operands.count);
}

static ct_values index_shape(const ct_node *op) {
  return indices_of(op).items[0]->shape;
}

// The axes that are indexed and follow none.
static ct_axes point_axes(const ct_node *op) {
  ct_axes axes = op->attributes[AXES].axes;
  for (int i = 0; i < op->attributes[WINDOWS].ints.count; i++)
    axes &= ~ct_axis(op->attributes[WINDOWS].ints.items[i]);
  return axes;
}

// Another op of this file, at the same positions.
static ct_value at_indices(const ct_node *op, const ct_op *other, ct_values tensors) {
  ct_node draft = *op;
  draft.op = other;
  return ct_at(ct_reapply(&draft, ct_join(op->builder, tensors, indices_of(op))), 0);
}

static ct_value gathered(const ct_node *op, ct_value x) {
  return at_indices(op, &ct_op_gather, CT_VALUES(x));
}

static ct_value added(const ct_node *op, ct_value x, ct_value updates) {
  return at_indices(op, &ct_op_scatter, CT_VALUES(x, updates));
}

// Shapes

static bool check_same_shape(ct_value x, ct_value y) {
  return ct_unify_shapes(x, y, "{type} and {type} must have one shape", CT_VALUES(x, y));
}

static bool check_windows(ct_node *op) {
  ct_ints *windows = &op->attributes[WINDOWS].ints;
  for (int i = 0; i < windows->count; i++) {
    int64_t axis = windows->items[i];
    if ((uint64_t)axis >= CT_MAX_RANK || !ct_has_axis(op->attributes[AXES].axes, (int)axis))
      return ct_fail(op->builder, "'windows' lists %lld, which 'axes' does not", (long long)axis);
  }
  windows->count = windows->count ? windows->count : -1;
  return true;
}

static bool check_follower(const ct_node *op, int axis, ct_value index, ct_value size) {
  ct_value x = ct_operand(op, 0), place = ct_size(op->builder, axis);
  if (ct_has_axis(op->attributes[AXES].axes, axis))
    return ct_require(ct_less_equal(size, ct_extent(x, axis)),
                      "a window of {} does not fit axis {} of {type}", CT_VALUES(size, place, x));
  return ct_unify(ct_extent(x, axis), size, "axis {} of {type} does not match the indices, {type}",
                  CT_VALUES(place, x, index));
}

static bool check_follows(ct_node *op, ct_value index) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  ct_ints *given = &op->attributes[FOLLOWS].ints;
  int count = ct_rank(x) - ct_axis_count(point_axes(op));
  if (given->count >= 0 && given->count != count)
    return ct_fail(b, "'follows' needs an item for each axis that is not indexed: %d, not %d",
                   count, given->count);
  int64_t *follows = NEW(ct_arena(b), int64_t, count);
  for (int axis = 0, i = 0; axis < ct_rank(x); axis++) {
    if (ct_has_axis(point_axes(op), axis))
      continue;
    follows[i] = given->count < 0 ? axis : given->items[i];
    if (!ct_wrap_axis(b, &follows[i], ct_rank(index)) ||
        !check_follower(op, axis, index, ct_extent(index, follows[i])))
      return false;
    i++;
  }
  *given = (ct_ints){count, follows};
  return true;
}

static bool check_indices(ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), zero = ct_size(b, 0);
  ct_values indices = indices_of(op);
  ct_axes axes = op->attributes[AXES].axes;
  if (indices.count != ct_axis_count(axes))
    return ct_fail(b, "needs a tensor of indices for each of its axes: %d, not %d",
                   ct_axis_count(axes), indices.count);
  ct_value index = indices.items[0];
  for (int i = 1; i < indices.count; i++)
    if (!check_same_shape(index, indices.items[i]))
      return false;
  if (!check_windows(op) || !check_follows(op, index))
    return false;
  ct_value unused = ct_equal(ct_count(b, index->shape, ct_first_axes(ct_rank(index))), zero);
  return op->attributes[DROPS].integer ||
         ct_require(ct_logical_or(ct_less(zero, ct_count(b, x->shape, point_axes(op))), unused),
                    "cannot index an empty axis of {type}", CT_VALUES(x));
}

static bool shape_gather(ct_node *op) {
  return check_indices(op) && ct_result(op, op->dtype, index_shape(op));
}

static bool shape_scatter(ct_node *op) {
  return check_same_shape(ct_operand(op, 1), ct_operand(op, 2)) && check_indices(op) &&
         ct_shape_same(op);
}

// Derivatives

static ct_value transpose_gather(const ct_node *op, ct_value cotangent, ct_value sum) {
  return added(op, sum, cotangent);
}

static ct_value transpose_add(const ct_node *op, int operand, ct_value cotangent) {
  return operand == 0 ? cotangent : gathered(op, cotangent);
}

static bool updates_can_meet(const ct_node *op) {
  ct_values shape = index_shape(op);
  ct_axes free = ct_first_axes(shape.count) & ~ct_unit_axes(shape), varying = 0;
  for (int i = 0; i < indices_of(op).count; i++)
    varying |= ~ct_repeated_axes(indices_of(op).items[i]) & free;
  for (int i = 0; i < op->attributes[FOLLOWS].ints.count; i++)
    free &= ~ct_axis(op->attributes[FOLLOWS].ints.items[i]);
  return free || (varying && op->attributes[WINDOWS].ints.count > 0);
}

// Whether each update is the last at its position. Null if no two can meet.
static ct_value survivors(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_values shape = index_shape(op);
  if (!updates_can_meet(op))
    return NULL;
  ct_value turn = ct_size(b, 0);
  for (int axis = 0; axis < shape.count; axis++)
    turn = ct_add(ct_mul(turn, shape.items[axis]), ct_positions(b, shape, axis, CT_I64));
  ct_value none = ct_broadcast_to(ct_size(b, 0), ct_operand(op, 0)->shape);
  return ct_equal(turn, gathered(op, at_indices(op, op->op, CT_VALUES(none, turn))));
}

static ct_value transpose_set(const ct_node *op, int operand, ct_value cotangent) {
  ct_value zero = ct_scalar_like(cotangent, 0);
  if (operand == 0)
    return at_indices(op, op->op, CT_VALUES(cotangent, ct_broadcast_to(zero, index_shape(op))));
  ct_value survives = survivors(op), read = gathered(op, cotangent);
  return survives ? ct_where(survives, read, zero) : read;
}

// For each update, the product of the others at its position. Zeros are set apart, and one other
// zero stays a factor, so that the second derivative is right as well.
static ct_value cofactors(const ct_node *op, ct_value x, ct_value updates) {
  ct_value zero = ct_scalar_like(x, 0), one = ct_scalar_like(x, 1), zeros = ct_full_like(x, 0);
  ct_value vanishes = ct_equal(updates, zero), factor = ct_where(vanishes, one, updates);
  ct_value product = at_indices(op, op->op, CT_VALUES(ct_full_like(x, 1), factor));
  ct_value counted = ct_where(vanishes, one, zero), held = ct_where(vanishes, updates, zero);
  ct_value count = ct_sub(gathered(op, added(op, zeros, counted)), counted);
  ct_value other = ct_sub(gathered(op, added(op, zeros, held)), held);
  other = ct_where(ct_equal(count, zero), one, ct_where(ct_equal(count, one), other, zero));
  return ct_mul(ct_div(gathered(op, product), factor), other);
}

static ct_value jvp_mul(const ct_jvp_args *op) {
  const ct_node *n = op->node;
  ct_value x = op->operands[0], updates = op->operands[1];
  ct_node primal = *n;
  primal.operands.items = op->operands;
  ct_value scale = at_indices(&primal, n->op, CT_VALUES(ct_full_like(x, 1), updates));
  ct_value kept = ct_mul(op->tangents[0], scale);
  if (!op->tangents[1])
    return kept;
  ct_value weight = ct_mul(gathered(&primal, x), cofactors(&primal, x, updates));
  return added(&primal, kept ? kept : ct_full_like(x, 0), ct_mul(op->tangents[1], weight));
}

// The mean of the tangents of all that tie for the extreme.
static ct_value jvp_extreme(const ct_jvp_args *op) {
  ct_node primal = *op->node;
  primal.operands.items = op->operands;
  ct_value zero = ct_scalar_like(op->result, 0), counts[2], terms[2];
  for (int i = 0; i < 2; i++) {
    ct_value wins = ct_equal(op->operands[i], i ? gathered(&primal, op->result) : op->result);
    counts[i] = ct_cast(wins, primal.dtype);
    terms[i] = ct_where(wins, op->tangents[i] ? op->tangents[i] : zero, zero);
  }
  return ct_div(added(&primal, terms[0], terms[1]), added(&primal, counts[0], counts[1]));
}

// Batching

// The lanes are one more axis to follow. A gather's source that all lanes share is not repeated, so
// its cotangent has no lanes either.
static ct_value batch(const ct_batch_args *op) {
  const ct_node *node = op->node;
  ct_setting settings[CT_MAX_ATTRIBUTES];
  ct_batch_settings(op, settings);
  if (settings[WINDOWS].ints.count > 0)
    settings[WINDOWS].ints.count--, settings[WINDOWS].ints.items++;
  if (node->op != &ct_op_gather || op->batched[0])
    return ct_batch_with(op, settings);
  ct_value *operands = ct_new_values(node->builder, node->operands.count);
  for (int i = 0; i < node->operands.count; i++)
    operands[i] = i ? ct_batched_operand(op, i) : op->operands[0];
  ct_ints follows = settings[FOLLOWS].ints;
  return CT_APPLY(gather, ((ct_values){node->operands.count, operands}), node->attributes[AXES],
                  {.ints = {follows.count - 1, follows.items + 1}}, node->attributes[WINDOWS],
                  node->attributes[DROPS]);
}

// Lowering

static ct_value update_halves(const ct_node *op) {
  if (updates_can_meet(op))
    return NULL;
  ct_value (*combine)(ct_value, ct_value) = op->op == &ct_op_scatter ? ct_add : ct_mul;
  if (op->op == &ct_op_scatter_min || op->op == &ct_op_scatter_max)
    combine = op->op == &ct_op_scatter_min ? ct_minimum : ct_maximum;
  ct_value x = ct_operand(op, 0);
  return at_indices(op, &ct_op_scatter_set,
                    CT_VALUES(x, combine(gathered(op, x), ct_operand(op, 1))));
}

// The operands are an index and its bounds.
static ir_value emit_clamp(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)op;
  return ir_max(b, ir_min(b, ir_resize(b, x[0], ir_int_type(b, 64)), x[2]), x[1]);
}

static position *positions(ct_lowering *l, const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  const ct_value *index = indices_of(op).items;
  const int64_t *follows = op->attributes[FOLLOWS].ints.items;
  position *at = lower_positions(l, ct_rank(x));
  for (int axis = 0; axis < ct_rank(x); axis++) {
    bool is_point = ct_has_axis(point_axes(op), axis);
    ct_value size = is_point ? ct_size(b, 1) : index_shape(op).items[*follows];
    at[axis] = is_point ? lower_offset(l, ct_size(b, 0)) : lower_axis(l, *follows++);
    if (!ct_has_axis(op->attributes[AXES].axes, axis))
      continue;
    // An index that may be dropped stops just outside the axis.
    ct_value first = ct_size(b, is_point && op->attributes[DROPS].integer ? -1 : 0);
    ct_value last = ct_sub(ct_sub(ct_extent(x, axis), size), first);
    ct_values operands = CT_VALUES(*index, first, last);
    index++;
    at[axis] = lower_plus(at[axis], lower_symbol(l, lower_pointwise(l, op, CT_I64, index_shape(op),
                                                                    operands, emit_clamp)));
  }
  return at;
}

static ir_value lower_gather(ct_lowering *l, const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  lower_source sources[] = {{lower_tensor(l, x)}, {lower_tensor(l, ct_scalar_like(x, 0))}};
  sources[0].at = positions(l, op);
  return lower_view(l, op->results.items[0], op->attributes[DROPS].integer ? 2 : 1, sources);
}

static const char *combine_of(const ct_node *op) {
  if (op->op == &ct_op_scatter_set)
    return NULL;
  if (op->op == &ct_op_scatter_min || op->op == &ct_op_scatter_max)
    return lower_combiner(op->op == &ct_op_scatter_min ? COMBINE_MIN : COMBINE_MAX, op->dtype).name;
  return lower_combiner(op->op == &ct_op_scatter ? COMBINE_ADD : COMBINE_MUL, op->dtype).name;
}

static ir_value lower_scatter_op(ct_lowering *l, const ct_node *op) {
  ir_value x = lower_tensor(l, ct_operand(op, 0)), updates = lower_tensor(l, ct_operand(op, 1));
  ir_value result = lower_scatter(l, x, updates, positions(l, op), combine_of(op));
  if (op->attributes[DROPS].integer)
    ir_set(ir_definition(result), "drops", mlirUnitAttrGet(l->at.context));
  return result;
}

const ct_op ct_op_gather = {
    .name = "gather",
    .summary = "The elements of x at these indices, which are clamped.",
    .operands = "tii*",
    .attributes = ATTRIBUTES,
    .shape = shape_gather,
    .linear = true,
    .view = true,
    .transpose_into = transpose_gather,
    .batch = batch,
    .lower = lower_gather,
};

#define SCATTER(op, how, ...)                                                                      \
  const ct_op ct_op_##op = {.name = #op,                                                           \
                            .summary = "x, " how " at these indices, which are clamped.",          \
                            .operands = "ttii*",                                                   \
                            .attributes = ATTRIBUTES,                                              \
                            .shape = shape_scatter,                                                \
                            .batch = batch,                                                        \
                            .update_halves = update_halves,                                        \
                            .lower = lower_scatter_op,                                             \
                            __VA_ARGS__}

SCATTER(scatter, "with the updates added", .linear = true, .view = true, .combines = true,
        .transpose = transpose_add);
SCATTER(scatter_set, "with the updates written in order", .linear = true, .view = true,
        .transpose = transpose_set);
SCATTER(scatter_mul, "times the updates", .jvp = jvp_mul);
SCATTER(scatter_min, "lowered to the updates", .jvp = jvp_extreme);
SCATTER(scatter_max, "raised to the updates", .jvp = jvp_extreme);
