// NumPy's x[key], and JAX's x.at[key].set(v) and its kin.
#include "dialect/composites/subscript.h"
#include "dialect/graph.h"

#include <string.h>

enum { KEY, MODE, COMBINE };

static bool read_key(const ct_node *op, int tensors, key_items *items) {
  return key_parse(op->builder, op->attributes[KEY].text,
                   ct_part(op->operands, tensors, op->operands.count), items);
}

static ct_value index_of(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  key_items items = {0};
  index_mode mode;
  return read_key(op, 1, &items) && index_mode_parse(op->builder, op->attributes[MODE].text, &mode)
             ? key_read(x, items, mode, index_default_fill(x))
             : NULL;
}

const ct_op ct_op_index = {
    .name = "index",
    .summary = "NumPy's x[key], where each ? takes an operand. Without a mode (clip or fill), an "
               "index out of range is an error.",
    .operands = "ti*",
    .attributes = {{"key", ATTRIBUTE_TEXT}, {"mode", ATTRIBUTE_TEXT, .optional = true}},
    .effects = true,
    .expand = index_of,
};

static ct_value index_or(const ct_node *op) {
  key_items items = {0};
  ct_value fill = ct_operand(op, 1);
  if (ct_rank(fill))
    ct_fail(op->builder, "the fill must be a scalar, and is %s", ct_type_text(fill));
  return read_key(op, 2, &items) ? key_read(ct_operand(op, 0), items, MODE_DROP, fill) : NULL;
}

const ct_op ct_op_index_or = {
    .name = "index_or",
    .summary = "NumPy's x[key], with a scalar where an index is out of range.",
    .operands = "tti*",
    .attributes = {{"key", ATTRIBUTE_TEXT}},
    .expand = index_or,
};

typedef struct {
  const char *name;
  const ct_op *at_indices, *in_slice;
  ct_value (*join)(ct_value, ct_value); // for one whose scatter is not linear
} combination;

static const combination combinations[] = {
    {"set", &ct_op_scatter_set, &ct_op_update_slice}, {"add", &ct_op_scatter, &ct_op_scatter_slice},
    {"mul", &ct_op_scatter_mul, NULL, ct_mul},        {"min", &ct_op_scatter_min, NULL, ct_minimum},
    {"max", &ct_op_scatter_max, NULL, ct_maximum},
};

static const combination *const replacing = combinations;

static const combination *find_combination(const ct_node *op) {
  const char *name = op->attributes[COMBINE].text;
  for (int i = 0; i < COUNT_OF(combinations); i++)
    if (!*name || strcmp(name, combinations[i].name) == 0)
      return &combinations[i];
  ct_fail(op->builder, "'combine' must be set, add, mul, min or max, and is \"%s\"", name);
  return NULL;
}

// The updates in x's dtype and the part's shape. Like NumPy's, they may have spare leading 1s.
static ct_value conformed(ct_value updates, ct_value x, const selection *part) {
  int spare = ct_rank(updates) - part->shape.count;
  updates =
      ct_squeeze_axes(updates, ct_unit_axes(updates->shape) & ct_first_axes(spare > 0 ? spare : 0));
  updates = updates ? graph_adapt(updates, x->dtype) : NULL;
  if (updates && updates->dtype != x->dtype)
    updates = ct_cast(updates, x->dtype);
  updates = CT_APPLY(broadcast_to, CT_VALUES(updates), {.extents = part->shape});
  return ct_same_shape(part->shape, part->picked) ? updates : ct_reshape_to(updates, part->picked);
}

static ct_value update(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), updates = ct_operand(op, 1);
  const combination *how = find_combination(op);
  key_items items = {0};
  index_mode mode;
  selection part;
  if (!how || !read_key(op, 2, &items) || !index_mode_parse(b, op->attributes[MODE].text, &mode) ||
      !key_select(x, items, mode, &part))
    return NULL;
  if (how != replacing && ct_is_float(updates->dtype) && !ct_is_float(x->dtype))
    ct_fail(b, "cannot %s floats into %s", how->name, ct_type_text(x));
  updates = conformed(updates, x, &part);
  // Where no two updates meet, the derivative need not visit the whole of x.
  if (how->join && !part.may_repeat) {
    updates = how->join(selection_pick(&part, x), updates);
    how = replacing;
  }
  ct_node draft = {.op = part.indices.count ? how->at_indices : how->in_slice,
                   .operands = ct_join(b, CT_VALUES(x, updates), part.indices),
                   .attributes = part.attributes};
  return ct_at(ct_apply(&draft), 0);
}

const ct_op ct_op_update = {
    .name = "update",
    .summary = "x, with x[key] joined to the updates by set (the default), add, mul, min or max. "
               "Without a mode (clip or drop), an index out of range is an error.",
    .operands = "tai*",
    .attributes = {{"key", ATTRIBUTE_TEXT},
                   {"mode", ATTRIBUTE_TEXT, .optional = true},
                   {"combine", ATTRIBUTE_TEXT, .optional = true}},
    .effects = true,
    .expand = update,
};

static ct_value slice_axis(const ct_node *op) {
  ct_builder *b = op->builder;
  const ct_setting *s = op->attributes;
  key_item item = {ITEM_SLICE, ct_size(b, s[1].integer), ct_size(b, s[2].integer), s[3].integer};
  return key_read(ct_operand(op, 0), key_along(b, s[0].integer, item), MODE_CHECK, NULL);
}

const ct_op ct_op_slice_axis = {
    .name = "slice_axis",
    .summary = "Python's x[start:stop:step] along one axis.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS},
                   {"start", ATTRIBUTE_INTEGER},
                   {"stop", ATTRIBUTE_INTEGER},
                   {"step", ATTRIBUTE_INTEGER}},
    .expand = slice_axis,
};

ct_value ct_slice(ct_value x, int64_t axis, int64_t start, int64_t stop, int64_t step) {
  return CT_APPLY(slice_axis, CT_VALUES(x), {.integer = axis}, {.integer = start},
                  {.integer = stop}, {.integer = step});
}

ct_value ct_index(ct_value x, const char *key, ct_values indices, const char *mode) {
  return ct_apply_joined(&ct_op_index, CT_VALUES(x), indices,
                         (ct_setting[CT_MAX_ATTRIBUTES]){{.text = key}, {.text = mode}});
}

ct_value ct_index_or(ct_value x, const char *key, ct_values indices, ct_value fill) {
  return ct_apply_joined(&ct_op_index_or, CT_VALUES(x, fill), indices,
                         (ct_setting[CT_MAX_ATTRIBUTES]){{.text = key}});
}

ct_value ct_update(ct_value x, const char *key, ct_values indices, const char *combine,
                   ct_value updates, const char *mode) {
  return ct_apply_joined(
      &ct_op_update, CT_VALUES(x, updates), indices,
      (ct_setting[CT_MAX_ATTRIBUTES]){{.text = key}, {.text = mode}, {.text = combine}});
}
