// Reading and updating at indices. Half of those drawn are negative, which a primitive clamps or
// drops, and a composite wraps.
#include "../cases.h"

#define AXES(...) ATTRIBUTE("axes", __VA_ARGS__)
#define NO_INDICES ((ct_values){0})
#define DROPPING(op) BY_NAME(op, CT_VALUES(x, y, z), NULL, AXES(1), ATTRIBUTE("drops", 1))
#define IN_ROWS(kind) {X, {ANY, "ac"}, {kind, "ac", 'c'}}, "c"

CASE("gather: rows", ALL, BY_NAME("gather", CT_VALUES(x, y), NULL, AXES(0)),
     "np.take_along_axis(x, y.clip(0), 0)", {X, {INDEX32, "cb", 'a'}}, "a");
CASE("gather: points", ALL, BY_NAME("gather", CT_VALUES(x, y, z), NULL, AXES(0, 1)),
     "x[y.clip(0, len(x) - 1), z.clip(0, x.shape[1] - 1)]",
     {X, {INDEX64, "c", 'b'}, {INDEX32, "c", 'a'}}, "ab");
CASE("scatter: in rows", ALL, BY_NAME("scatter", CT_VALUES(x, y, z), NULL, AXES(1)),
     "along(np.add, x, z.clip(0), y, 1)", {X, {ANY, "ac"}, {INDEX64, "ac", 'b'}}, "b");
CASE("scatter: in columns", ALL, BY_NAME("scatter", CT_VALUES(x, y, z), NULL, AXES(0)),
     "along(np.add, x, z.clip(0), y, 0)", {X, {ANY, "cb"}, {INDEX32, "cb", 'a'}}, "a");
CASE("scatter_set", ALL, DROPPING("scatter_set"), "along(None, x, z, y, 1)", IN_ROWS(INDEX64));
CASE("scatter_mul", ALL, DROPPING("scatter_mul"), "along(np.multiply, x, z, y, 1)",
     IN_ROWS(INDEX32));
CASE("scatter_min", ALL, DROPPING("scatter_min"), "along(np.minimum, x, z, y, 1)",
     IN_ROWS(INDEX64));
CASE("scatter_max", ALL, DROPPING("scatter_max"), "along(np.maximum, x, z, y, 1)",
     IN_ROWS(INDEX32));
CASE("scatter_slice", ALL,
     BY_NAME("scatter_slice", CT_VALUES(x, y), NULL, ATTRIBUTE("starts", 0, 1),
             ATTRIBUTE("steps", 1, 2)),
     "at(np.add, x, np.s_[:, 1::2], y)", {{ANY, "b9"}, {ANY, "b4"}});
CASE("update_slice", ALL,
     BY_NAME("update_slice", CT_VALUES(x, y), NULL, ATTRIBUTE("starts", 0, 8),
             ATTRIBUTE("steps", 1, -2)),
     "at(None, x, np.s_[:, 8:0:-2], y)", {{ANY, "b9"}, {ANY, "b4"}});

CASE("take_along_axis: in rows", ALL, ct_take_along_axis(x, y, 1), "np.take_along_axis(x, y, 1)",
     {X, {INDEX32, "ac", 'b'}}, "b");
CASE("take_along_axis: broadcast", FLOATS, ct_take_along_axis(x, y, 0), "x[y[:, 0]]",
     {X, {INDEX64, "c1", 'a'}}, "a");
CASE("take", F64, ct_take(x, ct_add(y, y), 1, "clip"), "x.take(2 * y, 1, mode='clip')",
     {X, {INDEX32, "c2", 'b'}}, "b");
CASE("index: windows", ALL, ct_index(x, "?, None, 1:", CT_VALUES(y), NULL), "x[y, None, 1:]",
     {X, {INDEX64, "c", 'a'}}, "a");
CASE("index: apart", F64, ct_index(x, "?, ::-2, ?", CT_VALUES(y, z), NULL), "x[y, ::-2, z]",
     {{ANY, "abc"}, {INDEX32, "d1", 'a'}, {INDEX64, "2", 'c'}}, "ac");
CASE("index_or", ALL, ct_index_or(x, "?", CT_VALUES(y), z),
     "jnp.asarray(x).at[y].get(fill_value=z.item(), mode='fill')", {X, {INDEX32, "c", 'c'}, SCALAR},
     "c");
CASE("update: rows", ALL,
     ct_update(x, "?, 1:", CT_VALUES(ct_add(z, z)), "set", ct_slice(y, 1, 1, INT64_MAX, 1), "drop"),
     "jnp.asarray(x).at[2 * z, 1:].set(y[:, 1:], mode='drop')",
     {X, {ANY, "cb"}, {INDEX32, "c", 'c'}}, "c");
CASE("update: a region", F64, ct_update(x, "1:, ::2", NO_INDICES, "mul", y, NULL),
     "at(np.multiply, x, np.s_[1:, ::2], y)", {X, SCALAR});
CASE("dynamic_slice", ALL,
     ct_dynamic_slice(x, CT_VALUES(y, z),
                      CT_VALUES(ct_int(b, 1), ct_floor_div(ct_dim(x, 1), ct_int(b, 2)))),
     "jax.lax.dynamic_slice(x, (int(y), int(z)), (1, x.shape[1] // 2))",
     {X, {INDEX32, "", 'a'}, {INDEX64, "", 'a'}}, "a");
CASE("dynamic_update_slice", ALL,
     ct_dynamic_update_slice(x, ct_slice(y, 1, 2, INT64_MAX, 1), CT_VALUES(z, z)),
     "jax.lax.dynamic_update_slice(x, y[:, 2:], (z, z))", {X, {ANY, "1b"}, {INDEX64, "", 'a'}},
     "a");
CASE("segment_sum", NUMBERS, ct_segment_sum(x, y, ct_int(b, 4)), "(np.arange(4)[:, None] == y) @ x",
     {X, {INDEX32, "a", '6'}});
CASE("segment_sum: many into few", F32 | I32, ct_segment_sum(x, y, ct_int(b, 3)),
     "(np.arange(3)[:, None] == y.ravel()) @ x.reshape(-1, 5)",
     {{ANY, "ab5"}, {INDEX32, "ab", '4'}});
CASE("searchsorted", ALL, ct_searchsorted(ct_sort(x, 0, false), y, true),
     "np.sort(x).searchsorted(y, 'right')", {ROW, {ANY, "ac"}});
CASE("interp", F64, ct_interp(x, ct_sub(ct_cumsum(y, 0, false), ct_float(b, 2.5)), z),
     "np.interp(x, y.cumsum() - 2.5, z)", {{ANY, "a"}, {POSITIVE, "c"}, {ANY, "c"}}, "c");
