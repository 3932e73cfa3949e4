"""Random numbers from explicit keys, with the bits that JAX draws from the same key."""

import math
import operator
from typing import Any

import numpy
from numpy.typing import DTypeLike

from cotan import _dtypes, config, errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array, as_extent
from cotan.numpy._arguments import Shape, axis_of, results_of, shape_of
from cotan.numpy.dtypes import astype, finfo

__all__ = [
    "PRNGKey",
    "bernoulli",
    "bits",
    "categorical",
    "cauchy",
    "choice",
    "exponential",
    "fold_in",
    "gumbel",
    "key",
    "key_data",
    "laplace",
    "logistic",
    "lognormal",
    "normal",
    "permutation",
    "rademacher",
    "randint",
    "split",
    "truncated_normal",
    "uniform",
    "wrap_key_data",
]

_INT32 = numpy.iinfo(numpy.int32)


def _wide() -> bool:
    return config.read("jax_enable_x64")


def _float(dtype: DTypeLike | None) -> _dtypes.DType:
    return _dtypes.canonical(float if dtype is None else dtype)


def _probabilities(p: ArrayLike) -> Array:
    array = as_array(p)
    return astype(array, float) if array.weak_type else array


def _shape_or_broadcast(shape: Shape | None, *parameters: ArrayLike) -> tuple[Any, ...]:
    if shape is not None:
        return shape_of(shape)
    return results_of(ops.broadcast_arrays(*parameters))[0].shape


def key(seed: ArrayLike) -> Array:
    """Two uint32: the seed's high and low 32 bits."""
    array = as_array(seed)
    if array.weak_type and array.dtype.kind == "i" and not _wide():
        # JAX reads a Python integer as an int32, whose sign does not reach the high word.
        array = ops.where((array >= _INT32.min) & (array < 0), array + 2**32, array)
    return ops.random_key(array)


PRNGKey = key


def key_data(keys: ArrayLike) -> Array:
    """A key is its own data."""
    return as_array(keys)


wrap_key_data = key_data


def split(key: ArrayLike, num: Shape = 2) -> Array:
    """New keys, in an array of shape (*num, 2)."""
    return ops.random_split(key, counts=shape_of(num))


def fold_in(key: ArrayLike, data: ArrayLike) -> Array:
    """A new key for each value of the low 32 bits of an integer."""
    return ops.random_fold_in(key, data)


def bits(key: ArrayLike, shape: Shape = (), dtype: DTypeLike | None = None) -> Array:
    default = "uint64" if _wide() else "uint32"
    return ops.random_bits(key, shape=shape_of(shape), dtype=default if dtype is None else dtype)


def uniform(
    key: ArrayLike,
    shape: Shape = (),
    dtype: DTypeLike | None = None,
    minval: ArrayLike = 0.0,
    maxval: ArrayLike = 1.0,
) -> Array:
    return ops.random_uniform(key, minval, maxval, shape=shape_of(shape), dtype=_float(dtype))


def normal(key: ArrayLike, shape: Shape = (), dtype: DTypeLike | None = None) -> Array:
    return ops.random_normal(key, shape=shape_of(shape), dtype=_float(dtype))


def truncated_normal(
    key: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    shape: Shape | None = None,
    dtype: DTypeLike | None = None,
) -> Array:
    """Standard normal, given that it lies strictly between the bounds."""
    extents = _shape_or_broadcast(shape, lower, upper)
    return ops.random_truncated_normal(key, lower, upper, shape=extents, dtype=_float(dtype))


def exponential(key: ArrayLike, shape: Shape = (), dtype: DTypeLike | None = None) -> Array:
    return ops.random_exponential(key, shape=shape_of(shape), dtype=_float(dtype))


def gumbel(key: ArrayLike, shape: Shape = (), dtype: DTypeLike | None = None) -> Array:
    return ops.random_gumbel(key, shape=shape_of(shape), dtype=_float(dtype))


def laplace(key: ArrayLike, shape: Shape = (), dtype: DTypeLike | None = None) -> Array:
    u = uniform(key, shape, dtype, float(finfo(_float(dtype)).epsneg) - 1)
    return ops.sign(u) * ops.log1p(-abs(u))


