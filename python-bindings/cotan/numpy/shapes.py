"""Functions that move elements without changing them."""

import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy

from cotan import errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array, is_symbolic
from cotan.numpy._arguments import Axes, Shape, axes_of, axis_of, items_of, shape_of

__all__ = [
    "broadcast_to",
    "concat",
    "concatenate",
    "expand_dims",
    "flip",
    "matrix_transpose",
    "moveaxis",
    "ndim",
    "pad",
    "permute_dims",
    "ravel",
    "reshape",
    "roll",
    "shape",
    "size",
    "split",
    "squeeze",
    "stack",
    "swapaxes",
    "transpose",
]


def shape(a: ArrayLike) -> tuple[int, ...]:
    return as_array(a).shape


def ndim(a: ArrayLike) -> int:
    return as_array(a).ndim


def size(a: ArrayLike, axis: int | None = None) -> int:
    return math.prod(shape(a)) if axis is None else shape(a)[axis]


def reshape(a: ArrayLike, shape: Shape) -> Array:
    return ops.reshape(a, shape=shape_of(shape))


def ravel(a: ArrayLike) -> Array:
    return ops.reshape(a, shape=(-1,))


def broadcast_to(array: ArrayLike, shape: Shape) -> Array:
    return ops.broadcast_to(array, shape=shape_of(shape))


def expand_dims(a: ArrayLike, axis: int | Sequence[int]) -> Array:
    x = as_array(a)
    for each in sorted(axes_of(axis, x.ndim + len(items_of(axis)))):
        x = ops.expand_dims(x, axis=each)
    return x


def squeeze(a: ArrayLike, axis: Axes = None) -> Array:
    x = as_array(a)
    units = [i for i, n in enumerate(x._type[1]) if n == 1]
    for each in sorted(axes_of(units if axis is None else axis, x.ndim), reverse=True):
        x = ops.squeeze(x, axis=each)
    return x


def transpose(a: ArrayLike, axes: Sequence[int] | None = None) -> Array:
    return ops.transpose(a, axes=None if axes is None else axes_of(axes, ndim(a)))


permute_dims = transpose


def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> Array:
    order = list(range(ndim(a)))
    first, second = axis_of(axis1, len(order)), axis_of(axis2, len(order))
    order[first], order[second] = second, first
    return transpose(a, order)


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


def roll(a: ArrayLike, shift: int | Sequence[int], axis: Axes = None) -> Array:
    x = as_array(a)
    if axis is None:
        return roll(x, shift, 0) if x.ndim == 1 else reshape(roll(ravel(x), shift, 0), x.shape)
    for each_shift, each_axis in numpy.broadcast(shift, axis):
        x = ops.roll(x, shift=operator.index(each_shift), axis=operator.index(each_axis))
    return x


def concatenate(arrays: Sequence[ArrayLike] | Array, axis: int | None = 0) -> Array:
    if axis is None:
        return ops.concat(*map(ravel, arrays), axis=0)
    return ops.concat(*arrays, axis=axis)


concat = concatenate


def stack(arrays: Sequence[ArrayLike] | Array, axis: int = 0) -> Array:
    return concatenate([expand_dims(x, axis) for x in arrays], axis)


def split(ary: ArrayLike, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[Array]:
    """Cuts along an axis, into equal parts or at these positions."""
    x = as_array(ary)
    axis = axis_of(axis, x.ndim)
    before = (slice(None),) * axis
    if numpy.ndim(indices_or_sections):
        bounds = [None, *items_of(indices_or_sections), None]
        return [x[(*before, slice(*pair))] for pair in itertools.pairwise(bounds)]
    count, extent = operator.index(indices_or_sections), x.shape[axis]  # type: ignore[arg-type]
    if count < 1 or (not is_symbolic(extent) and extent % count):
        raise ValueError(errors.placed(f"cannot split {extent} elements into {count} equal parts"))
    if is_symbolic(extent):
        parts = reshape(x, (*x.shape[:axis], count, extent // count, *x.shape[axis + 1 :]))
        return [parts[(*before, i)] for i in range(count)]
    return split(x, [extent // count * i for i in range(1, count)], axis)


def pad(
    array: ArrayLike, pad_width: Any, mode: str = "constant", *, constant_values: ArrayLike = 0
) -> Array:
    """Surrounds an array with copies of one scalar."""
    x = as_array(array)
    if mode != "constant":
        raise ValueError(errors.placed(f"pad has no mode {mode!r}; it has 'constant'"))
    widths = numpy.broadcast_to(pad_width, (x.ndim, 2))
    before, after = (tuple(side.tolist()) for side in widths.T)
    fill = constant_values if x.weak_type else ops.cast(constant_values, dtype=x.dtype)
    return ops.pad(x, fill, before=before, after=after)
