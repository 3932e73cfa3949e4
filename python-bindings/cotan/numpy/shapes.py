"""Functions that move elements without changing them."""

import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy

from cotan import _core, errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array, is_symbolic
from cotan.numpy._arguments import Axes, Shape, axes_of, axis_of, items_of, results_of, shape_of

__all__ = [
    "append",
    "array_split",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "block",
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "column_stack",
    "concat",
    "concatenate",
    "diagonal",
    "dstack",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "hsplit",
    "hstack",
    "matrix_transpose",
    "moveaxis",
    "ndim",
    "pad",
    "permute_dims",
    "ravel",
    "repeat",
    "reshape",
    "roll",
    "rot90",
    "shape",
    "size",
    "split",
    "squeeze",
    "stack",
    "swapaxes",
    "tile",
    "transpose",
    "unstack",
    "vsplit",
    "vstack",
]


def shape(a: ArrayLike) -> tuple[int, ...]:
    return as_array(a).shape


def ndim(a: ArrayLike) -> int:
    return as_array(a).ndim


def size(a: ArrayLike, axis: int | None = None) -> int:
    return math.prod(shape(a)) if axis is None else shape(a)[axis]


def reshape(a: ArrayLike, shape: Shape, order: str = "C") -> Array:
    if order == "F":
        return transpose(reshape(transpose(a), shape_of(shape)[::-1]))
    if order != "C":
        raise ValueError(errors.placed(f"order must be 'C' or 'F', and is {order!r}"))
    return ops.reshape(a, shape=shape_of(shape))


def ravel(a: ArrayLike, order: str = "C") -> Array:
    return reshape(a, -1, order)


def broadcast_to(array: ArrayLike, shape: Shape) -> Array:
    return ops.broadcast_to(array, shape=shape_of(shape))


def broadcast_arrays(*args: ArrayLike) -> list[Array]:
    return results_of(ops.broadcast_arrays(*args)) if args else []


broadcast_shapes = numpy.broadcast_shapes


def atleast_1d(a: ArrayLike) -> Array:
    return expand_dims(a, range(1 - ndim(a)))


def atleast_2d(a: ArrayLike) -> Array:
    return expand_dims(a, range(2 - ndim(a)))


def atleast_3d(a: ArrayLike) -> Array:
    return as_array(a)._alias() if ndim(a) > 2 else expand_dims(atleast_2d(a), 2)


def expand_dims(a: ArrayLike, axis: int | Sequence[int]) -> Array:
    x = as_array(a)._alias()
    for each in sorted(axes_of(axis, x.ndim + len(items_of(axis)))):
        x = ops.expand_dims(x, axis=each)
    return x


def squeeze(a: ArrayLike, axis: Axes = None) -> Array:
    x = as_array(a)._alias()
    units = [i for i, n in enumerate(x._type[1]) if n == 1]
    for each in sorted(axes_of(units if axis is None else axis, x.ndim), reverse=True):
        x = ops.squeeze(x, axis=each)
    return x


def transpose(a: ArrayLike, axes: Sequence[int] | None = None) -> Array:
    return ops.transpose(a, axes=None if axes is None else axes_of(axes, ndim(a)))


permute_dims = transpose


def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> Array:
    return ops.swapaxes(a, first=axis_of(axis1, ndim(a)), second=axis_of(axis2, ndim(a)))


def matrix_transpose(x: ArrayLike, /) -> Array:
    return swapaxes(x, -1, -2)


def moveaxis(a: ArrayLike, source: int | Sequence[int], destination: int | Sequence[int]) -> Array:
    sources, destinations = axes_of(source, ndim(a)), axes_of(destination, ndim(a))
    if len(sources) != len(destinations):
        raise ValueError(errors.placed("moveaxis needs a destination for each source"))
    order = [axis for axis in range(ndim(a)) if axis not in sources]
    for place, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(place, axis)
    return transpose(a, order)


def flip(m: ArrayLike, axis: Axes = None) -> Array:
    return ops.flip(m, axes=axes_of(axis, ndim(m)))


def fliplr(m: ArrayLike) -> Array:
    return flip(m, 1)


def flipud(m: ArrayLike) -> Array:
    return flip(m, 0)


def rot90(m: ArrayLike, k: int = 1, axes: tuple[int, int] = (0, 1)) -> Array:
    first, second = axes_of(axes, ndim(m))
    flipped = flip(m, [[], [second], [first, second], [first]][k % 4])
    return swapaxes(flipped, first, second) if k % 2 else flipped


def _roll_by(x: Array, shift: Any, axis: int) -> Array:
    if not is_symbolic(shift):
        return ops.roll(x, shift=operator.index(shift), axis=axis)
    starts = [-shift.astype(int) % n if i == axis else 0 for i, n in enumerate(x.shape)]
    return ops.dynamic_slice(ops.concat(x, x, axis=axis), *starts, shape=x.shape)


def roll(a: ArrayLike, shift: ArrayLike | Sequence[int], axis: Axes = None) -> Array:
    x = as_array(a)._alias()
    if axis is None:
        return roll(x, shift, 0) if x.ndim == 1 else reshape(roll(ravel(x), shift, 0), x.shape)
    shifts, axes = items_of(shift), items_of(axis)
    for i, j in numpy.broadcast(range(len(shifts)), range(len(axes))):
        x = _roll_by(x, shifts[i], axis_of(axes[j], x.ndim))
    return x


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    return ops.diagonal(a, offset=offset, rows=axis1, columns=axis2)


