// What a math function is written with. A new one is a line in MATH_FUNCTIONS and its definition;
// tools/coefficients.py derives its polynomials.
#ifndef COTAN_MATH_FUNCTION_H
#define COTAN_MATH_FUNCTION_H

#include "ir/arith.h"
#include "math/expand.h"

#include <math.h>

typedef struct {
  ir_builder *b;
  const math_target *target;
  ir_type real, integer; // scalars of the same width
  bool single;           // f32, else f64
  int mantissa_bits;     // those that are stored
  int exponent_bias;
} math_context;

math_context math_context_for(ir_builder *b, const math_target *target, int bits);

// X(name, op, libm, size): math_NAME expands the op, which is `libm` in the C library, to about
// `size` instructions.
#define MATH_FUNCTIONS(X)                                                                          \
  X(floor, "math.floor", "floor", 1)                                                               \
  X(ceil, "math.ceil", "ceil", 1)                                                                  \
  X(trunc, "math.trunc", "trunc", 1)                                                               \
  X(nearest, "math.roundeven", "roundeven", 1)                                                     \
  X(fmod, "arith.remf", "fmod", 70)                                                                \
  X(exp, "math.exp", "exp", 14)                                                                    \
  X(exp2, "math.exp2", "exp2", 14)                                                                 \
  X(expm1, "math.expm1", "expm1", 20)                                                              \
  X(log, "math.log", "log", 14)                                                                    \
  X(log2, "math.log2", "log2", 14)                                                                 \
  X(log10, "math.log10", "log10", 45)                                                              \
  X(log1p, "math.log1p", "log1p", 22)                                                              \
  X(pow, "math.powf", "pow", 80)                                                                   \
  X(whole_power, "math.fpowi", NULL, 16)                                                           \
  X(hypot, "ctl.hypot", "hypot", 24)                                                               \
  X(sin, "math.sin", "sin", 70)                                                                    \
  X(cos, "math.cos", "cos", 70)                                                                    \
  X(tan, "math.tan", "tan", 80)                                                                    \
  X(asin, "math.asin", "asin", 24)                                                                 \
  X(acos, "math.acos", "acos", 24)                                                                 \
  X(atan, "math.atan", "atan", 24)                                                                 \
  X(atan2, "math.atan2", "atan2", 32)                                                              \
  X(sinh, "math.sinh", "sinh", 26)                                                                 \
  X(cosh, "math.cosh", "cosh", 26)                                                                 \
  X(tanh, "math.tanh", "tanh", 14)                                                                 \
  X(asinh, "math.asinh", "asinh", 44)                                                              \
  X(acosh, "math.acosh", "acosh", 38)                                                              \
  X(atanh, "math.atanh", "atanh", 34)                                                              \
  X(erf, "math.erf", "erf", 30)                                                                    \
  X(erfc, "math.erfc", "erfc", 50)                                                                 \
  X(erf_inv, "ctl.erf_inv", NULL, 44)                                                              \
  X(lgamma, "ctl.lgamma", "lgamma", 220)                                                           \
  X(polygamma, "ctl.polygamma", NULL, 240)

typedef ir_value math_function(const math_context *m, ir_values operands);
#define MATH_DECLARE(name, op, libm, size) math_function math_##name;
MATH_FUNCTIONS(MATH_DECLARE)

#define MATH_LN2 0x1.62e42fefa39efp-1

// Constants, and arithmetic with one

ir_value math_real(const math_context *m, double value);
ir_value math_integer(const math_context *m, int64_t value);
ir_value math_plus(const math_context *m, ir_value x, double constant);
ir_value math_times(const math_context *m, ir_value x, double constant);
// constant - x, and constant / x.
ir_value math_from(const math_context *m, double constant, ir_value x);
ir_value math_over(const math_context *m, double constant, ir_value x);
ir_value math_is(const math_context *m, ir_value x, ir_relation relation, double constant);
// The constant where the condition holds, else x.
ir_value math_unless(const math_context *m, ir_value x, ir_value condition, double constant);
ir_value math_either(const math_context *m, ir_value condition, double yes, double no);
// Both keep NaN, in one instruction on x86, where ir_min and ir_max take three.
ir_value math_at_most(const math_context *m, ir_value x, double limit);
ir_value math_at_least(const math_context *m, ir_value x, double limit);

// Arithmetic

// x * y + z, fused where the target can.
ir_value math_mul_add(const math_context *m, ir_value x, ir_value y, ir_value z);
ir_value math_negate(const math_context *m, ir_value x);
ir_value math_abs(const math_context *m, ir_value x);
ir_value math_sqrt(const math_context *m, ir_value x);
ir_value math_with_sign(const math_context *m, ir_value x, ir_value sign);
// Whether the sign bit is set, as in -0.
ir_value math_is_negative(const math_context *m, ir_value x);

// The coefficients for each width, from the constant term up.
typedef struct {
  struct math_terms {
    const double *at;
    int count;
  } f32, f64;
} math_polynomial;

#define MATH_TERMS(...) {(const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))}

ir_value math_evaluate(const math_context *m, const math_polynomial *p, ir_value x);
// r + r z p(z), where z = r^2.
ir_value math_evaluate_odd(const math_context *m, const math_polynomial *p, ir_value r, ir_value z);

// Bits and exponents

ir_value math_bits(const math_context *m, ir_value x);
ir_value math_shift_left(const math_context *m, ir_value bits, int count);
ir_value math_shift_right(const math_context *m, ir_value bits, int count); // fills with zeros
ir_value math_mask(const math_context *m, ir_value bits, int64_t mask);
ir_value math_has_bit(const math_context *m, ir_value bits, int position);

typedef struct {
  ir_value real;
  ir_value biased; // an integer, whose low 16 bits hold the number plus the bias
} math_rounded;

// The whole number nearest to x * scale. Beyond 2^15, `real` is only close and `biased` is useless.
math_rounded math_round(const math_context *m, ir_value x, double scale, int bias);
// 2^(k - exponent_bias), where k is in the low bits of `biased`.
ir_value math_power_of_two(const math_context *m, ir_value biased);
// x 2^n, for n below twice the exponent's bias in magnitude, and rounded with that as its bias.
ir_value math_scale(const math_context *m, ir_value x, math_rounded n);

// x = 2^exponent fraction, with the fraction in [3/4, 3/2). Where log(x) is infinite or NaN, so is
// one of the two.
typedef struct {
  ir_value exponent, fraction;
} math_parts;

math_parts math_split(const math_context *m, ir_value x);

enum { MATH_NO_IMMEDIATE = -1 };

// The AVX-512 instruction V<name>PS or V<name>PD, on any number of lanes.
ir_value math_avx512(const math_context *m, const char *name, ir_values operands, int immediate);

#endif
