// Arithmetic, comparisons, casts, and ops that choose.
#include "../cases.h"

// No quotient of these is near a whole number.
#define AWAY_FROM_STEPS                                                                            \
  {{ANY, "ab", .least = -5.9, .most = -4.5}, {ANY, "ab", .least = 2, .most = 2.2}}
#define TIES {{FEW, "ab"}, {FEW, "a1"}}

CASE("add", ALL, ct_add(x, y), "x + y", {X, ROW});
CASE("sub", NUMBERS, ct_sub(x, y), "x - y", {{ANY, "a1"}, ROW});
CASE("mul", ALL, ct_mul(x, y), "x * y", {X, X});
CASE("div", NUMBERS, ct_div(x, y), "x / y", {X, {POSITIVE, "a1"}});
CASE("floor_div: integers", INTEGERS, ct_floor_div(x, y), "x // y", {X, X});
CASE("floor_div: floats", F32 | F64, ct_floor_div(x, y), "x // y", AWAY_FROM_STEPS);
CASE("mod: integers", INTEGERS, ct_mod(x, y), "x % y", {X, ROW});
CASE("mod: floats", F32 | F64, ct_mod(x, y), "x % y", AWAY_FROM_STEPS);
CASE("fmod", F32 | F64, ct_fmod(x, y), "np.fmod(x, y)", AWAY_FROM_STEPS);
CASE("negate", NUMBERS, ct_negate(x), "-x", {X});
CASE("abs", NUMBERS, ct_abs(x), "abs(x)", {X});
CASE("sign", F32 | F64 | 1 << CT_I8 | 1 << CT_U32, ct_sign(x), "np.sign(x)", {X});
CASE("square", NUMBERS, ct_square(x), "x * x", {X});
CASE("reciprocal", FLOATS, ct_reciprocal(x), "1 / x", {{POSITIVE, "ab"}});

CASE("equal", ALL, ct_equal(x, y), "x == y", TIES);
CASE("not_equal", ALL, ct_not_equal(x, y), "x != y", TIES);
CASE("less", ALL, ct_less(x, y), "x < y", TIES);
CASE("less_equal", ALL, ct_less_equal(x, y), "x <= y", TIES);
CASE("greater", ALL, ct_greater(x, y), "x > y", TIES);
CASE("greater_equal", ALL, ct_greater_equal(x, y), "x >= y", TIES);
CASE("isnan", F32 | F64, ct_isnan(ct_div(x, y)), "np.isnan(x / y)", TIES);
CASE("isinf", F32 | F64, ct_isinf(ct_div(x, y)), "np.isinf(x / y)", TIES);
CASE("isfinite", F32 | F64, ct_isfinite(ct_div(x, y)), "np.isfinite(x / y)", TIES);

CASE("maximum", ALL, ct_maximum(x, y), "np.maximum(x, y)", {X, ROW});
CASE("minimum", ALL, ct_minimum(x, y), "np.minimum(x, y)", {X, SCALAR});
CASE("clip", F32 | F64 | I32, ct_clip(x, ct_int(b, 0), y), "x.clip(0, y)", {X, {POSITIVE, "b"}});
CASE("where", ALL, ct_where(x, y, z), "np.where(x, y, z)", {{MASK, "ab"}, X, ROW});
CASE("case", F32 | F64 | I32, ct_case(CT_VALUES(in[3], x, in[4], y, z)),
     "np.select(args[3:], [x, y], z)", {X, ROW, SCALAR, {MASK, "ab"}, {MASK, "a1"}});

CASE("cast: to bool", ALL, ct_cast(x, CT_BOOL), "x != 0", {{FEW, "ab"}});
CASE("cast: to i32", ALL, ct_cast(x, CT_I32), "x.astype('i4')", {{POSITIVE, "ab"}});
CASE("cast: to i64", ALL, ct_cast(x, CT_I64), "x.astype('i8')", {{POSITIVE, "ab"}});
CASE("cast: to f32", ALL, ct_cast(x, CT_F32), "x.astype('f4')", {X}, .uses_f32 = true);
CASE("cast: to f64", ALL, ct_cast(x, CT_F64), "x.astype('f8')", {X});

CASE("stop_gradient", FLOATS, ct_stop_gradient(x), "x", {X}, .skip_differences = true);
CASE("check", ALL, ct_check(x, ct_equal(x, x), "x is NaN"), "x", {X});
// The builder requires that the `?` extents of the two operands be equal.
CASE("require", F64, ct_add(x, y), "x + y", {X, X});
