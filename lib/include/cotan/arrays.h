// NumPy's creation, shape, indexing, reduction and sorting functions, beyond those of build.h.
//
// A count or an extent that is a ct_value is an integer constant, or is computed from ct_dim.
#ifndef COTAN_ARRAYS_H
#define COTAN_ARRAYS_H

#include "cotan/build.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Creation. None takes memory unless it is a result.

// A scalar, everywhere.
ct_value ct_fill(ct_value scalar, ct_values extents);
// The same, in x's shape and dtype.
ct_value ct_fill_like(ct_value x, ct_value scalar);
ct_value ct_zeros(ct_builder *builder, ct_values extents, ct_dtype dtype);
ct_value ct_ones(ct_builder *builder, ct_values extents, ct_dtype dtype);
ct_value ct_zeros_like(ct_value x);
ct_value ct_ones_like(ct_value x);
ct_value ct_copy(ct_value x);
// start, start + step, and so on.
ct_value ct_arange(ct_value start, ct_value step, ct_value count, ct_dtype dtype);
// Evenly spaced along a new first axis. Without `endpoint` it ends one step short of `stop`.
ct_value ct_linspace(ct_value start, ct_value stop, ct_value count, bool endpoint);
// Each vector, repeated along the others' axes. With `xy`, the first two axes change places.
ct_values ct_meshgrid(ct_values vectors, bool xy);
// What `element` gives for a tensor of positions along each axis.
ct_value ct_from_function(ct_builder *builder, ct_values extents, ct_dtype dtype,
                          ct_value (*element)(const ct_value *positions, void *data), void *data);
// With a new last axis. An id out of range, or negative, gives a row of zeros.
ct_value ct_one_hot(ct_value ids, ct_value count, ct_dtype dtype);

// Diagonals. An offset counts those above the main one, and is negative below it.

ct_value ct_eye(ct_value rows, ct_value columns, int64_t offset, ct_dtype dtype);
// A vector's square matrix, or a matrix's diagonal.
ct_value ct_diag(ct_value x, int64_t offset);
// Drops both axes, and adds a last one.
ct_value ct_diagonal(ct_value x, int64_t offset, int64_t row_axis, int64_t column_axis);
ct_value ct_trace(ct_value x, int64_t offset, int64_t row_axis, int64_t column_axis);
// Zeros above, or below, a diagonal of the last two axes.
ct_value ct_tril(ct_value x, int64_t offset);
ct_value ct_triu(ct_value x, int64_t offset);

// Shapes

// The extents, as a vector of i64.
ct_value ct_shape(ct_value x);
// x, which must have these extents: if that is not yet known, the call checks. CT_DYNAMIC is any.
ct_value ct_cast_shape(ct_value x, ct_ints extents);
ct_value ct_flatten(ct_value x);
ct_value ct_swapaxes(ct_value x, int64_t first, int64_t second);
ct_value ct_moveaxis(ct_value x, int64_t from, int64_t to);
ct_values ct_broadcast_arrays(ct_values tensors);
// Into equal parts, or before each of these positions.
ct_values ct_split(ct_value x, int64_t parts, int64_t axis);
ct_values ct_split_at(ct_value x, ct_ints positions, int64_t axis);
ct_value ct_stack(ct_values parts, int64_t axis);
// Each element `count` times: along an axis, or along a new last one.
ct_value ct_repeat(ct_value x, ct_value count, int64_t axis);
ct_value ct_replicate(ct_value x, ct_value count);
// The whole of x, so many times along each of the last axes.
ct_value ct_tile(ct_value x, ct_values counts);
// Pads one axis with x's own elements. `mode` is "edge", "reflect", "symmetric" or "wrap".
ct_value ct_extend(ct_value x, int64_t axis, int64_t before, int64_t after, const char *mode);

// Indexing. A negative index counts from the end. `mode` says what one out of range does:
//   null     the call fails
//   "clip"   it is the nearest in range
//   "fill"   it reads NaN, true, or the integer farthest from zero, and its update is left out
//   "drop"   the same

// NumPy's x[key], as in ct_index(x, "?, 1:-1, None, ..., ::2", CT_VALUES(rows), NULL). Each ? takes
// the next of `indices`: integers of any shape, or an extent for the bound of a slice.
ct_value ct_index(ct_value x, const char *key, ct_values indices, const char *mode);
// The same, with this scalar where an index is out of range.
ct_value ct_index_or(ct_value x, const char *key, ct_values indices, ct_value fill);
// x, with x[key] joined to `updates` by "set", "add", "mul", "min" or "max". Every update of a
// repeated index counts, and the last one to set it wins. It takes x's memory if x is dead.
ct_value ct_update(ct_value x, const char *key, ct_values indices, const char *combine,
                   ct_value updates, const char *mode);
// As in NumPy, "clip" takes a negative index to 0 here.
ct_value ct_take(ct_value x, ct_value indices, int64_t axis, const char *mode);
// The window at these scalar starts, which move as little as it takes for it to fit.
ct_value ct_dynamic_slice(ct_value x, ct_values starts, ct_values extents);
ct_value ct_dynamic_update_slice(ct_value x, ct_value updates, ct_values starts);
// Row i is the sum of x's rows whose id is i. An id out of range, or negative, is left out.
ct_value ct_segment_sum(ct_value x, ct_value ids, ct_value count);
// Where each value would go in a sorted vector: before its equals, or with `right`, after them.
ct_value ct_searchsorted(ct_value sorted, ct_value values, bool right);
// Straight lines through the points (xs, ys), level beyond both ends. `xs` is sorted.
ct_value ct_interp(ct_value x, ct_value xs, ct_value ys);

// Reductions

ct_value ct_prod(ct_value x, ct_ints axes);
ct_value ct_all(ct_value x, ct_ints axes);
// The divisor is the count less `ddof`.
ct_value ct_var(ct_value x, ct_ints axes, int64_t ddof);
ct_value ct_std(ct_value x, ct_ints axes, int64_t ddof);
// Euclidean.
ct_value ct_norm(ct_value x, ct_ints axes);
ct_value ct_logsumexp(ct_value x, ct_ints axes);
// The first position of the extreme, or of a NaN.
ct_value ct_argmin(ct_value x, int64_t axis, ct_dtype dtype);
ct_value ct_argmax(ct_value x, int64_t axis, ct_dtype dtype);

// Along an axis

ct_value ct_cumsum(ct_value x, int64_t axis, bool reverse);
ct_value ct_cumprod(ct_value x, int64_t axis, bool reverse);
ct_value ct_cummax(ct_value x, int64_t axis, bool reverse);
ct_value ct_cummin(ct_value x, int64_t axis, bool reverse);
// The differences of neighbours, taken `order` times.
ct_value ct_diff(ct_value x, int64_t order, int64_t axis);
// Stable, with NaN as the largest.
ct_value ct_sort(ct_value x, int64_t axis, bool descending);
ct_value ct_argsort(ct_value x, int64_t axis, bool descending);
// The k largest along the last axis, in order, then their positions.
ct_values ct_top_k(ct_value x, ct_value k);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
