// Which axis of an operand each axis of a result is, with one rule for each class of primitive. A
// composite's names are those of its expansion.
#include "dialect/names.h"

#include <string.h>

typedef struct {
  const ct_node *op;
  ct_value result;
  axis_name *names; // the result's
} inference;

// Labels survive only where each position keeps its meaning.
static void carry(const inference *n, int to, ct_value x, int64_t from, bool keeps_labels) {
  if (!x->axis_names || !x->axis_names[from].name)
    return;
  axis_name given = x->axis_names[from], *held = &n->names[to];
  if (!keeps_labels || ct_static(ct_extent(n->result, to)) != given.labels.count)
    given.labels = (word_list){0};
  if (held->name && !names_agree(held, &given)) {
    if (strcmp(held->name, given.name) == 0)
      ct_fail(x->builder, "the operands label axis '%s' differently", held->name);
    else
      ct_fail(x->builder, "axis '%s' meets axis '%s' of %s", held->name, given.name,
              ct_type_text(x));
  }
  if (!held->labels.count)
    *held = given;
}

static ct_axes axes_in_attributes(const ct_node *op) {
  ct_axes axes = 0;
  for (int i = 0; i < attribute_count(op->op); i++)
    if (op->op->attributes[i].kind == ATTRIBUTE_AXIS)
      axes |= ct_axis(op->attributes[i].integer);
    else if (op->op->attributes[i].kind == ATTRIBUTE_AXES)
      axes |= op->attributes[i].axes;
  return axes;
}

static ct_ints list_named(const ct_node *op, const char *name) {
  for (int i = 0; i < attribute_count(op->op); i++)
    if (strcmp(op->op->attributes[i].name, name) == 0)
      return op->attributes[i].ints;
  return (ct_ints){0};
}

// The axes along which an op that keeps its rank may move elements.
static ct_axes moved_axes(const ct_node *op) {
  ct_axes axes = axes_in_attributes(op);
  ct_ints steps = list_named(op, "steps");
  for (int axis = 0; axis < steps.count; axis++)
    axes |= steps.items[axis] != 1 ? ct_axis(axis) : 0;
  return op->op == &ct_op_order ? ct_axis(ct_rank(ct_operand(op, 0)) - 1) : axes;
}

// A broadcast adds the axes that it lists, and a reduction drops them.
static void infer_across_ranks(const inference *n, ct_value x) {
  ct_axes listed = axes_in_attributes(n->op);
  int gained = ct_rank(n->result) - ct_rank(x);
  if (ct_axis_count(listed) != (gained < 0 ? -gained : gained))
    return;
  for (int wide = 0, narrow = 0; wide < ct_rank(gained < 0 ? x : n->result); wide++) {
    if (ct_has_axis(listed, wide))
      continue;
    carry(n, gained < 0 ? narrow : wide, x, gained < 0 ? wide : narrow, true);
    narrow++;
  }
}

// The axes at each end that it leaves alone. One of extent 1 could be any other of that extent.
static void infer_reshape(const inference *n, ct_value x) {
  for (int step = 1; step >= -1; step -= 2) {
    int from = step > 0 ? 0 : ct_rank(x) - 1, to = step > 0 ? 0 : ct_rank(n->result) - 1;
    while (ct_at(x->shape, from) && ct_at(n->result->shape, to)) {
      if (ct_static(ct_extent(x, from)) == 1) {
        from += step;
      } else if (ct_static(ct_extent(n->result, to)) == 1) {
        to += step;
      } else if (ct_same_extent(ct_extent(x, from), ct_extent(n->result, to))) {
        carry(n, to, x, from, true);
        from += step, to += step;
      } else {
        break;
      }
    }
  }
}

static void infer_dot(const inference *n) {
  for (int operand = 0; operand < 2; operand++) {
    ct_ints labels = ct_dot_labels(n->op, operand);
    for (int axis = 0; axis < labels.count; axis++)
      if (labels.items[axis] < ct_rank(n->result))
        carry(n, (int)labels.items[axis], ct_operand(n->op, operand), axis, true);
  }
}

