// Math functions as inline code with no branch, table or call.
//
// Each is within 4 ULP over its whole range, and keeps NaN, infinities, signed zeros and
// subnormals. For one target, a result's bits do not depend on the number of lanes.
#ifndef COTAN_MATH_EXPAND_H
#define COTAN_MATH_EXPAND_H

#include "ir/build.h"

enum {
  MATH_MAX_ORDER = 32,  // of ctl.polygamma
  MATH_MAX_POWER = 256, // the constant exponent up to which math.fpowi multiplies
};

// Zeroed, it asks for nothing beyond plain float and integer arithmetic.
typedef struct {
  bool fma;
  bool avx512; // F, DQ and VL
} math_target;

// Emits an op such as "math.exp" on f32 or f64, as scalars or as vectors of 2^k lanes. Null, with
// nothing emitted, for an op or a type that has no expansion.
ir_value math_expand(ir_builder *b, const char *op_name, ir_values operands,
                     const math_target *target);
// The same for the oracle, on scalars. It computes in f64, by libm if that has the function.
ir_value math_reference(ir_builder *b, const char *op_name, ir_values operands);
// About how many instructions an op expands to; 0 for one that has no expansion.
int math_size(const char *op_name);

#endif
