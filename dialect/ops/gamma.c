// The logarithm of the gamma function, and its derivatives.
#include "dialect/ops/function.h"
#include "math/expand.h"

UNARY_FUNCTION(lgamma, "ctl.lgamma", "The logarithm of the gamma function's magnitude.",
               ct_mul(dx, ct_polygamma(0, x)));

enum { ORDER };

static int64_t order_of(const ct_node *op) {
  return op->attributes[ORDER].integer;
}

static bool shape(ct_node *op) {
  if (order_of(op) < 0 || order_of(op) > MATH_MAX_ORDER)
    return ct_fail(op->builder, "the order must be from 0 to %d, and is %lld", MATH_MAX_ORDER,
                   (long long)order_of(op));
  return ct_shape_elementwise(op);
}

static ct_value jvp(const ct_jvp_args *op) {
  return ct_mul(op->tangents[0], ct_polygamma(order_of(op->node) + 1, op->operands[0]));
}

static ir_value emit(ir_builder *b, const ct_node *op, const ir_value *x) {
  return ir_binary(b, "ctl.polygamma", x[0], ir_i64(b, order_of(op)));
}

const ct_op ct_op_polygamma = {
    .name = "polygamma",
    .summary = "The derivative of digamma of this order, from 0 to 32.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .attributes = {{"order", ATTRIBUTE_INTEGER}},
    .shape = shape,
    .jvp = jvp,
    .emit = emit,
};

ct_value ct_polygamma(int64_t order, ct_value x) {
  return CT_APPLY(polygamma, CT_VALUES(x), {.integer = order});
}

static ct_value expand_digamma(const ct_node *op) {
  return ct_polygamma(0, ct_operand(op, 0));
}

const ct_op ct_op_digamma = {
    .name = "digamma",
    .summary = "The derivative of lgamma.",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .expand = expand_digamma,
};

ct_value ct_digamma(ct_value x) {
  return CT_PLAIN(digamma, x);
}
