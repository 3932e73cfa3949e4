// What each dtype can hold, and the two 16-bit float formats.
#ifndef COTAN_SUPPORT_DTYPE_H
#define COTAN_SUPPORT_DTYPE_H

#include "cotan/core.h"

#include <stdbool.h>

// Sets of dtypes: bit i stands for dtype i.
enum {
  CT_BOOLS = 1 << CT_BOOL,
  CT_SIGNED = 1 << CT_I8 | 1 << CT_I16 | 1 << CT_I32 | 1 << CT_I64,
  CT_UNSIGNED = 1 << CT_U8 | 1 << CT_U16 | 1 << CT_U32 | 1 << CT_U64,
  CT_INTEGERS = CT_SIGNED | CT_UNSIGNED,
  CT_HALVES = 1 << CT_F16 | 1 << CT_BF16,
  CT_FLOATS = CT_HALVES | 1 << CT_F32 | 1 << CT_F64,
  CT_NUMBERS = CT_INTEGERS | CT_FLOATS,
};

static inline bool ct_is_float(ct_dtype dtype) {
  return CT_FLOATS >> dtype & 1;
}

static inline bool ct_is_half(ct_dtype dtype) {
  return CT_HALVES >> dtype & 1;
}

static inline bool ct_is_integer(ct_dtype dtype) {
  return CT_INTEGERS >> dtype & 1;
}

static inline bool ct_is_signed(ct_dtype dtype) {
  return CT_SIGNED >> dtype & 1;
}

static inline bool ct_is_unsigned(ct_dtype dtype) {
  return CT_UNSIGNED >> dtype & 1;
}

// As stored: 8 for a bool.
static inline int dtype_bits(ct_dtype dtype) {
  return 8 * (int)ct_dtype_size(dtype);
}

// The unsigned dtype of the same size.
ct_dtype dtype_unsigned(ct_dtype dtype);
// The dtype that sums and products of this one have: an integer's has 64 bits.
ct_dtype dtype_of_sum(ct_dtype dtype);

// Integers and bools. An int64_t holds a ui64's bits, and the value of any other.

int64_t dtype_least(ct_dtype dtype);
int64_t dtype_most(ct_dtype dtype);
// The low bits of `integer`, as a value of the dtype.
int64_t dtype_wrap(ct_dtype dtype, int64_t integer);
// Whether the dtype has this signed value.
bool dtype_holds(ct_dtype dtype, int64_t integer);

// Floats

// The stored bits of the significand: 23 for f32.
int dtype_fraction_bits(ct_dtype dtype);
// The gap between 1 and the next float.
double dtype_epsilon(ct_dtype dtype);
double dtype_least_normal(ct_dtype dtype);
// The nearest value of the dtype, with ties to even; an infinity beyond its range.
double dtype_round(ct_dtype dtype, double real);
// The bits of the nearest value, and the value of some bits.
uint64_t dtype_encode(ct_dtype dtype, double real);
double dtype_decode(ct_dtype dtype, uint64_t bits);

#endif
