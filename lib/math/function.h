// What a math function is written with. A new one is a file in this folder and a name in
// MATH_FUNCTIONS; tools/coefficients.sollya derives its constants.
#ifndef COTAN_MATH_FUNCTION_H
#define COTAN_MATH_FUNCTION_H

#include "ir/arith.h"
#include "math/expand.h"

typedef struct {
  ir_builder *b;
  const math_target *target;
  ir_type real, integer; // scalars of the same width
  bool single;           // f32, else f64
  int mantissa_bits;     // those that are stored
  int exponent_bias;
} math_context;

// math_NAME expands "math.NAME".
#define MATH_FUNCTIONS(X) X(exp) X(log) X(tanh)

typedef ir_value math_function(const math_context *m, ir_values operands);
#define MATH_DECLARE(name) math_function math_##name;
MATH_FUNCTIONS(MATH_DECLARE)

#define MATH_LN2 0x1.62e42fefa39efp-1

// The coefficients for each width, from the constant term up.
typedef struct {
  struct math_terms {
    const double *at;
    int count;
  } f32, f64;
} math_polynomial;

#define MATH_TERMS(...) {(const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))}

ir_value math_real(const math_context *m, double value);
ir_value math_integer(const math_context *m, int64_t value);
// x * y + z, fused where the target can.
ir_value math_mul_add(const math_context *m, ir_value x, ir_value y, ir_value z);
ir_value math_evaluate(const math_context *m, const math_polynomial *p, ir_value x);
// Both keep NaN, in one instruction on x86, where ir_min and ir_max take three.
ir_value math_at_most(const math_context *m, ir_value x, double limit);
ir_value math_at_least(const math_context *m, ir_value x, double limit);

typedef struct {
  ir_value real;
  ir_value biased; // an integer, whose low 16 bits hold the number plus the bias
} math_rounded;

// The whole number nearest to x * scale. Beyond 2^15, `real` is only close and `biased` is useless.
math_rounded math_round(const math_context *m, ir_value x, double scale, int bias);
// 2^(k - exponent_bias), where k is in the low bits of `biased`.
ir_value math_power_of_two(const math_context *m, ir_value biased);

enum { MATH_NO_IMMEDIATE = -1 };

// The AVX-512 instruction V<name>PS or V<name>PD, on any number of lanes.
ir_value math_avx512(const math_context *m, const char *name, ir_values operands, int immediate);

#endif
