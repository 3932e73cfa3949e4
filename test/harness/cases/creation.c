// Making tensors. Most ops here only rearrange others, so one dtype serves.
#include "../cases.h"

static ct_value primes_like(ct_value x) {
  static const int32_t primes[] = {2, -3, 5, 0, 7};
  return ct_cast(ct_constant(ct_builder_of(x), CT_TYPE(CT_I32, 5), primes), DTYPE);
}

#define LENGTH_OF_X ct_dim(x, 0)

CASE("constant", ALL, ct_mul(x, primes_like(x)), "x * [2, -3, 5, 0, 7]", {{ANY, "a5"}});
CASE("iota", NUMBERS, ct_iota(ct_dim(x, 1), DTYPE), "np.arange(x.shape[1])", {X});
CASE("dim", NUMBERS, ct_mul(x, ct_cast(ct_dim(x, -1), DTYPE)), "x * x.shape[-1]", {X});
CASE("shape", I32, ct_shape(x), "x.shape", {{ANY, "a3b"}});
CASE("fill", F64, ct_fill(y, CT_VALUES(LENGTH_OF_X, ct_int(b, 3))), "np.full((len(x), 3), y)",
     {ROW, SCALAR});
CASE("fill_like", I32, ct_fill_like(x, y), "np.full_like(x, y)", {X, SCALAR});
CASE("zeros", BOOLS, ct_zeros(b, CT_VALUES(LENGTH_OF_X), DTYPE), "np.zeros(len(x))", {ROW});
CASE("ones", I32, ct_ones(b, CT_VALUES(LENGTH_OF_X), DTYPE), "np.ones(len(x))", {ROW});
CASE("zeros_like", I32, ct_zeros_like(x), "np.zeros_like(x)", {X});
CASE("ones_like", BOOLS, ct_ones_like(x), "np.ones_like(x)", {X});
CASE("copy", I32, ct_copy(x), "x", {X});
CASE("arange", F64 | I32, ct_arange(y, z, LENGTH_OF_X, DTYPE), "y + z * np.arange(len(x))",
     {ROW, SCALAR, SCALAR});
CASE("linspace", F64, ct_linspace(y, z, LENGTH_OF_X, true), "np.linspace(y, z, len(x))",
     {ROW, SCALAR, {ANY, "c"}});
CASE("meshgrid", I32, ct_stack(ct_meshgrid(CT_VALUES(x, y), true), 0), "np.meshgrid(x, y)",
     {{ANY, "a"}, ROW});
CASE("one_hot", F32, ct_one_hot(y, LENGTH_OF_X, DTYPE), "y[:, None] == np.arange(len(x))",
     {ROW, {INDEX32, "a", '9'}});
CASE("eye", I32, ct_eye(LENGTH_OF_X, ct_dim(x, 1), 1, DTYPE), "np.eye(*x.shape, 1)", {X});
CASE("diag", F64, ct_diag(x, -2), "np.diag(x, -2)", {{ANY, "a"}});
CASE("tril", F64, ct_tril(x, 1), "np.tril(x, 1)", {{ANY, "cab"}});
CASE("triu", I32, ct_triu(x, -1), "np.triu(x, -1)", {X});
