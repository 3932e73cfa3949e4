// The remainder of a division that rounds down.
#include "cotan/bits.h"
#include "dialect/op.h"

static ct_value expand(const ct_node *op) {
  ct_value x = ct_operand(op, 0), y = ct_operand(op, 1), zero = ct_int(op->builder, 0);
  return ct_where(ct_equal(y, zero), zero, ct_sub(x, ct_mul(ct_floor_div(x, y), y)));
}

const ct_op ct_op_mod = {
    .name = "mod",
    .summary = "What floor_div leaves, with y's sign; 0 where an integer y is 0.",
    .operands = "tt",
    .dtypes = CT_INTEGERS,
    .expand = expand,
};

ct_value ct_mod(ct_value x, ct_value y) {
  return CT_PLAIN(mod, x, y);
}
