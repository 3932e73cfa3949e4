"""Sorting and searching. Every sort is stable, and NaN is the largest."""

import math
from typing import Any

import numpy

from cotan import errors
from cotan._array import Array, ArrayLike
from cotan._primitive import Primitive, ops
from cotan._trace import as_array, is_symbolic
from cotan.numpy.creation import asarray
from cotan.numpy.elementwise import truth
from cotan.numpy.functions import inexact
from cotan.numpy.shapes import ravel

__all__ = ["argsort", "flatnonzero", "interp", "nonzero", "searchsorted", "sort"]


def _along(op: Primitive, a: ArrayLike, axis: int | None, descending: bool) -> Array:
    return op(ravel(a) if axis is None else a, axis=axis or 0, descending=descending)


def sort(
    a: ArrayLike, axis: int | None = -1, *, stable: bool = True, descending: bool = False
) -> Array:
    return _along(ops.sort, a, axis, descending)


def argsort(
    a: ArrayLike, axis: int | None = -1, *, stable: bool = True, descending: bool = False
) -> Array:
    return _along(ops.argsort, a, axis, descending)


def searchsorted(
    a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None
) -> Array:
    if side not in ("left", "right"):
        raise ValueError(errors.placed(f"the side must be 'left' or 'right', and is {side!r}"))
    return ops.searchsorted(a if sorter is None else as_array(a)[sorter], v, right=side == "right")


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
    period: ArrayLike | None = None,
) -> Array:
    at, xs, ys = asarray(x), asarray(xp), asarray(fp)
    if period is not None:
        length = ops.abs(period)
        xs = inexact(xs) % length
        order = argsort(xs)
        xs, ys = xs[order], ys[order]
        xs = ops.concat(xs[-1:] - length, xs, xs[:1] + length, axis=0)
        return ops.interp(at % length, xs, ops.concat(ys[-1:], ys, ys[:1], axis=0))
    result = ops.interp(at, xs, ys)
    result = result if left is None else ops.where(at < xs[0], left, result)
    return result if right is None else ops.where(at > xs[-1], right, result)


def flatnonzero(a: ArrayLike, *, size: int | None = None, fill_value: ArrayLike = 0) -> Array:
    """Under jit the result needs a `size`, and `fill_value` stands for the positions it lacks."""
    mask = ravel(truth(a))
    if size is None:
        if is_symbolic(mask):
            raise errors.ConcretizationTypeError(
                errors.placed("under jit, the positions of the nonzero elements need a `size`")
            )
        return asarray(numpy.flatnonzero(mask._to_numpy()))
    found = ops.searchsorted(
        ops.cumsum(mask, axis=0), ops.iota(shape=(size,), dtype=int), right=True
    )
    return ops.where(found < mask.shape[0], found, fill_value)


def nonzero(a: ArrayLike, *, size: int | None = None, fill_value: Any = 0) -> tuple[Array, ...]:
    """As flatnonzero, with an array of positions for each axis."""
    shape = as_array(a).shape
    if not shape:
        raise ValueError(errors.placed("nonzero needs an array of rank 1 or more"))
    flat = flatnonzero(a, size=size, fill_value=-1)
    fills = fill_value if isinstance(fill_value, tuple) else (fill_value,) * len(shape)
    return tuple(
        ops.where(flat < 0, fill, flat // math.prod(shape[axis + 1 :]) % extent)
        for axis, (extent, fill) in enumerate(zip(shape, fills, strict=True))
    )
