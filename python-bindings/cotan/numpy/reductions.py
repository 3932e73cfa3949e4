"""Reductions over axes. `where` picks the elements that count, and `initial` is one more."""

from typing import Any

from numpy.typing import DTypeLike

from cotan import errors
from cotan._array import Array, ArrayLike
from cotan._primitive import Primitive, ops
from cotan._trace import as_array
from cotan.numpy._arguments import Axes, axes_of, axis_of
from cotan.numpy.dtypes import astype
from cotan.numpy.elementwise import truth
from cotan.numpy.functions import inexact
from cotan.numpy.shapes import expand_dims, ravel

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "average",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "diff",
    "max",
    "mean",
    "min",
    "prod",
    "ptp",
    "std",
    "sum",
    "trace",
    "var",
]


def reduce(
    op: Primitive,
    a: ArrayLike,
    axis: Axes,
    keepdims: bool,
    dtype: DTypeLike | None = None,
    **attributes: Any,
) -> Array:
    """Applies an op that has `axes`, as NumPy's reductions do."""
    x = as_array(a) if dtype is None else astype(a, dtype)
    axes = axes_of(axis, x.ndim)
    result = op(x, axes=axes, **attributes)
    result = result if dtype is None else astype(result, dtype)
    return expand_dims(result, axes) if keepdims else result


def _picked(a: ArrayLike, where: ArrayLike | None, otherwise: ArrayLike) -> Array:
    x = as_array(a)
    return x if where is None else ops.where(where, x, ops.cast(otherwise, dtype=x.dtype))


def _joined(op: Primitive, result: Array, initial: ArrayLike | None) -> Array:
    return result if initial is None else op(result, ops.cast(initial, dtype=result.dtype))


def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike | None = None,
) -> Array:
    return _joined(ops.add, reduce(ops.sum, _picked(a, where, 0), axis, keepdims, dtype), initial)


def prod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike | None = None,
) -> Array:
    return _joined(ops.mul, reduce(ops.prod, _picked(a, where, 1), axis, keepdims, dtype), initial)


def _extreme(
    op: Primitive, a: ArrayLike, axis: Axes, keepdims: bool, initial: Any, where: ArrayLike | None
) -> Array:
    if initial is None and where is not None:
        raise ValueError(errors.placed(f"{op.__name__} needs `initial` beside `where`"))
    if initial is None:
        return reduce(op, a, axis, keepdims)
    result = reduce(op, _picked(a, where, initial), axis, keepdims, allow_empty=True)
    return _joined(ops.maximum if op is ops.max else ops.minimum, result, initial)


def max(
    a: ArrayLike,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike | None = None,
) -> Array:
    return _extreme(ops.max, a, axis, keepdims, initial, where)


def min(
    a: ArrayLike,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike | None = None,
) -> Array:
    return _extreme(ops.min, a, axis, keepdims, initial, where)


amax, amin = max, min


def ptp(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    return max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims)


def any(
    a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, where: ArrayLike | None = None
) -> Array:
    return reduce(ops.any, _picked(truth(a), where, False), axis, keepdims)


def all(
    a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, where: ArrayLike | None = None
) -> Array:
    return reduce(ops.all, _picked(truth(a), where, True), axis, keepdims)


def count_nonzero(a: ArrayLike, axis: Axes = None, keepdims: bool = False) -> Array:
    return sum(truth(a), axis, keepdims=keepdims)


def _share(x: Array, axis: Axes, keepdims: bool, where: ArrayLike, ddof: float = 0) -> Array:
    """The sum of the picked elements, over their count less ddof. Neither is held in 16 bits."""
    wide = astype(x, "float32") if x.itemsize == 2 else x
    count = sum(ops.broadcast_to(where, shape=x.shape), axis, keepdims=keepdims)
    total = sum(wide, axis, keepdims=keepdims, where=where)
    return astype(total / ops.maximum(astype(count, total.dtype) - ddof, 0), x.dtype)


def mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    where: ArrayLike | None = None,
) -> Array:
    if where is None:
        return reduce(ops.mean, a, axis, keepdims, dtype)
    return _share(inexact(a) if dtype is None else astype(a, dtype), axis, keepdims, where)


def average(
    a: ArrayLike, axis: Axes = None, weights: ArrayLike | None = None, *, keepdims: bool = False
) -> Array:
    """`weights` has the shape of `a`, or is a vector along one axis."""
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    x, w = inexact(a), as_array(weights)
    if w.ndim == 1 and isinstance(axis, int):
        w = expand_dims(w, [i for i in range(x.ndim) if i != axis_of(axis, x.ndim)])
    if w.ndim != x.ndim:
        raise ValueError(errors.placed(f"weights of shape {w.shape} do not fit {x.shape}"))
    w = ops.broadcast_to(w, shape=x.shape)
    return sum(x * w, axis, keepdims=keepdims) / sum(w, axis, keepdims=keepdims)


def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    where: ArrayLike | None = None,
    correction: float | None = None,
) -> Array:
    ddof = ddof if correction is None else correction
    if where is None and ddof == int(ddof):
        return reduce(ops.var, a, axis, keepdims, dtype, ddof=int(ddof))
    x = inexact(a) if dtype is None else astype(a, dtype)
    deviations = x - mean(x, axis, keepdims=True, where=where)
    return _share(ops.square(deviations), axis, keepdims, True if where is None else where, ddof)


def std(a: ArrayLike, axis: Axes = None, dtype: DTypeLike | None = None, **options: Any) -> Array:
    """Takes the options of var."""
    if options.keys() <= {"ddof", "keepdims"} and type(options.get("ddof", 0)) is int:
        return reduce(ops.std, a, axis, options.pop("keepdims", False), dtype, **options)
    return ops.sqrt(var(a, axis, dtype, **options))


def _position(op: Primitive, a: ArrayLike, axis: int | None, keepdims: bool, dtype: Any) -> Array:
    x = as_array(a)
    result = op(ravel(x) if axis is None and x.ndim != 1 else x, axis=axis or 0, dtype=dtype)
    return expand_dims(result, axes_of(axis, x.ndim)) if keepdims else result


def argmax(
    a: ArrayLike, axis: int | None = None, *, keepdims: bool = False, dtype: DTypeLike = "int64"
) -> Array:
    return _position(ops.argmax, a, axis, keepdims, dtype)


def argmin(
    a: ArrayLike, axis: int | None = None, *, keepdims: bool = False, dtype: DTypeLike = "int64"
) -> Array:
    return _position(ops.argmin, a, axis, keepdims, dtype)


def trace(
    a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None
) -> Array:
    x = a if dtype is None else astype(a, dtype)
    result = ops.trace(x, offset=offset, rows=axis1, columns=axis2)
    return result if dtype is None else astype(result, dtype)


def _running(op: Primitive, a: ArrayLike, axis: int | None, dtype: DTypeLike | None) -> Array:
    x = as_array(a) if dtype is None else astype(a, dtype)
    result = op(ravel(x) if axis is None and x.ndim != 1 else x, axis=axis or 0)
    return result if dtype is None else astype(result, dtype)


def cumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    return _running(ops.cumsum, a, axis, dtype)


def cumprod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    return _running(ops.cumprod, a, axis, dtype)


def diff(
    a: ArrayLike,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    x = as_array(a)
    if n and (prepend is not None or append is not None):
        edge = [1 if i == axis_of(axis, x.ndim) else extent for i, extent in enumerate(x.shape)]
        parts = [as_array(part) for part in (prepend, x, append) if part is not None]
        x = ops.concat(*(p if p.ndim else ops.fill(p, shape=edge) for p in parts), axis=axis)
    extent = x.shape[axis_of(axis, x.ndim)]
    return ops.diff(x, axis=axis, order=extent if isinstance(extent, int) and n > extent else n)
