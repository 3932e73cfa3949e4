"""Making arrays."""

import math
from typing import Any

import numpy
from numpy.typing import DTypeLike

from cotan import _core, _dtypes
from cotan._array import Array, ArrayLike, from_dlpack
from cotan._primitive import ops
from cotan._trace import Tracer, as_array, is_symbolic, snapshot
from cotan.numpy._arguments import Shape, shape_of
from cotan.numpy.dtypes import astype
from cotan.numpy.shapes import stack

__all__ = [
    "arange",
    "array",
    "asarray",
    "copy",
    "from_dlpack",
    "full",
    "full_like",
    "ones",
    "ones_like",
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
        a = a if a.dtype in _dtypes.DTYPES else a.astype(_dtypes.canonical(dtype))
    elif dtype is not None and type(a) is int:
        a = numpy.array(a, _dtypes.canonical(dtype))
    return as_array(a) if dtype is None else astype(a, dtype)


def array(object: Any, dtype: DTypeLike | None = None, copy: bool = True) -> Array:
    """An array that no other library can change."""
    result = asarray(object, dtype)
    if not copy or isinstance(result, Tracer):
        return result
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
    return astype(ops.iota(shape=(count,), dtype="float64" if real else int) * step + first, dtype)