def repeat(
    a: ArrayLike, repeats: Any, axis: int | None = None, *, total_repeat_length: int | None = None
) -> Array:
    """Counts that differ must be known when tracing, or else come with their total."""
    x = ravel(a) if axis is None else as_array(a)
    axis = axis_of(axis or 0, x.ndim)
    counts = numpy.array(repeats) if isinstance(repeats, list | tuple) else repeats
    if not ndim(counts) and total_repeat_length is None:
        return ops.repeat(x, count=counts, axis=axis)
    total = total_repeat_length
    if total is None:
        known = as_array(counts)._to_numpy()
        if (known < 0).any():
            raise ValueError(errors.placed("repeat was given a negative count"))
        total = int(numpy.broadcast_to(known, x.shape[axis]).sum())
    ends = ops.cumsum(broadcast_to(counts, (x.shape[axis],)).astype(int), axis=0)
    sources = ops.searchsorted(ends, ops.iota(shape=(total,), dtype=int), right=True)
    return ops.take(x, sources, axis=axis, mode="clip")


def tile(A: ArrayLike, reps: Shape) -> Array:
    return ops.tile(A, counts=shape_of(reps))


def concatenate(arrays: Sequence[ArrayLike] | Array, axis: int | None = 0) -> Array:
    if axis is None:
        return ops.concat(*map(ravel, arrays), axis=0)
    return ops.concat(*arrays, axis=axis)


concat = concatenate


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> Array:
    return concatenate([arr, values], axis)


def stack(arrays: Sequence[ArrayLike] | Array, axis: int = 0) -> Array:
    return moveaxis(arrays, 0, axis) if isinstance(arrays, Array) else ops.stack(*arrays, axis=axis)


def vstack(tup: Sequence[ArrayLike]) -> Array:
    return concatenate([atleast_2d(x) for x in tup])


def hstack(tup: Sequence[ArrayLike]) -> Array:
    parts = [atleast_1d(x) for x in tup]
    return concatenate(parts, int(any(x.ndim > 1 for x in parts)))


def dstack(tup: Sequence[ArrayLike]) -> Array:
    return concatenate([atleast_3d(x) for x in tup], 2)


def block(arrays: Any) -> Array:
    """Joins nested lists: the innermost along the last axis, and so on outward."""

    def depth(part: Any) -> int:
        return 1 + depth(part[0]) if isinstance(part, list) else 0

    rank = max(depth(arrays), *map(ndim, _core.flatten([arrays])[0]))

    def joined(part: Any, level: int) -> Array:
        if isinstance(part, list) != (level > 0):
            raise ValueError(errors.placed("block needs lists that are nested to one depth"))
        if not level:
            return expand_dims(part, range(rank - ndim(part)))
        return concatenate([joined(each, level - 1) for each in part], -level)

    return joined(arrays, depth(arrays))


def column_stack(tup: Sequence[ArrayLike]) -> Array:
    return concatenate([x if ndim(x) > 1 else reshape(x, (-1, 1)) for x in tup], 1)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    return tuple(moveaxis(x, axis, 0))


def split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Cuts along an axis, into equal parts or at these positions."""
    x = as_array(ary)
    axis = axis_of(axis, x.ndim)
    if not isinstance(indices_or_sections, Sequence) and not ndim(indices_or_sections):
        return results_of(ops.split(x, axis=axis, parts=operator.index(indices_or_sections)))
    bounds = [None, *items_of(indices_or_sections), None]
    return [x[(*[slice(None)] * axis, slice(*pair))] for pair in itertools.pairwise(bounds)]


def vsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    return split(ary, indices_or_sections)


def hsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    return split(ary, indices_or_sections, int(ndim(ary) > 1))


def array_split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """As split, but the first parts may have one element more than the rest."""
    count = indices_or_sections
    if isinstance(count, Sequence) or ndim(count) or count < 1:
        return split(ary, count, axis)
    extent = shape(ary)[axis]
    least = ops.minimum if is_symbolic(extent) else min
    return split(
        ary, [extent // count * i + least(i, extent % count) for i in range(1, count)], axis
    )


def _pairs(value: Any, rank: int) -> list[list[Any]]:
    """What goes before and after each axis, from one item, one pair, or a pair for each."""
    rows = items_of(value)
    if len(rows) != rank or not all(isinstance(r, Sequence) or ndim(r) for r in rows):
        rows = (rows[0] if len(rows) == 1 else rows,) * rank
    pairs = [[*items_of(row)] for row in rows]
    if any(len(p) not in (1, 2) or any(isinstance(i, Sequence) for i in p) for p in pairs):
        raise ValueError(errors.placed(f"pad needs a pair for each of {rank} axes, not {value}"))
    return [[pair[0], pair[-1]] for pair in pairs]


def pad(
    array: ArrayLike, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0
) -> Array:
    """The modes are "constant", "edge", "reflect", "symmetric" and "wrap"."""
    x = as_array(array)._alias()
    widths = _pairs(pad_width, x.ndim)
    if mode != "constant":
        for axis, (before, after) in enumerate(widths):
            x = ops.extend(x, axis=axis, before=before, after=after, mode=mode)
        return x

    def padded(x: Array, fill: Any, before: list[Any], after: list[Any]) -> Array:
        fill = fill if x.weak_type else ops.cast(fill, dtype=x.dtype)
        return ops.pad(x, fill, before=before, after=after)

    if not isinstance(constant_values, Sequence) and not ndim(constant_values):
        return padded(x, constant_values, [w[0] for w in widths], [w[1] for w in widths])
    none = [0] * x.ndim
    for axis, (first, last) in enumerate(_pairs(constant_values, x.ndim)):
        before, after = ([*none[:axis], width, *none[axis + 1 :]] for width in widths[axis])
        x = padded(padded(x, first, before, none), last, none, after)
    return x
