// Logic, and ops on the bits of integers.
#include "../cases.h"

CASE("logical_and", BOOLS, ct_logical_and(x, y), "x & y", {X, ROW});
CASE("logical_or", BOOLS, ct_logical_or(x, y), "x | y", {X, X});
CASE("logical_xor", BOOLS, ct_logical_xor(x, y), "x ^ y", {X, X});
CASE("logical_not", BOOLS, ct_logical_not(x), "~x", {X});
CASE("bitwise_and", BOOLS | INTEGERS, ct_bitwise_and(x, y), "x & y", {X, X});
CASE("bitwise_or", BOOLS | INTEGERS, ct_bitwise_or(x, y), "x | y", {X, ROW});
CASE("bitwise_xor", BOOLS | INTEGERS, ct_bitwise_xor(x, y), "x ^ y", {X, X});
CASE("bitwise_not", BOOLS | INTEGERS, ct_bitwise_not(x), "~x", {X});
CASE("shift_left", INTEGERS, ct_shift_left(x, y), "x << y", {X, X});
CASE("shift_right", INTEGERS, ct_shift_right(x, y), "x >> y", {X, ROW});
CASE("shift_right_logical", INTEGERS, ct_shift_right_logical(x, y),
     "jax.lax.shift_right_logical(x, y)", {X, X});
CASE("shift_right_arithmetic", INTEGERS, ct_shift_right_arithmetic(x, y), "x >> y", {X, X});
CASE("bitcast", NUMBERS, ct_bitcast(x, dtype_unsigned(DTYPE)), "x.view(f'u{x.itemsize}')", {X});
