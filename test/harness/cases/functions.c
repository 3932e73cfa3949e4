// Math functions, rounding, and ops that choose. test/math holds them to their ULP bounds.
#include "../cases.h"

#define UNARY(op) BODY(op##_body, ct_##op(x))
#define BINARY(op) BODY(op##_body, ct_##op(x, y))

// clang-format off
UNARY(rsqrt) UNARY(exp2) UNARY(expm1) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(sigmoid)
UNARY(softplus) UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh)
UNARY(cosh) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(erf) UNARY(erfc) UNARY(erf_inv)
UNARY(lgamma) UNARY(digamma) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(sign)
BINARY(pow) BINARY(hypot) BINARY(logaddexp) BINARY(atan2) BINARY(fmod) BINARY(mod)
BINARY(floor_div)

BODY(polygamma_body, ct_polygamma(2, x))
BODY(fifth_power, ct_pow(x, ct_int(b, 5)))
BODY(inverse_root_cubed, ct_pow(x, ct_float(b, -1.5)))
BODY(clip_body, ct_clip(x, ct_int(b, 0), y))
BODY(isnan_body, ct_isnan(ct_div(x, y)))
BODY(isinf_body, ct_isinf(ct_div(x, y)))
BODY(isfinite_body, ct_isfinite(ct_div(x, y)))
BODY(case_body, ct_case(CT_VALUES(in[3], x, in[4], y, z)))

#define X {ANY, "ab"}
#define WITHIN(low, high) {ANY, "ab", .least = (low), .most = (high)}
#define FUNCTION(op, low, high) {1 << CT_F64, {#op, op##_body, {WITHIN(low, high)}}}
    // clang-format on

    // Narrower floats are computed as f32, which a few cases show for all.
    enum {
      WIDE = 1 << CT_F32 | 1 << CT_F64
    };

static const op_case cases[] = {
    {FLOATS, {"rsqrt", rsqrt_body, {{POSITIVE, "ab"}}}},
    {FLOATS, {"sigmoid", sigmoid_body, {X}}},
    FUNCTION(softplus, -4, 4),
    FUNCTION(exp2, -3, 3),
    FUNCTION(expm1, -2, 2),
    FUNCTION(log2, 0.5, 9),
    FUNCTION(log10, 0.5, 9),
    FUNCTION(log1p, -0.5, 3),
    FUNCTION(sin, -9, 9),
    FUNCTION(cos, -9, 9),
    FUNCTION(tan, -1.2, 1.2),
    FUNCTION(asin, -0.9, 0.9),
    FUNCTION(acos, -0.9, 0.9),
    FUNCTION(atan, -3, 3),
    FUNCTION(sinh, -3, 3),
    FUNCTION(cosh, -3, 3),
    FUNCTION(asinh, -3, 3),
    FUNCTION(acosh, 1.2, 5),
    FUNCTION(atanh, -0.8, 0.8),
    FUNCTION(erf, -3, 3),
    FUNCTION(erfc, -3, 3),
    FUNCTION(erf_inv, -0.8, 0.8),
    FUNCTION(lgamma, 0.5, 6),
    FUNCTION(digamma, -1.8, -1.2),
    FUNCTION(polygamma, 1, 4),
    FUNCTION(ceil, -3, 3),
    FUNCTION(trunc, -3, 3),
    FUNCTION(round, -3, 3),
    {WIDE | 1 << CT_I32, {"floor", floor_body, {X}}},
    {WIDE, {"fmod", fmod_body, {WITHIN(-5.9, -4.5), WITHIN(2, 2.2)}}},
    {WIDE, {"mod: floats", mod_body, {WITHIN(-5.9, -4.5), WITHIN(2, 2.2)}}},
    {WIDE, {"floor_div: floats", floor_div_body, {WITHIN(-5.9, -4.5), WITHIN(2, 2.2)}}},
    {WIDE, {"pow", pow_body, {{POSITIVE, "ab"}, {ANY, "b"}}}},
    {1 << CT_I32 | 1 << CT_U8, {"pow: integers", pow_body, {X, X}}},
    {1 << CT_F32 | 1 << CT_I64, {"pow: a whole constant", fifth_power, {X}}},
    {WIDE, {"pow: a constant in halves", inverse_root_cubed, {{POSITIVE, "ab"}}}},
    {WIDE, {"hypot", hypot_body, {X, {POSITIVE, "a1"}}}},
    {WIDE, {"atan2", atan2_body, {{POSITIVE, "b"}, X}}},
    {WIDE, {"logaddexp", logaddexp_body, {{FEW, "ab"}, {FEW, "b"}}}},
    {WIDE | 1 << CT_I8 | 1 << CT_U32, {"sign", sign_body, {X}}},
    {WIDE | 1 << CT_I32, {"clip", clip_body, {X, {POSITIVE, "b"}}}},
    {WIDE, {"isnan", isnan_body, {{FEW, "ab"}, {FEW, "ab"}}}},
    {WIDE, {"isinf", isinf_body, {{FEW, "ab"}, {FEW, "ab"}}}},
    {WIDE, {"isfinite", isfinite_body, {{FEW, "ab"}, {FEW, "ab"}}}},
    {WIDE | 1 << CT_I32,
     {"case", case_body, {X, {ANY, "b"}, {ANY, ""}, {MASK, "ab"}, {MASK, "a1"}}}},
};

CASES(cases)
