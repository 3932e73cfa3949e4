"""Making arrays."""

import math
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import DTypeLike

from cotan import _core, _dtypes, errors
from cotan._array import Array, ArrayLike, from_dlpack
from cotan._primitive import ops
from cotan._trace import Tracer, as_array, is_symbolic, snapshot
from cotan.numpy._arguments import Shape, results_of, shape_of
from cotan.numpy.dtypes import astype
from cotan.numpy.shapes import expand_dims, moveaxis, stack
from cotan.tree_util import tree_map

__all__ = [
    "arange",
    "array",
    "asarray",
    "copy",
    "diag",
    "empty",
    "empty_like",
    "eye",
    "from_dlpack",
    "fromfunction",
    "full",
    "full_like",
    "identity",
    "indices",
    "linspace",
    "logspace",
    "meshgrid",
    "ones",
    "ones_like",
    "tri",
    "tril",
    "triu",
    "zeros",
    "zeros_like",
]


def _from_sequence(items: Any, dtype: DTypeLike | None) -> Array:
    leaves = _core.flatten(items)[0]
    if any(isinstance(x, Tracer) for x in leaves):
        return stack([asarray(x, dtype) if isinstance(x, list | tuple) else x for x in items])
    elements = numpy.array(items, None if dtype is None else _dtypes.canonical(dtype))
    typed = {as_array(x).dtype for x in leaves if _has_own_dtype(x)}
    # Python's floats take the dtype of any float array among them, or else the default.
    if dtype is None and _dtypes.is_float(elements.dtype) and elements.dtype.kind == "f":
        floats = [t for t in typed if _dtypes.is_float(t)] or [_dtypes.default_float()]
        elements = elements.astype(numpy.result_type(*floats))
    return _core.copy_array(elements, False)


def _has_own_dtype(x: object) -> bool:
    return hasattr(x, "dtype") and not getattr(x, "weak_type", False)


def asarray(a: Any, dtype: DTypeLike | None = None) -> Array:
    """An array that shares the memory of `a`, if it can."""
    if isinstance(a, list | tuple | range):
        a = _from_sequence(a, dtype)
    elif dtype is not None and isinstance(a, numpy.ndarray | numpy.generic):
        # NumPy converts what the library has no dtype for.
        a = a if a.dtype.name in _dtypes.NAMES else a.astype(_dtypes.canonical(dtype))
    elif dtype is not None and type(a) is int:
        a = numpy.array(a, _dtypes.canonical(dtype))
    return as_array(a) if dtype is None else astype(a, dtype)


def array(object: Any, dtype: DTypeLike | None = None, copy: bool = True) -> Array:
    """An array that no other library can change."""
    result = asarray(object, dtype)
    if not copy or isinstance(result, Tracer):
        return result._alias() if copy else result
    return _core.copy_array(result, result.weak_type) if result is object else snapshot(result)


def copy(a: ArrayLike) -> Array:
    return array(a)


