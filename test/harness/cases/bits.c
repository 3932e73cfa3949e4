// Remainders, bit ops, and casts to the narrow dtypes.
#include "../cases.h"

// clang-format off
BODY(mod_body, ct_mod(x, y))
BODY(and_body, ct_bitwise_and(x, y))
BODY(or_body, ct_bitwise_or(x, y))
BODY(xor_body, ct_bitwise_xor(x, y))
BODY(not_body, ct_bitwise_not(x))
BODY(logical_xor_body, ct_logical_xor(x, y))
BODY(left_body, ct_shift_left(x, y))
BODY(right_body, ct_shift_right(x, y))
BODY(logical_body, ct_shift_right_logical(x, y))
BODY(arithmetic_body, ct_shift_right_arithmetic(x, y))
BODY(bitcast_body, ct_bitcast(x, dtype_unsigned(ct_type_of(x).dtype)))

#define X {ANY, "ab"}
#define ROW {ANY, "b"}

static const op_case cases[] = {
    {INTEGERS, {"mod: integers", mod_body, {X, ROW}}},
    {BOOLS | INTEGERS, {"bitwise_and", and_body, {X, X}}},
    {BOOLS | INTEGERS, {"bitwise_or", or_body, {X, ROW}}},
    {BOOLS | INTEGERS, {"bitwise_xor", xor_body, {X, X}}},
    {BOOLS | INTEGERS, {"bitwise_not", not_body, {X}}},
    {BOOLS, {"logical_xor", logical_xor_body, {X, X}}},
    {INTEGERS, {"shift_left", left_body, {X, X}}},
    {INTEGERS, {"shift_right", right_body, {X, ROW}}},
    {INTEGERS, {"shift_right_logical", logical_body, {X, X}}},
    {INTEGERS, {"shift_right_arithmetic", arithmetic_body, {X, X}}},
    {NUMBERS, {"bitcast", bitcast_body, {X}}},
};
// clang-format on

CASES(cases)
