// Contractions. Every axis has a label, as in einsum: axes with one label run together, and a label
// that the result lacks is summed over. So each operand's cotangent is one more dot.
#include "dialect/lowering.h"

enum { LHS, RHS, RESULT, LISTS };
enum { MAX_LABELS = 64 };

static ct_ints labels_of(const ct_node *op, int list) {
  return op->attributes[list].ints;
}

static int place_of(ct_ints labels, int64_t label) {
  for (int i = 0; i < labels.count; i++)
    if (labels.items[i] == label)
      return i;
  return -1;
}

static bool check_labels(const ct_node *op, int list) {
  ct_builder *b = op->builder;
  ct_ints labels = labels_of(op, list);
  const char *name = op->op->attributes[list].name;
  if (list != RESULT && labels.count != ct_rank(ct_operand(op, list)))
    return ct_fail(b, "'%s' needs a label for each axis of %s", name,
                   ct_type_text(ct_operand(op, list)));
  for (int i = 0; i < labels.count; i++) {
    long long label = labels.items[i];
    if (place_of(labels, label) != i)
      return ct_fail(b, "label %lld is repeated in '%s'", label, name);
    if (place_of(labels_of(op, (list + 1) % LISTS), label) < 0 &&
        place_of(labels_of(op, (list + 2) % LISTS), label) < 0)
      return ct_fail(b, "label %lld is only in '%s'; it must be in two lists at least", label,
                     name);
  }
  return true;
}

// Numbers the labels as loops: the result's axes, then the contracted ones.
static void renumber(ct_node *op) {
  int64_t seen[MAX_LABELS];
  ct_ints order = {0, seen};
  for (int i = 0; i < LISTS; i++) {
    ct_ints *labels = &op->attributes[(RESULT + i) % LISTS].ints;
    int64_t *loops = NEW(ct_arena(op->builder), int64_t, labels->count);
    for (int axis = 0; axis < labels->count; axis++) {
      if (place_of(order, labels->items[axis]) < 0)
        seen[order.count++] = labels->items[axis];
      loops[axis] = place_of(order, labels->items[axis]);
    }
    labels->items = loops;
  }
}

static bool shape(ct_node *op) {
  if (!check_labels(op, LHS) || !check_labels(op, RHS) || !check_labels(op, RESULT))
    return false;
  renumber(op);
  ct_value x = ct_operand(op, LHS), y = ct_operand(op, RHS), extents[MAX_LABELS] = {0};
  int rank = labels_of(op, RESULT).count;
  for (int axis = 0; axis < ct_rank(x); axis++)
    extents[labels_of(op, LHS).items[axis]] = ct_extent(x, axis);
  for (int axis = 0; axis < ct_rank(y); axis++) {
    int64_t loop = labels_of(op, RHS).items[axis];
    if (extents[loop])
      ct_unify(extents[loop], ct_extent(y, axis),
               loop < rank ? "batch extents differ: {} in {type}, {} in {type}"
                           : "contracted extents differ: {} in {type}, {} in {type}",
               CT_VALUES(extents[loop], x, ct_extent(y, axis), y));
    extents[loop] = ct_extent(y, axis);
  }
  return ct_result(op, op->dtype, (ct_values){rank, extents});
}

// The same contraction, with another tensor and other labels for one operand.
static ct_value with_operand(const ct_node *op, int operand, ct_value x, ct_ints labels) {
  return operand == LHS
             ? ct_dot(x, ct_operand(op, RHS), labels, labels_of(op, RHS), labels_of(op, RESULT))
             : ct_dot(ct_operand(op, LHS), x, labels_of(op, LHS), labels, labels_of(op, RESULT));
}

