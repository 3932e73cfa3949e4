#include "support/dtype.h"

#include <math.h>
#include <string.h>

static const struct {
  const char *name;
  size_t size;
  int fraction_bits;
} dtypes[CT_DTYPE_COUNT + 1] = {
    [CT_BOOL] = {"bool", 1},    [CT_I8] = {"i8", 1},
    [CT_I16] = {"i16", 2},      [CT_I32] = {"i32", 4},
    [CT_I64] = {"i64", 8},      [CT_U8] = {"ui8", 1},
    [CT_U16] = {"ui16", 2},     [CT_U32] = {"ui32", 4},
    [CT_U64] = {"ui64", 8},     [CT_F16] = {"f16", 2, 10},
    [CT_BF16] = {"bf16", 2, 7}, [CT_F32] = {"f32", 4, 23},
    [CT_F64] = {"f64", 8, 52},  [CT_DTYPE_COUNT] = {"unknown", 0},
};

static ct_dtype known(ct_dtype dtype) {
  return (unsigned)dtype < CT_DTYPE_COUNT ? dtype : CT_DTYPE_COUNT;
}

const char *ct_dtype_name(ct_dtype dtype) {
  return dtypes[known(dtype)].name;
}

size_t ct_dtype_size(ct_dtype dtype) {
  return dtypes[known(dtype)].size;
}

ct_dtype dtype_unsigned(ct_dtype dtype) {
  return (ct_dtype)(CT_U8 + __builtin_ctzl(ct_dtype_size(dtype)));
}

ct_dtype dtype_of_sum(ct_dtype dtype) {
  if (ct_is_float(dtype))
    return dtype;
  return ct_is_unsigned(dtype) ? CT_U64 : CT_I64;
}

int64_t dtype_least(ct_dtype dtype) {
  return ct_is_signed(dtype) ? -dtype_most(dtype) - 1 : 0;
}

int64_t dtype_most(ct_dtype dtype) {
  if (dtype == CT_BOOL)
    return 1;
  return (int64_t)(UINT64_MAX >> (64 - dtype_bits(dtype) + ct_is_signed(dtype)));
}

int64_t dtype_wrap(ct_dtype dtype, int64_t integer) {
  if (!ct_is_signed(dtype))
    return integer & dtype_most(dtype);
  int unused_bits = 64 - dtype_bits(dtype);
  return (int64_t)((uint64_t)integer << unused_bits) >> unused_bits;
}

bool dtype_holds(ct_dtype dtype, int64_t integer) {
  return integer >= dtype_least(dtype) && integer == dtype_wrap(dtype, integer);
}

int dtype_fraction_bits(ct_dtype dtype) {
  return dtypes[dtype].fraction_bits;
}

static int exponent_bias(ct_dtype dtype) {
  return (1 << (dtype_bits(dtype) - dtype_fraction_bits(dtype) - 2)) - 1;
}

double dtype_epsilon(ct_dtype dtype) {
  return ldexp(1, -dtype_fraction_bits(dtype));
}

double dtype_least_normal(ct_dtype dtype) {
  return ldexp(1, 1 - exponent_bias(dtype));
}

double dtype_round(ct_dtype dtype, double real) {
  return dtype_decode(dtype, dtype_encode(dtype, real));
}

static uint64_t infinity_bits(ct_dtype dtype) {
  return (((uint64_t)exponent_bias(dtype) * 2) + 1) << dtype_fraction_bits(dtype);
}

uint64_t dtype_encode(ct_dtype dtype, double real) {
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  if (dtype == CT_F64)
    return bits;
  int fraction_bits = dtype_fraction_bits(dtype), bias = exponent_bias(dtype);
  uint64_t sign = bits >> 63 << (dtype_bits(dtype) - 1);
  if (isnan(real))
    return sign | infinity_bits(dtype) | UINT64_C(1) << (fraction_bits - 1);
  int exponent = ilogb(fmax(fabs(real), dtype_least_normal(dtype)));
  if (exponent > bias)
    return sign | infinity_bits(dtype);
  // The significand's leading 1 adds to the exponent field, as does a carry from rounding.
  uint64_t significand = (uint64_t)nearbyint(ldexp(fabs(real), fraction_bits - exponent));
  return sign | (((uint64_t)(exponent + bias - 1) << fraction_bits) + significand);
}

double dtype_decode(ct_dtype dtype, uint64_t bits) {
  double real;
  memcpy(&real, &bits, sizeof real);
  if (dtype == CT_F64)
    return real;
  int fraction_bits = dtype_fraction_bits(dtype);
  uint64_t sign = UINT64_C(1) << (dtype_bits(dtype) - 1), size = bits & (sign - 1);
  if (size >= infinity_bits(dtype)) {
    real = size == infinity_bits(dtype) ? INFINITY : NAN;
  } else {
    uint64_t binades = size >> fraction_bits ? (size >> fraction_bits) - 1 : 0;
    real = ldexp((double)(size - (binades << fraction_bits)),
                 (int)binades + 1 - exponent_bias(dtype) - fraction_bits);
  }
  return copysign(real, bits & sign ? -1 : 1);
}
