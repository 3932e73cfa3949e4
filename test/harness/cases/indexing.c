#include "../cases.h"

static ct_value scattered(const char *name, const ct_value *in) {
  return by_name(name, CT_VALUES(in[0], in[1], in[2]),
                 CT_ATTRIBUTES(ATTRIBUTE("axes", 1), ATTRIBUTE("drops", 1)), NULL);
}

static ct_value twice(ct_value indices) {
  return ct_add(indices, indices);
}

// clang-format off
BODY(update_slice_body, by_name("update_slice", CT_VALUES(x, y),
                                CT_ATTRIBUTES(ATTRIBUTE("starts", 0, 8), ATTRIBUTE("steps", 1, -2)), NULL))
BODY(scatter_set_body, scattered("scatter_set", in))
BODY(scatter_mul_body, scattered("scatter_mul", in))
BODY(scatter_min_body, scattered("scatter_min", in))
BODY(scatter_max_body, scattered("scatter_max", in))
BODY(take_body, ct_take(x, twice(y), 1, "clip"))
BODY(index_window, ct_index(x, "?, None, 1:", CT_VALUES(y), NULL))
BODY(index_apart, ct_index(x, "?, ::-2, ?", CT_VALUES(y, z), NULL))
BODY(index_or_body, ct_index_or(x, "?", CT_VALUES(y), z))
BODY(update_rows, ct_update(x, "?, 1:", CT_VALUES(twice(z)), "set", ct_slice(y, 1, 1, INT64_MAX, 1), "drop"))
BODY(update_region, ct_update(x, "1:, ::2", (ct_values){0}, "mul", y, NULL))
BODY(dynamic_slice_body, ct_dynamic_slice(x, CT_VALUES(y, z), CT_VALUES(ct_int(b, 1), ct_floor_div(ct_dim(x, 1), ct_int(b, 2)))))
BODY(dynamic_update_body, ct_dynamic_update_slice(x, ct_slice(y, 1, 2, INT64_MAX, 1), CT_VALUES(z, z)))
BODY(segment_sum_body, ct_segment_sum(x, y, ct_int(b, 4)))
BODY(searchsorted_body, ct_searchsorted(ct_sort(x, 0, false), y, true))
BODY(interp_body, ct_interp(x, ct_sub(ct_cumsum(y, 0, false), ct_float(b, 2.5)), z))

static const op_case cases[] = {
    {ALL, {"update_slice", update_slice_body, {{ANY, "b9"}, {ANY, "b4"}}}},
    {ALL, {"scatter_set", scatter_set_body, {{ANY, "ab"}, {ANY, "ac"}, {INDEX64, "ac", 'c'}}, "c"}},
    {ALL, {"scatter_mul", scatter_mul_body, {{ANY, "ab"}, {ANY, "ac"}, {INDEX32, "ac", 'c'}}, "c"}},
    {ALL, {"scatter_min", scatter_min_body, {{ANY, "ab"}, {ANY, "ac"}, {INDEX64, "ac", 'c'}}, "c"}},
    {ALL, {"scatter_max", scatter_max_body, {{ANY, "ab"}, {ANY, "ac"}, {INDEX32, "ac", 'c'}}, "c"}},
    {1 << CT_F64, {"take", take_body, {{ANY, "ab"}, {INDEX32, "c2", 'b'}}, "b"}},
    {ALL, {"index: windows", index_window, {{ANY, "ab"}, {INDEX64, "c", 'a'}}, "a"}},
    {1 << CT_F64, {"index: apart", index_apart, {{ANY, "abc"}, {INDEX32, "d1", 'a'}, {INDEX64, "2", 'c'}}, "ac"}},
    {ALL, {"index_or", index_or_body, {{ANY, "ab"}, {INDEX32, "c", 'c'}, {ANY, ""}}, "c"}},
    {ALL, {"update: rows", update_rows, {{ANY, "ab"}, {ANY, "cb"}, {INDEX32, "c", 'c'}}, "c"}},
    {1 << CT_F64, {"update: a region", update_region, {{ANY, "ab"}, {ANY, ""}}}},
    {ALL, {"dynamic_slice", dynamic_slice_body, {{ANY, "ab"}, {INDEX32, "", 'a'}, {INDEX64, "", 'a'}}, "a"}},
    {ALL, {"dynamic_update_slice", dynamic_update_body, {{ANY, "ab"}, {ANY, "1b"}, {INDEX64, "", 'a'}}, "a"}},
    {NUMBERS, {"segment_sum", segment_sum_body, {{ANY, "ab"}, {INDEX32, "a", '6'}}}},
    {ALL, {"searchsorted", searchsorted_body, {{ANY, "b"}, {ANY, "ac"}}}},
    {1 << CT_F64, {"interp", interp_body, {{ANY, "a"}, {POSITIVE, "c"}, {ANY, "c"}}, "c"}},
};
// clang-format on

CASES(cases)
