// Shifts by any count. The count is read as unsigned, so a negative one is beyond the width.
#include "cotan/bits.h"
#include "dialect/op.h"

static ct_number evaluate(const ct_node *op, const ct_number *x) {
  // At the top of a word, an integer of any width shifts as one of 64 bits does.
  int spare = 64 - dtype_bits(op->dtype);
  uint64_t top = (uint64_t)x[0].integer << spare, count = (uint64_t)x[1].integer;
  if (op->op == &ct_op_shift_right_arithmetic)
    top = (uint64_t)((int64_t)top >> (count < 64 ? count : 63));
  else if (count >= 64)
    top = 0;
  else
    top = op->op == &ct_op_shift_left ? top << count : top >> count;
  return (ct_number){.integer = (int64_t)(top >> spare)};
}

static ct_value simplify(const ct_node *op) {
  return ct_is_number(ct_operand(op, 1), 0) ? ct_operand(op, 0) : NULL;
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  ir_type type = ir_type_of(x[0]);
  ir_value last = ir_int(b, type, dtype_bits(op->dtype) - 1);
  ir_value count = ir_binary(b, "arith.minui", x[1], last);
  if (op->op == &ct_op_shift_right_arithmetic)
    return ir_binary(b, "arith.shrsi", x[0], count);
  ir_value shifted =
      ir_binary(b, op->op == &ct_op_shift_left ? "arith.shli" : "arith.shrui", x[0], count);
  return ir_select(b, ir_compare(b, IR_BELOW, last, x[1]), ir_zero(b, type), shifted);
}

#define SHIFT(op, text)                                                                            \
  const ct_op ct_op_##op = {.name = #op,                                                           \
                            .summary = (text),                                                     \
                            .operands = "tt",                                                      \
                            .dtypes = CT_INTEGERS,                                                 \
                            .counts_bools = true,                                                  \
                            .shape = ct_shape_elementwise,                                         \
                            .evaluate = evaluate,                                                  \
                            .simplify = simplify,                                                  \
                            .emit = emit}

SHIFT(shift_left, "x << y; 0 where y is negative or at least the width.");
SHIFT(shift_right_logical,
      "x >> y, filling with zeros; 0 where y is negative or at least the width.");
SHIFT(shift_right_arithmetic,
      "x >> y, filling with the top bit, which is all that a y beyond the width leaves.");

ct_value ct_shift_left(ct_value x, ct_value count) {
  return CT_PLAIN(shift_left, x, count);
}

ct_value ct_shift_right_logical(ct_value x, ct_value count) {
  return CT_PLAIN(shift_right_logical, x, count);
}

ct_value ct_shift_right_arithmetic(ct_value x, ct_value count) {
  return CT_PLAIN(shift_right_arithmetic, x, count);
}
