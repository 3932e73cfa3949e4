// Sums of products.
#include "../cases.h"

CASE("dot", ALL,
     BY_NAME("dot", CT_VALUES(x, y), NULL, ATTRIBUTE("lhs", 0, 1, 2), ATTRIBUTE("rhs", 3, 2, 0),
             ATTRIBUTE("result", 3, 1)),
     "np.einsum('abc,dca->db', x, y)", {{ANY, "abc"}, {ANY, "dca"}});
CASE("matmul: matrices", NUMBERS, ct_matmul(x, y), "x @ y", {{ANY, "ac"}, {ANY, "cb"}});
CASE("matmul: batched", FLOATS, ct_matmul(x, y), "x @ y", {{ANY, "d1ab"}, {ANY, "2bc"}});
CASE("matmul: by a vector", FLOATS, ct_matmul(x, y), "x @ y", {X, ROW});
CASE("matmul: a vector by", FLOATS, ct_matmul(x, y), "x @ y", {{ANY, "a"}, X});
CASE("matmul: transposed", F32 | F64, ct_matmul_transposed(x, y, true, true), "x.mT @ y.T",
     {{ANY, "dca"}, {ANY, "bc"}});
CASE("einsum", F64 | I32 | BOOLS, ct_einsum("...ij,kj,kl->l...i", CT_VALUES(x, y, z)),
     "np.einsum('...ij,kj,kl->l...i', *args)", {{ANY, "dac"}, {ANY, "bc"}, {ANY, "b5"}});
CASE("einsum: diagonal", F64 | I32 | BOOLS, ct_einsum("iji,k", CT_VALUES(x, y)),
     "np.einsum('iji,k', x, y)", {{ANY, "cbc"}, {ANY, "a"}});
CASE("tensordot", F64 | I32, ct_tensordot(x, y, CT_INTS(2, 0), CT_INTS(-1)),
     "np.tensordot(x, y.reshape(-1, 3, 2), ([2, 0], [1, 2]))", {{ANY, "2a3"}, {ANY, "b6"}});
CASE("vdot", F64 | I32, ct_vdot(x, y), "np.vdot(x, y)", {X, {ANY, "ba"}});
CASE("outer", F64 | BOOLS, ct_outer(x, y), "np.outer(x, y)", {{ANY, "ac"}, ROW});
CASE("cross", F64 | I32, ct_cross(x, y), "np.cross(x, y)", {{ANY, "ab3"}, {ANY, "b3"}});