static int occurrences(ct_ints list, int64_t item) {
  int count = 0;
  for (int i = 0; i < list.count; i++)
    count += list.items[i] == item;
  return count;
}

// The result has the indices' axes, and those of x that follow them. A diagonal, which two axes
// follow, is neither of them.
static void infer_gather(const inference *n, ct_value x) {
  ct_axes indexed = axes_in_attributes(n->op);
  ct_ints follows = list_named(n->op, "follows"), windows = list_named(n->op, "windows");
  ct_axes windowed = 0;
  for (int i = 0; i < windows.count; i++)
    windowed |= ct_axis(windows.items[i]);
  for (int axis = 0, next = 0; axis < ct_rank(x); axis++) {
    if (ct_has_axis(indexed & ~windowed, axis))
      continue;
    int to = next < follows.count ? (int)follows.items[next++] : axis;
    if (occurrences(follows, to) < 2)
      carry(n, to, x, axis, !ct_has_axis(windowed, axis));
  }
  for (int axis = 0; axis < ct_rank(n->result); axis++)
    carry(n, axis, ct_operand(n->op, 1), axis, true);
}

static void infer(const inference *n) {
  const ct_node *op = n->op;
  ct_value x = ct_operand(op, 0);
  int rank = ct_rank(n->result);
  if (op->op == &ct_op_transpose) {
    for (int axis = 0; axis < rank; axis++)
      carry(n, axis, x, ct_transposed_axes(op).items[axis], true);
  } else if (op->op == &ct_op_reshape) {
    infer_reshape(n, x);
  } else if (op->op == &ct_op_dot) {
    infer_dot(n);
  } else if (op->op == &ct_op_gather) {
    infer_gather(n, x);
  } else if (ct_is_elementwise(op->op) || ct_rank(x) == rank) {
    int sources = ct_is_elementwise(op->op) || op->op == &ct_op_concat ? op->operands.count : 1;
    ct_axes moved = moved_axes(op);
    for (int i = 0; i < sources; i++)
      for (int axis = 0; axis < ct_rank(ct_operand(op, i)); axis++)
        carry(n, axis, ct_operand(op, i), axis, !ct_has_axis(moved, axis));
  } else {
    infer_across_ranks(n, x);
  }
}

// What a body, a callee or the host computes has axes of its own.
static bool is_opaque(const ct_node *op) {
  for (int i = 0; i < attribute_count(op->op); i++)
    if (op->op->attributes[i].kind == ATTRIBUTE_FUNCTION)
      return true;
  return op->op->has_body || op->op == &ct_op_host_call;
}

bool names_infer(const ct_node *op) {
  bool named = false;
  for (int i = 0; i < op->operands.count; i++)
    named |= ct_operand(op, i)->axis_names != NULL;
  if (!named || op->results.count != 1 || is_opaque(op))
    return true;
  ct_value result = op->results.items[0];
  inference n = {op, result, NEW(op->builder->arena, axis_name, ct_rank(result))};
  infer(&n);
  for (int axis = 0; axis < ct_rank(result); axis++) {
    if (!n.names[axis].name)
      continue;
    result->axis_names = n.names;
    for (int other = 0; other < axis; other++)
      if (n.names[other].name && strcmp(n.names[other].name, n.names[axis].name) == 0)
        return ct_fail(op->builder, "the result would have two axes named '%s'",
                       n.names[axis].name);
  }
  return !op->builder->failed;
}

void names_inherit(const ct_node *op) {
  static const ct_op *const keepers[] = {&ct_op_fill_like, &ct_op_zeros_like, &ct_op_ones_like,
                                         &ct_op_repeat,    &ct_op_tile,       NULL};
  const ct_op *const *keeper = keepers;
  while (*keeper && *keeper != op->op)
    keeper++;
  if (!*keeper || !ct_operand(op, 0)->axis_names)
    return;
  ct_value x = ct_operand(op, 0), result = op->results.items[0];
  inference n = {op, result, NEW(op->builder->arena, axis_name, ct_rank(result))};
  for (int axis = 0; axis < ct_rank(x); axis++)
    carry(&n, axis + ct_rank(result) - ct_rank(x), x, axis, true);
  result->axis_names = n.names;
}
