"""Reductions over axes."""

from numpy.typing import DTypeLike

from cotan._array import Array, ArrayLike
from cotan._primitive import Primitive, ops
from cotan._trace import as_array
from cotan.numpy._arguments import Axes, axes_of
from cotan.numpy.dtypes import astype
from cotan.numpy.elementwise import logical_not, truth
from cotan.numpy.shapes import expand_dims

__all__ = ["all", "amax", "amin", "any", "max", "mean", "min", "sum"]


def reduce(
    op: Primitive, a: ArrayLike, axis: Axes, keepdims: bool, dtype: DTypeLike | None = None
) -> Array:
    """Applies an op that has `axes`, as NumPy's reductions do."""
    x = as_array(a) if dtype is None else astype(a, dtype)
    axes = axes_of(axis, x.ndim)
    result = op(x, axes=axes)
    result = result if dtype is None else astype(result, dtype)
    return expand_dims(result, axes) if keepdims else result


def sum(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    return reduce(ops.sum, a, axis, keepdims, dtype)


def mean(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    return reduce(ops.mean, a, axis, keepdims, dtype)


def max(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    return reduce(ops.max, a, axis, keepdims)


def min(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    return reduce(ops.min, a, axis, keepdims)


def any(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    return reduce(ops.any, truth(a), axis, keepdims)


def all(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    return logical_not(any(logical_not(a), axis, keepdims=keepdims))


amax, amin = max, min
