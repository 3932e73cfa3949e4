// Math functions and rounding. test/math holds them to their ULP bounds.
#include "../cases.h"

// Narrower floats are computed as f32, which the first cases show for all.
#define FUNCTION(op, reference, low, high)                                                         \
  CASE(#op, F64, ct_##op(x), reference "(x)", {{ANY, "ab", .least = (low), .most = (high)}})

CASE("exp", FLOATS, ct_exp(x), "np.exp(x)", {X});
CASE("log", FLOATS, ct_log(x), "np.log(x)", {{POSITIVE, "ab"}});
CASE("tanh", FLOATS, ct_tanh(x), "np.tanh(x)", {X});
CASE("sqrt", FLOATS, ct_sqrt(x), "np.sqrt(x)", {{POSITIVE, "ab"}});
CASE("rsqrt", FLOATS, ct_rsqrt(x), "x**-0.5", {{POSITIVE, "ab"}});
CASE("sigmoid", FLOATS, ct_sigmoid(x), "special.expit(x)", {X});
CASE("floor", F32 | F64 | I32, ct_floor(x), "np.floor(x)", {X});

FUNCTION(softplus, "special.softplus", -4, 4);
FUNCTION(exp2, "np.exp2", -3, 3);
FUNCTION(expm1, "np.expm1", -2, 2);
FUNCTION(log2, "np.log2", 0.5, 9);
FUNCTION(log10, "np.log10", 0.5, 9);
FUNCTION(log1p, "np.log1p", -0.5, 3);
FUNCTION(sin, "np.sin", -9, 9);
FUNCTION(cos, "np.cos", -9, 9);
FUNCTION(tan, "np.tan", -1.2, 1.2);
FUNCTION(asin, "np.asin", -0.9, 0.9);
FUNCTION(acos, "np.acos", -0.9, 0.9);
FUNCTION(atan, "np.atan", -3, 3);
FUNCTION(sinh, "np.sinh", -3, 3);
FUNCTION(cosh, "np.cosh", -3, 3);
FUNCTION(asinh, "np.asinh", -3, 3);
FUNCTION(acosh, "np.acosh", 1.2, 5);
FUNCTION(atanh, "np.atanh", -0.8, 0.8);
FUNCTION(erf, "special.erf", -3, 3);
FUNCTION(erfc, "special.erfc", -3, 3);
FUNCTION(erf_inv, "special.erfinv", -0.8, 0.8);
FUNCTION(lgamma, "special.gammaln", 0.5, 6);
FUNCTION(digamma, "special.digamma", -1.8, -1.2);
FUNCTION(ceil, "np.ceil", -3, 3);
FUNCTION(trunc, "np.trunc", -3, 3);
FUNCTION(round, "np.round", -3, 3);

CASE("polygamma", F64, ct_polygamma(2, x), "special.polygamma(2, x)",
     {{ANY, "ab", .least = 1, .most = 4}});
CASE("pow", F32 | F64, ct_pow(x, y), "x**y", {{POSITIVE, "ab"}, ROW});
CASE("pow: integers", I32 | 1 << CT_U8, ct_pow(x, y),
     "np.nan_to_num((1.0 * x) ** y, posinf=0).astype(int)", {X, X});
CASE("pow: a whole constant", F32 | 1 << CT_I64, ct_pow(x, ct_int(b, 5)), "x**5", {X});
CASE("pow: a constant in halves", F32 | F64, ct_pow(x, ct_float(b, -1.5)), "x**-1.5",
     {{POSITIVE, "ab"}});
CASE("hypot", F32 | F64, ct_hypot(x, y), "np.hypot(x, y)", {X, {POSITIVE, "a1"}});
CASE("atan2", F32 | F64, ct_atan2(x, y), "np.atan2(x, y)", {{POSITIVE, "b"}, X});
CASE("logaddexp", F32 | F64, ct_logaddexp(x, y), "np.logaddexp(x, y)", {{FEW, "ab"}, {FEW, "b"}});
