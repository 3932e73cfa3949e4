// Views. A composite only rearranges primitives, so one dtype serves for it.
#include "../cases.h"

#define CUBE {ANY, "abc"}

CASE("broadcast", ALL,
     BY_NAME("broadcast", CT_VALUES(x), SHAPED(5, 3, 7, 17), ATTRIBUTE("axes", 1, 3)),
     "np.broadcast_to(x[:, None, :, None], (5, 3, 7, 17))", {{ANY, "57"}});
CASE("broadcast_to", ALL, ct_broadcast_like(x, y), "np.broadcast_to(x, y.shape)",
     {{ANY, "a1"}, {ANY, "cab"}});
CASE("broadcast_arrays", F64, ct_stack(ct_broadcast_arrays(CT_VALUES(x, y)), 0),
     "np.broadcast_arrays(x, y)", {{ANY, "a1"}, ROW});

CASE("reshape: joining", ALL, ct_reshape(x, CT_INTS(CT_DYNAMIC)), "x.ravel()", {X});
CASE("reshape: splitting", ALL, ct_reshape(x, CT_INTS(CT_DYNAMIC, 2, 3)), "x.reshape(-1, 2, 3)",
     {{ANY, "b6"}});
CASE("flatten", I32, ct_flatten(x), "x.ravel()", {X});
CASE("expand_dims", F64, ct_expand_dims(x, 1), "x[:, None]", {X});
CASE("squeeze", F64, ct_squeeze(x, 1), "x[:, 0]", {{ANY, "a1b"}});
CASE("cast_shape", I32, ct_cast_shape(x, CT_INTS(CT_DYNAMIC, 3)), "x", {{ANY, "a3"}});
CASE("contiguous", ALL, PLAIN("contiguous", ct_transpose(x, CT_ALL)), "x.T", {X});

CASE("transpose", ALL, ct_transpose(x, CT_INTS(2, 0, 1)), "x.transpose(2, 0, 1)", {CUBE});
CASE("swapaxes", I32, ct_swapaxes(x, 0, -1), "x.swapaxes(0, -1)", {CUBE});
CASE("moveaxis", I32, ct_moveaxis(x, -1, 0), "np.moveaxis(x, -1, 0)", {CUBE});
CASE("flip", ALL, ct_flip(x, CT_INTS(0, 1)), "np.flip(x)", {X});
CASE("roll: rows", FLOATS, ct_roll(x, -1, 0), "np.roll(x, -1, 0)", {X});
CASE("roll: columns", ALL, ct_roll(x, 5, 1), "np.roll(x, 5, 1)", {X});
CASE("diagonal", F64 | I32, ct_diagonal(x, -1, 0, 2), "x.diagonal(-1, 0, 2)", {{ANY, "acb"}});

CASE("slice", ALL,
     BY_NAME("slice", CT_VALUES(x), SHAPED(2, 3), ATTRIBUTE("starts", 1, 8),
             ATTRIBUTE("steps", 2, -3)),
     "x[1::2, 8::-3]", {{ANY, "49"}});
CASE("slice_axis: strided", ALL, ct_slice(x, 1, 1, -1, 2), "x[:, 1:-1:2]", {X});
CASE("slice_axis: backward", ALL, ct_slice(x, 1, -2, INT64_MIN, -3), "x[:, -2::-3]", {X});
CASE("index_axis", F64, ct_index_axis(x, 1, -1), "x[:, -1]", {X}, "b");
CASE("split: evenly", F64, ct_stack(ct_split(ct_concat(CT_VALUES(x, y), 1), 2, 1), 0), "[x, y]",
     {X, X});
CASE("split: at positions", I32, ct_at(ct_split_at(x, CT_INTS(1, -1), 1), 1),
     "np.split(x, [1, -1], 1)[1]", {X});

CASE("pad", ALL, ct_pad(x, y, CT_INTS(1, 3), CT_INTS(0, 2)),
     "np.pad(x, [(1, 0), (3, 2)], constant_values=y)", {X, SCALAR});
CASE("extend", F64, ct_extend(ct_extend(x, 0, 2, 3, "reflect"), 1, 4, 1, "wrap"),
     "np.pad(np.pad(x, [(2, 3), (0, 0)], 'reflect'), [(0, 0), (4, 1)], 'wrap')", {X}, "ab");
CASE("concat: rows", ALL, ct_concat(CT_VALUES(x, y), 0), "np.vstack(args)", {X, {ANY, "cb"}});
CASE("concat: columns", ALL, ct_concat(CT_VALUES(x, y, z), 1), "np.hstack(args)",
     {X, {ANY, "a1"}, {ANY, "ac"}});
CASE("stack", F64, ct_stack(CT_VALUES(x, y), -1), "np.stack(args, -1)", {X, X});
CASE("repeat", F64 | BOOLS, ct_repeat(x, ct_dim(y, 0), 1), "x.repeat(len(y), 1)", {X, {ANY, "c"}});
CASE("replicate", I32, ct_replicate(x, ct_int(b, 3)), "x[..., None].repeat(3, -1)", {X});
CASE("tile", F64, ct_tile(x, CT_VALUES(ct_int(b, 2), ct_int(b, 2), ct_int(b, 3))),
     "np.tile(x, (2, 2, 3))", {{ANY, "cb"}});
