// The logistic function and the logarithm of a sum of exponentials. Each takes exp(-|x|), which
// never overflows. The kink of |x| is why they have derivative rules of their own.
#include "dialect/ops/function.h"

static ir_value decay(ir_builder *b, ir_value x) {
  return ir_unary(b, "math.exp", ir_unary(b, "arith.negf", ir_unary(b, "math.absf", x)));
}

// y (1 - y) would be 0 as soon as y rounds to 1.
static ct_value jvp_sigmoid(const ct_jvp_args *op) {
  return ct_mul(op->tangents[0], ct_mul(op->result, ct_sigmoid(ct_negate(op->operands[0]))));
}

static ir_value emit_sigmoid(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)op;
  ir_type type = ir_type_of(x[0]);
  ir_value small = decay(b, x[0]), one = ir_float(b, type, 1);
  return ir_div(b, ir_select(b, ir_compare(b, IR_LT, x[0], ir_zero(b, type)), small, one),
                ir_add(b, small, one));
}

const ct_op ct_op_sigmoid = {
    .name = "sigmoid",
    .summary = "1 / (1 + exp(-x)).",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp_sigmoid,
    .emit = emit_sigmoid,
};

ct_value ct_sigmoid(ct_value x) {
  return CT_PLAIN(sigmoid, x);
}

static ct_value jvp_logaddexp(const ct_jvp_args *op) {
  ct_value x = op->operands[0], y = op->operands[1];
  ct_value infinite_tie = ct_logical_and(ct_isinf(y), ct_equal(x, y));
  ct_value lead = ct_where(infinite_tie, ct_scalar_like(x, 0), ct_sub(x, y));
  return ct_add_tangents(ct_mul(op->tangents[0], ct_sigmoid(lead)),
                         ct_mul(op->tangents[1], ct_sigmoid(ct_negate(lead))));
}

static ir_value emit_logaddexp(ir_builder *b, const ct_node *op, const ir_value *x) {
  (void)op;
  ir_value lead = ir_select(b, ir_compare(b, IR_EQ, x[0], x[1]), ir_zero(b, ir_type_of(x[0])),
                            ir_sub(b, x[0], x[1]));
  ir_value larger = ir_select(b, ir_compare(b, IR_GT, x[0], x[1]), x[0], x[1]);
  return ir_add(b, larger, ir_unary(b, "math.log1p", decay(b, lead)));
}

const ct_op ct_op_logaddexp = {
    .name = "logaddexp",
    .summary = "log(exp(x) + exp(y)). Equal infinities share the derivative evenly.",
    .operands = "tt",
    .dtypes = CT_FLOATS,
    .shape = ct_shape_elementwise,
    .jvp = jvp_logaddexp,
    .emit = emit_logaddexp,
};

ct_value ct_logaddexp(ct_value x, ct_value y) {
  return CT_PLAIN(logaddexp, x, y);
}

static ct_value expand_softplus(const ct_node *op) {
  return ct_logaddexp(ct_operand(op, 0), ct_scalar_like(ct_operand(op, 0), 0));
}

const ct_op ct_op_softplus = {
    .name = "softplus",
    .summary = "log(1 + exp(x)).",
    .operands = "t",
    .dtypes = CT_FLOATS,
    .expand = expand_softplus,
};

ct_value ct_softplus(ct_value x) {
  return CT_PLAIN(softplus, x);
}
