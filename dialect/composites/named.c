// Naming values and axes, and selecting by name.
#include "cotan/contract.h"
#include "cotan/names.h"
#include "dialect/names.h"
#include "dialect/types.h"

#include <string.h>

// What a composite's result copies its names from. An expanding graph has no use for it.
static ct_value stand_in(ct_value x) {
  return arena_copy(ct_arena(x->builder), x, 1, sizeof *x);
}

// The op that made x takes the name into its location, where graphs find it. So do the checks of
// the same statement that x needs, for their errors.
static void name_nodes(ct_node *last, const char *name) {
  ct_builder *b = last->builder;
  MlirLocation old = last->location;
  node_list found = {0};
  map seen = {0};
  PUSH(b->arena, found, last);
  EACH (node, found) {
    if (node == last || node->op->effects)
      node->location = mlirLocationNameGet(b->context, ir_string(name), old);
    for (int i = 0; i < node->operands.count; i++) {
      ct_node *source = ct_operand(node, i)->node;
      if (!source || map_get(&seen, source) || !mlirLocationEqual(source->location, old))
        continue;
      map_put(b->arena, &seen, source, source);
      PUSH(b->arena, found, source);
    }
  }
}

static ct_value named(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0);
  const char *name = op->attributes[0].text;
  if (!*name || strpbrk(name, "{}")) {
    ct_fail(b, "a name must not be empty or hold a brace");
    return NULL;
  }
  ct_number number;
  if (x->is_extent || ct_known(x, &number))
    return x;
  if (!b->mode.expands)
    x = stand_in(x);
  else if (x->node)
    name_nodes(x->node, name);
  x->name = name;
  return x;
}

const ct_op ct_op_named = {
    .name = "named",
    .summary = "x itself, under a name that errors and graphs show.",
    .operands = "t",
    .attributes = {{"name", ATTRIBUTE_TEXT}},
    .expand = named,
};

ct_value ct_named(ct_value x, const char *name) {
  return CT_APPLY(named, CT_VALUES(x), {.text = name});
}

static ct_value name_axes(const ct_node *op) {
  ct_value x = ct_operand(op, 0);
  const axis_name *names = names_parse(op->builder, op->attributes[0].text, type_to_ir(x));
  if (op->builder->mode.expands || !ct_rank(x))
    return x;
  x = stand_in(x);
  x->axis_names = names;
  return x;
}

const ct_op ct_op_name_axes = {
    .name = "name_axes",
    .summary = "x itself, with these names for its axes, such as \"batch, side[left, right]\".",
    .operands = "t",
    .attributes = {{"names", ATTRIBUTE_TEXT}},
    .expand = name_axes,
};

ct_value ct_name_axes(ct_value x, const char *names) {
  return CT_APPLY(name_axes, CT_VALUES(x), {.text = names});
}

static ct_value index_axis(const ct_node *op) {
  ct_builder *b = op->builder;
  ct_value x = ct_operand(op, 0), starts[CT_MAX_RANK];
  int64_t axis = op->attributes[0].integer, index = op->attributes[1].integer;
  for (int i = 0; i < ct_rank(x); i++)
    starts[i] = ct_size(b, 0);
  ct_value extent = ct_extent(x, axis), given = ct_size(b, index);
  ct_require(ct_less(ct_size(b, index < 0 ? -(index + 1) : index), extent),
             "index {} is out of range for axis {} of {type}",
             CT_VALUES(given, ct_size(b, axis), x));
  starts[axis] = index < 0 ? ct_add(extent, given) : given;
  if (b->failed)
    return NULL;
  ct_values shape = ct_with_item(x->shape, axis, ct_size(b, 1));
  return ct_squeeze_axes(ct_window_at(x, (ct_values){ct_rank(x), starts}, shape), ct_axis(axis));
}

const ct_op ct_op_index_axis = {
    .name = "index_axis",
    .summary = "The slice at one position or label of an axis, without that axis.",
    .operands = "t",
    .attributes = {{"axis", ATTRIBUTE_AXIS}, {"index", ATTRIBUTE_INTEGER}},
    .expand = index_axis,
};

ct_value ct_index_axis(ct_value x, int64_t axis, int64_t index) {
  return CT_APPLY(index_axis, CT_VALUES(x), {.integer = axis}, {.integer = index});
}

// A host's look-ups, which allocate and so run as jobs.

typedef struct {
  ct_value x;
  const char *text;
  int64_t axis;
  ct_ints found;
} query;

static bool spell(arena *a, void *data) {
  (void)a;
  query *q = data;
  q->text = names_in_type(type_to_ir(q->x));
  return true;
}

const char *ct_axis_names(ct_value x) {
  query q = {x, ""};
  graph_run(ct_builder_of(x), spell, &q);
  return q.text;
}

static bool find_axes(arena *a, void *data) {
  query *q = data;
  word_list words = words_parse(q->x->builder, q->text ? q->text : "");
  int64_t *axes = NEW(a, int64_t, words.count);
  EACH (word, words)
    axes[word_at] = names_find_axis(q->x->builder, type_to_ir(q->x), word);
  q->found = (ct_ints){words.count, axes};
  return true;
}

static ct_ints axes_named(ct_value x, const char *names) {
  query q = {x, names};
  graph_run(ct_builder_of(x), find_axes, &q);
  return q.found;
}

static bool find_axis(arena *a, void *data) {
  (void)a;
  query *q = data;
  q->axis = names_find_axis(q->x->builder, type_to_ir(q->x), q->text ? q->text : "");
  return true;
}

int64_t ct_axis_named(ct_value x, const char *name) {
  query q = {x, name};
  graph_run(ct_builder_of(x), find_axis, &q);
  return q.axis;
}

static bool select_label(arena *a, void *data) {
  (void)a;
  query *q = data;
  ct_builder *b = q->x->builder;
  int64_t index = names_find_label(b, type_to_ir(q->x), q->axis, q->text ? q->text : "");
  q->x = ct_index_axis(q->x, q->axis, index);
  return true;
}

ct_value ct_select(ct_value x, const char *axis, const char *label) {
  query q = {x, label, ct_axis_named(x, axis)};
  return graph_run(ct_builder_of(x), select_label, &q) ? q.x : NULL;
}

ct_value ct_tensordot_named(ct_value x, ct_value y, const char *x_axes, const char *y_axes) {
  ct_ints first = axes_named(x, x_axes);
  return ct_tensordot(x, y, first, axes_named(y, y_axes));
}
