// The remainder of a division that rounds down.
#include "cotan/bits.h"
#include "cotan/math.h"
#include "dialect/op.h"

// Where y is negative, the same on the negated operands. The sum also makes a zero positive.
static ct_value on_floats(ct_value x, ct_value y) {
  ct_value zero = ct_scalar_like(x, 0), one = ct_scalar_like(x, 1);
  ct_value sign = ct_where(ct_less(y, zero), ct_negate(one), one);
  ct_value rest = ct_mul(ct_fmod(x, y), sign);
  return ct_mul(ct_add(rest, ct_where(ct_less(rest, zero), ct_mul(y, sign), zero)), sign);
}

static ct_value expand(const ct_node *op) {
  ct_value x = ct_operand(op, 0), y = ct_operand(op, 1), zero = ct_int(op->builder, 0);
  if (ct_is_float(op->dtype))
    return on_floats(x, y);
  return ct_where(ct_equal(y, zero), zero, ct_sub(x, ct_mul(ct_floor_div(x, y), y)));
}

const ct_op ct_op_mod = {
    .name = "mod",
    .summary = "What floor_div leaves, with y's sign; 0 where an integer y is 0.",
    .operands = "tt",
    .dtypes = CT_NUMBERS,
    .counts_bools = true,
    .expand = expand,
};

ct_value ct_mod(ct_value x, ct_value y) {
  return CT_PLAIN(mod, x, y);
}
