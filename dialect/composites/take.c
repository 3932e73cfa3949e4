// Indexing along one axis, by windows and by segments.
#include "dialect/composites/subscript.h"

enum { AXIS, MODE };

static ct_value take(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), indices = ct_operand(op, 1);
  index_mode mode;
  if (!index_mode_parse(b, op->attributes[MODE].text, &mode))
    return NULL;
  if (mode == MODE_CLIP)
    indices = ct_maximum(indices, ct_scalar_like(indices, 0));
  key_items key = key_along(b, op->attributes[AXIS].integer, (key_item){ITEM_INDEX, indices});
  return indices ? key_read(x, key, mode, index_default_fill(x)) : NULL;
}

const ct_op ct_op_take = {
    .name = "take",
    .summary = "The slices of x at these indices along an axis. Without a mode (clip or fill), one "
               "out of range is an error.",
    .operands = "ti",
    .attributes = {{"axis", ATTRIBUTE_AXIS}, {"mode", ATTRIBUTE_TEXT, .optional = true}},
    .effects = true,
    .expand = take,
};

ct_value ct_take(ct_value x, ct_value indices, int64_t axis, const char *mode) {
  return CT_APPLY(take, CT_VALUES(x, indices), {.integer = axis}, {.text = mode});
}

static ct_value take_along_axis(const ct_node *op) {
  ct_value x = ct_operand(op, 0), indices = ct_operand(op, 1);
  int64_t axis = op->attributes[AXIS].integer;
  index_mode mode;
  if (!index_mode_parse(op->builder, op->attributes[MODE].text, &mode))
    return NULL;
  if (ct_rank(x) != ct_rank(indices)) {
    ct_fail(op->builder, "the indices, %s, must have the rank of %s", ct_type_text(indices),
            ct_type_text(x));
    return NULL;
  }
  ct_values shape = ct_broadcast_shapes(ct_with_item(x->shape, axis, ct_extent(indices, axis)), x,
                                        indices->shape, indices);
  ct_value source = ct_broadcast_to(x, ct_with_item(shape, axis, ct_extent(x, axis)));
  ct_value index = index_resolved(indices, x, axis, mode);
  ct_value read =
      CT_APPLY(gather, CT_VALUES(source, ct_broadcast_to(index, shape)), {.axes = ct_axis(axis)},
               {.ints = CT_ALL}, {0}, {.integer = mode == MODE_DROP});
  return mode == MODE_DROP
             ? ct_where(index_is_inside(index, ct_extent(x, axis)), read, index_default_fill(x))
             : read;
}

const ct_op ct_op_take_along_axis = {
    .name = "take_along_axis",
    .summary = "The elements of x at these indices along an axis. Without a mode (clip or fill), "
               "one out of range is an error.",
    .operands = "ti",
    .attributes = {{"axis", ATTRIBUTE_AXIS}, {"mode", ATTRIBUTE_TEXT, .optional = true}},
    .effects = true,
    .expand = take_along_axis,
};

ct_value ct_take_along_axis(ct_value x, ct_value indices, int64_t axis) {
  return CT_APPLY(take_along_axis, CT_VALUES(x, indices), {.integer = axis});
}

// A gather or scatter of one window. The starts follow the op's first `tensors` operands.
static ct_value at_window(const ct_node *op, const ct_op *primitive, int tensors, ct_values shape) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), *operands = ct_new_values(b, op->operands.count);
  int rank = ct_rank(x);
  bool fits = shape.count == rank && op->operands.count == tensors + rank;
  for (int i = 0; fits && i < op->operands.count; i++) {
    ct_value given = ct_operand(op, i);
    fits = i < tensors || !ct_rank(given);
    operands[i] = i < tensors || !fits
                      ? given
                      : ct_broadcast_to(index_wrapped(given, ct_extent(x, i - tensors)), shape);
  }
  if (!fits) {
    ct_fail(b, "needs a scalar start and an extent for each axis of %s", ct_type_text(x));
    return NULL;
  }
  if (!rank)
    return ct_operand(op, tensors - 1);
  ct_setting attributes[CT_MAX_ATTRIBUTES] = {
      {.ints = CT_ALL}, {.ints = CT_ALL}, {.ints = ct_range(b, rank)}};
  return ct_at(ct_apply(&(ct_node){.op = primitive,
                                   .operands = {op->operands.count, operands},
                                   .attributes = attributes}),
               0);
}

static ct_value dynamic_slice(const ct_node *op) {
  return at_window(op, &ct_op_gather, 1, op->attributes[0].extents);
}

const ct_op ct_op_dynamic_slice = {
    .name = "dynamic_slice",
    .summary =
        "The window of the result's shape at these starts, which are clamped so that it fits.",
    .operands = "ti*",
    .attributes = {{"shape", ATTRIBUTE_SHAPE}},
    .expand = dynamic_slice,
};

ct_value ct_dynamic_slice(ct_value x, ct_values starts, ct_values extents) {
  return ct_apply_joined(&ct_op_dynamic_slice, CT_VALUES(x), starts,
                         (ct_setting[CT_MAX_ATTRIBUTES]){{.extents = extents}});
}

static ct_value dynamic_update_slice(const ct_node *op) {
  return at_window(op, &ct_op_scatter_set, 2, ct_operand(op, 1)->shape);
}

const ct_op ct_op_dynamic_update_slice = {
    .name = "dynamic_update_slice",
    .summary = "x, with the updates at these starts, which are clamped so that they fit.",
    .operands = "tti*",
    .expand = dynamic_update_slice,
};

ct_value ct_dynamic_update_slice(ct_value x, ct_value updates, ct_values starts) {
  return ct_apply_joined(&ct_op_dynamic_update_slice, CT_VALUES(x, updates), starts,
                         (ct_setting[CT_MAX_ATTRIBUTES]){0});
}

static ct_value segment_sum(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), ids = ct_operand(op, 1);
  int leading = ct_rank(ids), rest = ct_rank(x) - leading;
  const char *message = "the ids, {type}, must match the leading axes of {type}";
  if (rest < 0)
    ct_refuse(b, message, CT_VALUES(ids, x));
  for (int axis = 0; rest >= 0 && axis < leading; axis++)
    ct_unify(ct_extent(ids, axis), ct_extent(x, axis), message, CT_VALUES(ids, x));
  ct_values shape = ct_join(b, op->attributes[0].extents, ct_part(x->shape, leading, ct_rank(x)));
  ct_value rows = ct_broadcast(ids, x->shape, ct_first_axes(ct_rank(x)) & ~ct_first_axes(leading));
  return rest < 0 ? NULL
                  : CT_APPLY(scatter, CT_VALUES(ct_fill(ct_scalar_like(x, 0), shape), x, rows),
                             {.axes = ct_axis(0)},
                             {.ints = {rest, ct_range(b, ct_rank(x)).items + leading}}, {0},
                             {.integer = true});
}

const ct_op ct_op_segment_sum = {
    .name = "segment_sum",
    .summary = "Row i is the sum of the rows of x whose id is i. Ids out of range are left out.",
    .operands = "ti",
    .attributes = {{"count", ATTRIBUTE_EXTENT}},
    .expand = segment_sum,
};

ct_value ct_segment_sum(ct_value x, ct_value ids, ct_value count) {
  return CT_APPLY(segment_sum, CT_VALUES(x, ids), {.extents = CT_VALUES(count)});
}
