// Reductions, running totals and sorts.
#include "../cases.h"

#define ROWS CT_INTS(-1)
#define COLUMNS CT_INTS(0)

CASE("sum: rows", ALL, ct_sum(x, ROWS), "x.sum(-1)", {X});
CASE("sum: columns", ALL, ct_sum(x, COLUMNS), "x.sum(0)", {X});
CASE("sum: all", ALL, ct_sum(x, CT_ALL), "x.sum()", {X});
CASE("sum: axes apart", FLOATS, ct_sum(x, CT_INTS(0, 2)), "x.sum((0, 2))", {{ANY, "abc"}});
CASE("prod", ALL, ct_prod(x, CT_INTS(0, 2)), "x.prod((0, 2))", {{ANY, "cbd"}});
CASE("mean: rows", NUMBERS, ct_mean(x, ROWS), "x.mean(-1)", {X}, "b");
CASE("mean: columns", F64, ct_mean(x, COLUMNS), "x.mean(0)", {X}, "a");
CASE("mean: all", F32, ct_mean(x, CT_ALL), "x.mean()", {X}, "ab");
CASE("max: rows", ALL, ct_max(x, ROWS), "x.max(-1)", {X}, "b");
CASE("max: columns", ALL, ct_max(x, COLUMNS), "x.max(0)", {X}, "a");
CASE("max: all", FLOATS, ct_max(x, CT_ALL), "x.max()", {X}, "ab");
CASE("min: rows", ALL, ct_min(x, ROWS), "x.min(-1)", {X}, "b");
CASE("min: columns", FLOATS, ct_min(x, COLUMNS), "x.min(0)", {X}, "a");
CASE("min: all", ALL, ct_min(x, CT_ALL), "x.min()", {X}, "ab");
CASE("any: rows", BOOLS, ct_any(x, ROWS), "x.any(-1)", {{ANY, "b2"}});
CASE("any: columns", BOOLS, ct_any(x, COLUMNS), "x.any(0)", {X});
CASE("any: all", BOOLS, ct_any(x, CT_ALL), "x.any()", {X});
CASE("all", BOOLS, ct_all(x, ROWS), "x.all(-1)", {{ANY, "b2"}});
CASE("var", FLOATS, ct_var(x, ROWS, 0), "x.var(-1)", {X}, "b");
CASE("std", F64, ct_std(x, COLUMNS, 1), "x.std(0, ddof=1)", {{ANY, "5b"}});
CASE("norm", FLOATS, ct_norm(x, ROWS), "np.linalg.norm(x, axis=-1)", {X});
CASE("logsumexp", FLOATS, ct_logsumexp(x, ROWS), "np.logaddexp.reduce(x, -1)", {X}, "b");
CASE("argmin", ALL, ct_argmin(x, 0, CT_I32), "x.argmin(0)", {{FEW, "ab"}}, "a");
CASE("argmax", ALL, ct_argmax(x, 1, CT_I64), "x.argmax(1)", {X}, "b");
CASE("trace", F64, ct_trace(x, 1, 2, 0), "x.trace(1, 2, 0)", {{ANY, "acb"}});
CASE("diff", BOOLS | F64, ct_diff(x, 2, 1), "np.diff(x, 2)", {X});

CASE("cumsum: rows", ALL, ct_add(ct_cumsum(x, 1, false), ct_cumsum(x, 1, true)),
     "x.cumsum(1) + x[:, ::-1].cumsum(1)[:, ::-1]", {X});
CASE("cumsum: columns", NUMBERS, ct_cumsum(x, 0, true), "x[::-1].cumsum(0)[::-1]", {X});
CASE("cumprod", ALL, ct_add(ct_cumprod(x, 0, false), ct_cumprod(x, 1, true)),
     "x.cumprod(0) + x[:, ::-1].cumprod(1)[:, ::-1]", {X});
CASE("cummax", ALL, ct_cummax(x, 1, false), "np.maximum.accumulate(x, 1)", {X});
CASE("cummin", F64 | I32, ct_cummin(x, 0, true), "np.minimum.accumulate(x[::-1])[::-1]", {X});

CASE("order", ALL,
     BY_NAME("order", CT_VALUES(x), NULL, ATTRIBUTE("count", 1), ATTRIBUTE("descending", 1)),
     "x.argmax(1, keepdims=True)", {{FEW, "ab"}}, "b");
CASE("sort", F64, ct_sort(x, 0, true), "-np.sort(-x, 0)", {{ANY, "cb"}});
CASE("argsort", ALL, ct_argsort(x, 1, false), "x.argsort(stable=True)", {X});
CASE("top_k", F64, ct_at(ct_top_k(x, ct_floor_div(ct_dim(x, 1), ct_int(b, 3))), 0),
     "-np.sort(-x)[:, : x.shape[1] // 3]", {{ANY, "ac"}});