def logistic(key: ArrayLike, shape: Shape = (), dtype: DTypeLike | None = None) -> Array:
    u = uniform(key, shape, dtype, float(finfo(_float(dtype)).tiny))
    return ops.log(u) - ops.log1p(-u)


def cauchy(key: ArrayLike, shape: Shape = (), dtype: DTypeLike | None = None) -> Array:
    return ops.tan((uniform(key, shape, dtype, float(finfo(_float(dtype)).eps)) - 0.5) * math.pi)


def lognormal(
    key: ArrayLike,
    sigma: ArrayLike = 1.0,
    shape: Shape | None = None,
    dtype: DTypeLike | None = None,
) -> Array:
    return ops.exp(normal(key, _shape_or_broadcast(shape, sigma), dtype) * sigma)


def rademacher(key: ArrayLike, shape: Shape = (), dtype: DTypeLike = int) -> Array:
    """-1 or 1."""
    return 2 * astype(bernoulli(key, 0.5, shape), dtype) - 1


def randint(
    key: ArrayLike,
    shape: Shape,
    minval: ArrayLike,
    maxval: ArrayLike,
    dtype: DTypeLike | None = None,
) -> Array:
    """From minval up to, but not including, maxval."""

    def draw(dtype: DTypeLike) -> Array:
        return ops.random_int(key, minval, maxval, shape=shape_of(shape), dtype=dtype)

    if dtype is not None and dtype is not int:
        return draw(dtype)
    if _wide():
        return draw("int64")
    # JAX's default is then int32, whose sample differs. It serves wherever the bounds fit.
    if isinstance(minval, int) and isinstance(maxval, int):
        fit = _INT32.min <= minval <= _INT32.max and maxval <= 2**31
        return astype(draw("int32" if fit else "int64"), "int64")
    low, high = astype(minval, "float64"), astype(maxval, "float64")
    fits = (low >= _INT32.min) & (low <= _INT32.max) & (high <= 2**31)
    return ops.where(fits, draw("int32"), draw("int64"))


def bernoulli(key: ArrayLike, p: ArrayLike = 0.5, shape: Shape | None = None) -> Array:
    return ops.random_bernoulli(key, _probabilities(p), shape=_shape_or_broadcast(shape, p))


def categorical(
    key: ArrayLike,
    logits: ArrayLike,
    axis: int = -1,
    shape: Shape | None = None,
    replace: bool = True,
) -> Array:
    """Positions along an axis, drawn from the softmax of the logits."""
    scores = _probabilities(logits)
    axis = axis_of(axis, scores.ndim)
    batch = scores.shape[:axis] + scores.shape[axis + 1 :]
    extents = batch if shape is None else shape_of(shape)
    return ops.random_categorical(key, scores, shape=extents, axis=axis, distinct=not replace)


def choice(
    key: ArrayLike,
    a: ArrayLike,
    shape: Shape = (),
    replace: bool = True,
    p: ArrayLike | None = None,
    axis: int = 0,
) -> Array:
    """Slices of an array along an axis, or integers below a count."""
    items = as_array(a)
    count = items.shape[axis_of(axis, items.ndim)] if items.ndim else as_extent(a)
    extents = shape_of(shape)
    if p is None:
        dtype = "int64" if _wide() or (isinstance(count, int) and count > _INT32.max) else "int32"
        drawn = ops.random_choice(
            key, shape=extents, dtype=dtype, count=count, distinct=not replace
        )
    else:
        weights = _probabilities(p)
        if weights.shape != (count,):
            message = f"p must have shape ({count},), and has {weights.shape}"
            raise ValueError(errors.placed(message))
        drawn = ops.random_weighted_choice(key, weights, shape=extents, distinct=not replace)
    return ops.take(items, drawn, axis=axis) if items.ndim else astype(drawn, "int64")


def permutation(key: ArrayLike, x: ArrayLike, axis: int = 0, independent: bool = False) -> Array:
    """An array shuffled along an axis, or the integers below a count in a random order."""
    items = as_array(x)
    if not items.ndim:
        items = ops.iota(shape=(as_extent(x),), dtype="int64")
    return ops.random_permutation(key, items, axis=operator.index(axis), independent=independent)