def full(shape: Shape, fill_value: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    fill = as_array(fill_value)
    if dtype is None:
        dtype = float if fill.weak_type and _dtypes.is_float(fill.dtype) else fill.dtype
    return ops.broadcast_to(asarray(fill_value, dtype), shape=shape_of(shape))


def zeros(shape: Shape, dtype: DTypeLike | None = None) -> Array:
    return full(shape, 0, float if dtype is None else dtype)


def ones(shape: Shape, dtype: DTypeLike | None = None) -> Array:
    return full(shape, 1, float if dtype is None else dtype)


def full_like(
    a: ArrayLike, fill_value: ArrayLike, dtype: DTypeLike | None = None, shape: Shape | None = None
) -> Array:
    like = as_array(a)
    extents = like.shape if shape is None else shape_of(shape)
    if dtype is None and like.weak_type and isinstance(fill_value, int | float):
        weak_fill = float(fill_value) if _dtypes.is_float(like.dtype) else int(fill_value)
        return ops.broadcast_to(weak_fill, shape=extents)
    return full(extents, fill_value, like.dtype if dtype is None else dtype)


def zeros_like(a: ArrayLike, dtype: DTypeLike | None = None, shape: Shape | None = None) -> Array:
    return full_like(a, 0, dtype, shape)


def ones_like(a: ArrayLike, dtype: DTypeLike | None = None, shape: Shape | None = None) -> Array:
    return full_like(a, 1, dtype, shape)


empty, empty_like = zeros, zeros_like


def arange(start: Any, stop: Any = None, step: Any = None, dtype: DTypeLike | None = None) -> Array:
    """The bounds must be known when tracing, or be computed from dynamic extents."""
    bounds = (0, start) if stop is None else (start, stop)
    first, last, step = (
        x if is_symbolic(x) else as_array(x).item() for x in (*bounds, 1 if step is None else step)
    )
    if not is_symbolic(step) and step == 0:
        raise ValueError("arange needs a step other than 0")
    real = any(isinstance(x, float) for x in (first, last, step))
    plain = not is_symbolic(first) and not is_symbolic(step) and (first, step) == (0, 1)
    if any(map(is_symbolic, (first, last, step))):
        count = last if stop is None and plain else -((first - last) // step)
        count = ops.maximum(count, 0)
    else:
        count = max(0, math.ceil((last - first) / step) if real else -((first - last) // step))
    dtype = (float if real else int) if dtype is None else dtype
    if plain:
        return ops.iota(shape=(count,), dtype=dtype)
    return ops.arange(first, step, count=count, dtype=dtype)


def _dtype_of_points(points: Array, *bounds: ArrayLike) -> _dtypes.DType:
    """Between Python's numbers, points are computed in 64 bits and rounded to the default."""
    return _dtypes.default_float() if all(as_array(x).weak_type for x in bounds) else points.dtype


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Any:
    """With `retstep`, the points and their spacing."""
    points = ops.linspace(start, stop, count=num, open=not endpoint)
    real = _dtype_of_points(points, start, stop)
    wanted = real if dtype is None else _dtypes.canonical(dtype)
    points = astype(points if _dtypes.is_float(wanted) else ops.floor(points), wanted)
    points = moveaxis(points, 0, axis) if axis else points
    if not retstep:
        return points
    gaps = num - bool(endpoint)
    return points, astype(ops.where(gaps > 0, ops.sub(stop, start) / gaps, math.nan), real)


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: ArrayLike = 10.0,
    dtype: DTypeLike | None = None,
) -> Array:
    points = ops.pow(base, ops.linspace(start, stop, count=num, open=not endpoint))
    real = _dtype_of_points(points, start, stop)
    return astype(points, real if dtype is None else dtype)


def meshgrid(*xi: ArrayLike, sparse: bool = False, indexing: str = "xy") -> list[Array]:
    if indexing not in ("xy", "ij"):
        raise ValueError(errors.placed(f"indexing must be 'xy' or 'ij', and is {indexing!r}"))
    if not sparse:
        return results_of(ops.meshgrid(*xi, xy=indexing == "xy")) if xi else []
    axes = [1, 0, *range(2, len(xi))] if indexing == "xy" and len(xi) > 1 else range(len(xi))
    return [expand_dims(x, [i for i in axes if i != own]) for x, own in zip(xi, axes, strict=True)]


def _positions(shape: Shape, dtype: DTypeLike) -> list[Array]:
    extents = shape_of(shape)
    return [ops.iota(shape=extents, dtype=dtype, axis=axis) for axis in range(len(extents))]


def indices(dimensions: Shape, dtype: DTypeLike = int) -> Array:
    return stack(_positions(dimensions, dtype))


def fromfunction(
    function: Callable[..., Any], shape: Shape, *, dtype: DTypeLike = float, **kwargs: Any
) -> Any:
    """Calls `function` once, on an array of positions along each axis."""
    results = function(*_positions(shape, dtype), **kwargs)
    return tree_map(lambda x: ops.broadcast_to(x, shape=shape_of(shape)), results)


def eye(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = None) -> Array:
    return ops.eye(
        offset=k, shape=(N, N if M is None else M), dtype=float if dtype is None else dtype
    )


def identity(n: int, dtype: DTypeLike | None = None) -> Array:
    return eye(n, dtype=dtype)


def diag(v: ArrayLike, k: int = 0) -> Array:
    return ops.diag(v, offset=k)


def tril(m: ArrayLike, k: int = 0) -> Array:
    return ops.tril(m, offset=k)


def triu(m: ArrayLike, k: int = 0) -> Array:
    return ops.triu(m, offset=k)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = None) -> Array:
    return tril(ones((N, N if M is None else M), dtype), k)
