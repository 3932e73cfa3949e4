// The body of a linalg.generic, on scalars or vectors.
#include "cpu/emit.h"

static ir_value factor(ir_value product, int i) {
  return ir_operand(ir_definition(product), i);
}

ir_value cpu_add_product(ir_builder *b, ir_value x, ir_value y) {
  return ir_fma(b, factor(y, 0), factor(y, 1), x);
}

static bool is_product(const node *n, const cpu_point *point, ir_value operand) {
  return mlirValueIsABlockArgument(operand) && IR_SAME(ir_block_of(operand), ir_body(n->op)) &&
         ir_position(operand) < 64 && (point->products >> ir_position(operand) & 1);
}

// A sum or difference with a product as one fused operation; null for any other op.
static ir_value fused(ir_builder *b, const node *n, const cpu_point *point, ir_op op,
                      const ir_value *operands) {
  bool subtracts = ir_is(op, "arith.subf");
  if (!subtracts && !ir_is(op, "arith.addf"))
    return IR_NONE;
  ir_value x = operands[0], y = operands[1];
  if (is_product(n, point, ir_operand(op, 1)))
    return subtracts ? ir_fma(b, ir_unary(b, "arith.negf", factor(y, 0)), factor(y, 1), x)
                     : cpu_add_product(b, x, y);
  if (is_product(n, point, ir_operand(op, 0)))
    return cpu_add_product(b, subtracts ? ir_unary(b, "arith.negf", y) : y, x);
  return IR_NONE;
}

static ir_value emit_op(cpu_function *f, const node *n, const cpu_point *point, ir_op op,
                        ir_values operands) {
  ir_builder *b = f->b;
  if (ir_is(op, "linalg.index"))
    return point->loops[ir_get_int(op, "dim", 0)];
  if (ir_is(op, "ctl.guard")) {
    ir_value failed = ir_not(b, operands.at[1]);
    if (!IR_NULL(point->active))
      failed = ir_and(b, failed, point->active);
    cpu_report(f, op, failed, (ir_values){operands.at + 2, operands.count - 2});
    return operands.at[0];
  }
  ir_value value = fused(b, n, point, op, operands.at);
  return IR_NULL(value) ? cpu_apply(f, op, operands) : value;
}

ir_value cpu_term(cpu_function *f, const node *n, const cpu_point *point) {
  arena *a = f->b->arena;
  ir_block block = ir_body(n->op);
  ir_op terminator = ir_terminator(block);
  ir_op combine = n->combine ? ir_definition(ir_operand(terminator, 0)) : terminator;
  for (int i = 0; i < n->inputs.count; i++)
    ir_map(a, &f->scalars, ir_argument(block, i), point->elements[i]);
  IR_EACH_OP (op, block) {
    if (IR_SAME(op, terminator) || IR_SAME(op, combine))
      continue;
    ir_value value = emit_op(f, n, point, op, cpu_scalar_operands(f, op));
    ir_map(a, &f->scalars, ir_result(op, 0), value);
  }
  return cpu_scalar(f, node_term(n));
}
