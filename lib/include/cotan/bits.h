// Remainders, and ops on the bits of integers. None of them traps.
#ifndef COTAN_BITS_H
#define COTAN_BITS_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// What ct_floor_div leaves. It has y's sign, and for integers it is 0 where y is 0.
ct_value ct_mod(ct_value x, ct_value y);

// These four take bools too.
ct_value ct_bitwise_and(ct_value x, ct_value y);
ct_value ct_bitwise_or(ct_value x, ct_value y);
ct_value ct_bitwise_xor(ct_value x, ct_value y);
ct_value ct_bitwise_not(ct_value x);
ct_value ct_logical_xor(ct_value x, ct_value y);

// A count that is negative, or at least the width, shifts every bit out.
ct_value ct_shift_left(ct_value x, ct_value count);
// Arithmetic for a signed dtype, and logical for an unsigned one.
ct_value ct_shift_right(ct_value x, ct_value count);
// Whatever the dtype, the first fills with zeros and the second with the top bit.
ct_value ct_shift_right_logical(ct_value x, ct_value count);
ct_value ct_shift_right_arithmetic(ct_value x, ct_value count);

// The same bits, as another dtype of the same size. Neither may be bool.
ct_value ct_bitcast(ct_value x, ct_dtype dtype);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
