#include "../cases.h"

static ct_value order_body(const ct_value *in) {
  return by_name("order", CT_VALUES(in[0]),
                 CT_ATTRIBUTES(ATTRIBUTE("count", 1), ATTRIBUTE("descending", 1)), NULL);
}

// clang-format off
BODY(prod_body, ct_prod(x, CT_INTS(0, 2)))
BODY(cumsum_rows, ct_add(ct_cumsum(x, 1, false), ct_cumsum(x, 1, true)))
BODY(cumsum_columns, ct_cumsum(x, 0, true))
BODY(cumprod_body, ct_add(ct_cumprod(x, 0, false), ct_cumprod(x, 1, true)))
BODY(all_body, ct_all(x, CT_INTS(1)))
BODY(var_body, ct_var(x, CT_INTS(1), 0))
BODY(std_body, ct_std(x, CT_INTS(0), 1))
BODY(norm_body, ct_norm(x, CT_INTS(1)))
BODY(logsumexp_body, ct_logsumexp(x, CT_INTS(1)))
BODY(argmin_body, ct_argmin(x, 0, CT_I32))
BODY(argmax_body, ct_argmax(x, 1, CT_I64))
BODY(trace_body, ct_trace(x, 1, 2, 0))
BODY(diff_body, ct_diff(x, 2, 1))
BODY(sort_body, ct_sort(x, 0, true))
BODY(argsort_body, ct_argsort(x, 1, false))
BODY(top_k_body, ct_at(ct_top_k(x, ct_floor_div(ct_dim(x, 1), ct_int(b, 3))), 0))

static const op_case cases[] = {
    {ALL, {"prod", prod_body, {{ANY, "cbd"}}}},
    {ALL, {"cumsum: rows", cumsum_rows, {{ANY, "ab"}}}},
    {NUMBERS, {"cumsum: columns", cumsum_columns, {{ANY, "ab"}}}},
    {ALL, {"cumprod", cumprod_body, {{ANY, "ab"}}}},
    {ALL, {"order", order_body, {{FEW, "ab"}}, "b"}},
    {BOOLS, {"all", all_body, {{ANY, "b2"}}}},
    {FLOATS, {"var", var_body, {{ANY, "ab"}}, "b"}},
    {1 << CT_F64, {"std", std_body, {{ANY, "5b"}}}},
    {FLOATS, {"norm", norm_body, {{ANY, "ab"}}}},
    {FLOATS, {"logsumexp", logsumexp_body, {{ANY, "ab"}}, "b"}},
    {ALL, {"argmin", argmin_body, {{FEW, "ab"}}, "a"}},
    {ALL, {"argmax", argmax_body, {{ANY, "ab"}}, "b"}},
    {1 << CT_F64, {"trace", trace_body, {{ANY, "acb"}}}},
    {BOOLS | 1 << CT_F64, {"diff", diff_body, {{ANY, "ab"}}}},
    {1 << CT_F64, {"sort", sort_body, {{ANY, "cb"}}}},
    {ALL, {"argsort", argsort_body, {{ANY, "ab"}}}},
    {1 << CT_F64, {"top_k", top_k_body, {{ANY, "ac"}}}},
};
// clang-format on

CASES(cases)
