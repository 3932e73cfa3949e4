// Arithmetic on scalars and vectors. Each helper picks the integer or the float op from the type,
// broadcasts a scalar that meets a vector, and folds integer constants. Integers are signed.
#ifndef COTAN_IR_ARITH_H
#define COTAN_IR_ARITH_H

#include "ir/build.h"

ir_type ir_int_type(const ir_builder *b, int bits);
ir_type ir_float_type(const ir_builder *b, int bits);
ir_type ir_index_type(const ir_builder *b);
// 1 for a scalar.
int ir_lanes(ir_type type);
// The scalar type itself for one lane.
ir_type ir_vector_type(ir_type element, int lanes);

// Constants of a scalar or vector type.
ir_value ir_int(ir_builder *b, ir_type type, int64_t value);
ir_value ir_float(ir_builder *b, ir_type type, double value);
ir_value ir_zero(ir_builder *b, ir_type type);
ir_value ir_i64(ir_builder *b, int64_t value);
ir_value ir_index(ir_builder *b, int64_t value);
ir_value ir_constant(ir_builder *b, ir_attr value);
// Whether the value is a scalar integer constant; true is 1.
bool ir_known(ir_value value, int64_t *constant);
// Whether the value is a float constant of either zero.
bool ir_is_zero(ir_value value);
bool ir_is_int(ir_value value, int64_t constant);

// A scalar in every lane. A vector is returned as it is.
ir_value ir_splat(ir_builder *b, ir_value value, int lanes);
// An elementwise op of any name, whose result has this element type.
ir_value ir_apply(ir_builder *b, const char *name, ir_type element, ir_values operands);
// The same for an op whose result has its operands' type.
ir_value ir_unary(ir_builder *b, const char *name, ir_value x);
ir_value ir_binary(ir_builder *b, const char *name, ir_value x, ir_value y);
// A copy of a scalar op, attributes and all, on other operands that may be vectors.
ir_value ir_apply_like(ir_builder *b, ir_op model, ir_values operands);

ir_value ir_add(ir_builder *b, ir_value x, ir_value y);
ir_value ir_sub(ir_builder *b, ir_value x, ir_value y);
ir_value ir_mul(ir_builder *b, ir_value x, ir_value y);
ir_value ir_div(ir_builder *b, ir_value x, ir_value y);             // integers round toward zero
ir_value ir_fma(ir_builder *b, ir_value x, ir_value y, ir_value z); // x * y + z
ir_value ir_min(ir_builder *b, ir_value x, ir_value y);             // NaN wins
ir_value ir_max(ir_builder *b, ir_value x, ir_value y);
ir_value ir_and(ir_builder *b, ir_value x, ir_value y);
ir_value ir_or(ir_builder *b, ir_value x, ir_value y);
ir_value ir_not(ir_builder *b, ir_value x);

// As in C: with a NaN, only IR_NE holds. IR_BELOW compares integers as unsigned.
typedef enum { IR_EQ, IR_NE, IR_LT, IR_LE, IR_GT, IR_GE, IR_BELOW } ir_relation;

ir_value ir_compare(ir_builder *b, ir_relation relation, ir_value x, ir_value y);
ir_value ir_select(ir_builder *b, ir_value condition, ir_value x, ir_value y);
// Between two float types, or two integer types (an i1 becomes 0 or 1).
ir_value ir_resize(ir_builder *b, ir_value x, ir_type element);
ir_value ir_bitcast(ir_builder *b, ir_value x, ir_type element);

// Lane i of the result is lane picks[i] of x followed by y.
ir_value ir_shuffle(ir_builder *b, ir_value x, ir_value y, int lanes, const int32_t *picks);
// A scalar is its own every lane.
ir_value ir_lane(ir_builder *b, ir_value x, ir_value lane);
// The vector 0, step, 2 * step, and so on.
ir_value ir_steps(ir_builder *b, ir_type element, int lanes, int64_t step);
// x / y, rounded up, for x >= 0 and y > 0.
ir_value ir_div_up(ir_builder *b, ir_value x, ir_value y);

#endif
