// Shapes and creation. Most only rearrange other ops, so one dtype serves.
#include "../cases.h"

enum { F32 = 1 << CT_F32, F64 = 1 << CT_F64, I32 = 1 << CT_I32 };

static ct_value product_of(ct_values parts) {
  return ct_mul(ct_at(parts, 0), ct_at(parts, parts.count - 1));
}

static ct_dtype dtype_of(ct_value x) {
  return ct_type_of(x).dtype;
}

// clang-format off
BODY(flatten_body, ct_flatten(x))
BODY(swapaxes_body, ct_swapaxes(x, 0, -1))
BODY(moveaxis_body, ct_moveaxis(x, -1, 0))
BODY(broadcast_arrays_body, product_of(ct_broadcast_arrays(CT_VALUES(x, y))))
BODY(shape_body, ct_shape(x))
BODY(cast_shape_body, ct_cast_shape(x, CT_INTS(CT_DYNAMIC, 3)))
BODY(split_evenly, product_of(ct_split(ct_concat(CT_VALUES(x, y), 1), 2, 1)))
BODY(split_at, ct_at(ct_split_at(x, CT_INTS(1, -1), 1), 1))
BODY(stack_body, ct_stack(CT_VALUES(x, y), -1))
BODY(repeat_body, ct_repeat(x, ct_dim(y, 0), 1))
BODY(replicate_body, ct_replicate(x, ct_int(b, 3)))
BODY(tile_body, ct_tile(x, CT_VALUES(ct_int(b, 2), ct_int(b, 2), ct_int(b, 3))))
BODY(extend_body, ct_extend(ct_extend(x, 0, 2, 3, "reflect"), 1, 4, 1, "wrap"))
BODY(diagonal_body, ct_diagonal(x, -1, 0, 2))
BODY(fill_body, ct_fill(y, CT_VALUES(ct_dim(x, 0), ct_int(b, 3))))
BODY(fill_like_body, ct_fill_like(x, y))
BODY(zeros_body, ct_zeros(b, CT_VALUES(ct_dim(x, 0)), dtype_of(x)))
BODY(ones_body, ct_ones(b, CT_VALUES(ct_dim(x, 0)), dtype_of(x)))
BODY(zeros_like_body, ct_zeros_like(x))
BODY(ones_like_body, ct_ones_like(x))
BODY(copy_body, ct_copy(x))
BODY(arange_body, ct_arange(y, z, ct_dim(x, 0), dtype_of(x)))
BODY(linspace_body, ct_linspace(y, z, ct_dim(x, 0), true))
BODY(meshgrid_body, product_of(ct_meshgrid(CT_VALUES(x, y), true)))
BODY(one_hot_body, ct_one_hot(y, ct_dim(x, 0), dtype_of(x)))
BODY(eye_body, ct_eye(ct_dim(x, 0), ct_dim(x, 1), 1, dtype_of(x)))
BODY(diag_body, ct_diag(x, -2))
BODY(tril_body, ct_tril(x, 1))
BODY(triu_body, ct_triu(x, -1))

static const op_case cases[] = {
    {I32, {"flatten", flatten_body, {{ANY, "ab"}}}},
    {I32, {"swapaxes", swapaxes_body, {{ANY, "abc"}}}},
    {I32, {"moveaxis", moveaxis_body, {{ANY, "abc"}}}},
    {F64, {"broadcast_arrays", broadcast_arrays_body, {{ANY, "a1"}, {ANY, "b"}}}},
    {I32, {"shape", shape_body, {{ANY, "a3b"}}}},
    {I32, {"cast_shape", cast_shape_body, {{ANY, "a3"}}}},
    {F64, {"split: evenly", split_evenly, {{ANY, "ab"}, {ANY, "ab"}}}},
    {I32, {"split: at positions", split_at, {{ANY, "ab"}}}},
    {F64, {"stack", stack_body, {{ANY, "ab"}, {ANY, "ab"}}}},
    {F64 | BOOLS, {"repeat", repeat_body, {{ANY, "ab"}, {ANY, "c"}}}},
    {I32, {"replicate", replicate_body, {{ANY, "ab"}}}},
    {F64, {"tile", tile_body, {{ANY, "cb"}}}},
    {F64, {"extend", extend_body, {{ANY, "ab"}}, "ab"}},
    {F64 | I32, {"diagonal", diagonal_body, {{ANY, "acb"}}}},
    {F64, {"fill", fill_body, {{ANY, "b"}, {ANY, ""}}}},
    {I32, {"fill_like", fill_like_body, {{ANY, "ab"}, {ANY, ""}}}},
    {BOOLS, {"zeros", zeros_body, {{ANY, "b"}}}},
    {I32, {"ones", ones_body, {{ANY, "b"}}}},
    {I32, {"zeros_like", zeros_like_body, {{ANY, "ab"}}}},
    {BOOLS, {"ones_like", ones_like_body, {{ANY, "ab"}}}},
    {I32, {"copy", copy_body, {{ANY, "ab"}}}},
    {F64 | I32, {"arange", arange_body, {{ANY, "b"}, {ANY, ""}, {ANY, ""}}}},
    {F64, {"linspace", linspace_body, {{ANY, "b"}, {ANY, ""}, {ANY, "c"}}}},
    {I32, {"meshgrid", meshgrid_body, {{ANY, "a"}, {ANY, "b"}}}},
    {F32, {"one_hot", one_hot_body, {{ANY, "b"}, {INDEX32, "a", '9'}}}},
    {I32, {"eye", eye_body, {{ANY, "ab"}}}},
    {F64, {"diag", diag_body, {{ANY, "a"}}}},
    {F64, {"tril", tril_body, {{ANY, "cab"}}}},
    {I32, {"triu", triu_body, {{ANY, "ab"}}}},
};
// clang-format on

CASES(cases)
