// Folding, as a node is built: constants, the rules that all elementwise ops share, then its own.
#include "dialect/graph.h"

enum { MOST_EVALUATED_OPERANDS = 3 };

static ct_value evaluate(const ct_node *op) {
  ct_number x[MOST_EVALUATED_OPERANDS];
  if (!op->op->evaluate || op->operands.count > MOST_EVALUATED_OPERANDS)
    return NULL;
  for (int i = 0; i < op->operands.count; i++)
    if (!ct_known(ct_operand(op, i), &x[i]))
      return NULL;
  ct_value result = op->results.items[0];
  ct_number number = op->op->evaluate(op, x);
  if (!result->weak)
    return ct_scalar(op->builder, result->dtype, number);
  return ct_is_float(result->dtype) ? ct_float(op->builder, number.real)
                                    : ct_int(op->builder, number.integer);
}

// `x` without some of the axes along which it repeats. A constant loses them all.
static ct_value narrowed(ct_value x, ct_values shape, ct_axes axes) {
  ct_value source = ct_unrepeated(x);
  ct_number number;
  if (ct_known(source, &number))
    return source;
  return axes ? ct_broadcast(source, shape, ct_axes_within(ct_repeated_axes(x), ~axes)) : x;
}

// Computes before broadcasting, along the axes where every operand repeats.
static ct_value sink_below_broadcasts(const ct_node *op) {
  ct_values shape = op->results.items[0]->shape;
  ct_axes axes = ct_first_axes(shape.count);
  for (int i = 0; i < op->operands.count; i++)
    axes &= ct_repeated_axes(ct_operand(op, i));
  ct_values narrow = ct_without_axes(op->builder, shape, axes);
  ct_value *operands = ct_new_values(op->builder, op->operands.count);
  bool changed = false;
  for (int i = 0; i < op->operands.count; i++) {
    operands[i] = narrowed(ct_operand(op, i), narrow, axes);
    changed |= operands[i] != ct_operand(op, i);
  }
  if (!changed)
    return NULL;
  return ct_broadcast(ct_at(ct_reapply(op, (ct_values){op->operands.count, operands}), 0), shape,
                      axes);
}

ct_value fold(const ct_node *op) {
  ct_value result = op->results.items[0];
  ct_value simpler = evaluate(op);
  if (simpler || !(op->builder->mode.simplifies || result->is_extent))
    return simpler;
  if (ct_is_elementwise(op->op) && !op->op->effects) {
    simpler = sink_below_broadcasts(op);
    simpler = simpler ? simpler : ct_evaluate_elements(op);
  }
  if (!simpler && op->op->simplify)
    simpler = op->op->simplify(op);
  // A rule may answer with a scalar.
  return simpler && !ct_rank(simpler) ? ct_broadcast_to(simpler, result->shape) : simpler;
}