// Where an operand repeats along an axis of the result, it can do without that axis; and unless the
// other has it, the result repeats too.
static ct_value dot_before_broadcast(const ct_node *op, int operand) {
  ct_value x = ct_operand(op, operand), other = ct_operand(op, 1 - operand);
  ct_values shape = op->results.items[0]->shape;
  ct_ints own = labels_of(op, operand), others = labels_of(op, 1 - operand);
  ct_axes dropped = 0, repeats = 0;
  int64_t kept[CT_MAX_RANK], result[CT_MAX_RANK];
  int count = 0, rank = 0;
  for (int axis = 0; axis < own.count; axis++) {
    int64_t label = own.items[axis];
    if (label >= shape.count || !ct_has_axis(ct_repeated_axes(x), axis)) {
      kept[count++] = label;
      continue;
    }
    dropped |= ct_axis(axis);
    repeats |= place_of(others, label) < 0 ? ct_axis(label) : 0;
  }
  if (!dropped)
    return NULL;
  for (int label = 0; label < shape.count; label++)
    if (!ct_has_axis(repeats, label))
      result[rank++] = label;
  x = ct_broadcast(ct_unrepeated(x), ct_without_axes(op->builder, x->shape, dropped),
                   ct_axes_within(ct_repeated_axes(x), ~dropped));
  ct_ints labels = {count, kept}, narrow = {rank, result};
  return ct_broadcast(operand == LHS ? ct_dot(x, other, labels, others, narrow)
                                     : ct_dot(other, x, others, labels, narrow),
                      shape, repeats);
}

static ct_value simplify(const ct_node *op) {
  for (int operand = LHS; operand <= RHS; operand++) {
    ct_value narrower = dot_before_broadcast(op, operand);
    if (narrower)
      return narrower;
    const ct_node *transpose = ct_defined_by(ct_operand(op, operand), &ct_op_transpose);
    if (!transpose)
      continue;
    ct_ints axes = ct_transposed_axes(transpose);
    int64_t labels[CT_MAX_RANK];
    for (int i = 0; i < axes.count; i++)
      labels[axes.items[i]] = labels_of(op, operand).items[i];
    return with_operand(op, operand, ct_operand(transpose, 0), (ct_ints){axes.count, labels});
  }
  return NULL;
}

static ct_value jvp(const ct_jvp_args *op) {
  return ct_add_tangents(
      ct_at(ct_reapply(op->node, CT_VALUES(op->tangents[LHS], op->operands[RHS])), 0),
      ct_at(ct_reapply(op->node, CT_VALUES(op->operands[LHS], op->tangents[RHS])), 0));
}

static ct_value transpose(const ct_node *op, int operand, ct_value cotangent) {
  ct_ints lhs = labels_of(op, LHS), rhs = labels_of(op, RHS), result = labels_of(op, RESULT);
  return operand == LHS ? ct_dot(cotangent, ct_operand(op, RHS), result, rhs, lhs)
                        : ct_dot(ct_operand(op, LHS), cotangent, lhs, result, rhs);
}

// The lanes are one more label.
static ct_value batch(const ct_batch_args *op) {
  ct_ints labels[LISTS];
  for (int list = LHS; list < LISTS; list++) {
    labels[list] = labels_of(op->node, list);
    if (list == RESULT || op->batched[list])
      labels[list] = ct_prepend(op->node->builder, -1, labels[list], 0);
  }
  return ct_dot(op->operands[LHS], op->operands[RHS], labels[LHS], labels[RHS], labels[RESULT]);
}

static ir_value lower(ct_lowering *l, const ct_node *op) {
  ct_ints loops[] = {labels_of(op, LHS), labels_of(op, RHS), labels_of(op, RESULT)};
  return lower_reduction(l, op, loops, lower_addition(op->dtype), (ct_number){0});
}

const ct_op ct_op_dot = {
    .name = "dot",
    .summary =
        "The product of two tensors with labelled axes, summed over those not in the result.",
    .operands = "tt",
    .attributes = {{"lhs", ATTRIBUTE_INTEGERS},
                   {"rhs", ATTRIBUTE_INTEGERS},
                   {"result", ATTRIBUTE_INTEGERS}},
    .shape = shape,
    .simplify = simplify,
    .jvp = jvp,
    .transpose = transpose,
    .costly = true,
    .batch = batch,
    .lower = lower,
};

ct_value ct_dot(ct_value x, ct_value y, ct_ints x_labels, ct_ints y_labels, ct_ints labels) {
  return CT_APPLY(dot, CT_VALUES(x, y), {.ints = x_labels}, {.ints = y_labels}, {.ints = labels});
}

ct_ints ct_dot_labels(const ct_node *dot, int operand) {
  return labels_of(dot, operand);
}
