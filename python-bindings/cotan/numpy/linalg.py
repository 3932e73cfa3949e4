"""Norms."""

import math

from cotan import errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan.numpy import reductions
from cotan.numpy._arguments import Axes, axes_of
from cotan.numpy.functions import inexact
from cotan.numpy.shapes import squeeze

__all__ = ["norm"]


def _of_vectors(x: Array, order: float, axis: int) -> Array:
    sizes = ops.abs(x)
    if order == math.inf:
        return reductions.max(sizes, axis, keepdims=True, initial=0)
    if order == -math.inf:
        return reductions.min(sizes, axis, keepdims=True)
    if order in (0, 1):
        return reductions.sum(sizes if order else sizes != 0, axis, x.dtype, keepdims=True)
    return reductions.sum(sizes**order, axis, keepdims=True) ** (1 / order)


def norm(
    x: ArrayLike, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False
) -> Array:
    """Any vector norm, and the matrix norms that need no singular values."""
    a = inexact(x)
    axes = axes_of(axis, a.ndim)
    if ord is None or (ord, len(axes)) in ((2, 1), ("fro", 2)):
        return reductions.reduce(ops.norm, a, axes, keepdims)
    if len(axes) == 1 and not isinstance(ord, str):
        result = _of_vectors(a, ord, axes[0])
    elif len(axes) == 2 and not isinstance(ord, str) and abs(ord) in (1, math.inf):
        summed, compared = axes if abs(ord) == 1 else reversed(axes)
        result = _of_vectors(_of_vectors(a, 1, summed), ord * math.inf, compared)
    else:
        raise ValueError(errors.placed(f"there is no norm of order {ord!r} over {len(axes)} axes"))
    return result if keepdims else squeeze(result, axes)
