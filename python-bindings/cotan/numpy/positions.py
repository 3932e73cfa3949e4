"""Making and converting indices, and the routines of sets."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy
from numpy import index_exp, s_

from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan.numpy._arguments import Shape, shape_of
from cotan.numpy.creation import arange, asarray, meshgrid
from cotan.numpy.shapes import ravel, stack
from cotan.numpy.sorting import argsort, flatnonzero, nonzero, searchsorted, sort

__all__ = [
    "argwhere",
    "diag_indices",
    "index_exp",
    "isin",
    "ix_",
    "ravel_multi_index",
    "s_",
    "tril_indices",
    "triu_indices",
    "unique",
    "unravel_index",
]


def ix_(*args: Any) -> tuple[Array, ...]:
    return tuple(meshgrid(*map(asarray, args), sparse=True, indexing="ij"))


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    return tuple(arange(n) for _ in range(ndim))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    return tuple(map(asarray, numpy.tril_indices(n, k, m)))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    return tuple(map(asarray, numpy.triu_indices(n, k, m)))


def argwhere(a: ArrayLike, *, size: int | None = None, fill_value: Any = 0) -> Array:
    return stack(nonzero(a, size=size, fill_value=fill_value), -1)


def _inside(index: Array, extent: Any) -> Array:
    return ops.check(index, (index >= 0) & (index < extent), message="an index is out of range")


def unravel_index(indices: ArrayLike, shape: Shape) -> tuple[Array, ...]:
    """A negative index counts from the end."""
    extents, flat = shape_of(shape), asarray(indices).astype(int)
    flat = _inside(ops.where(flat < 0, flat + math.prod(extents), flat), math.prod(extents))
    return tuple(flat // math.prod(extents[i + 1 :]) % extent for i, extent in enumerate(extents))


def ravel_multi_index(multi_index: Sequence[Any], dims: Shape) -> Array:
    flat = asarray(0)
    for index, extent in zip(multi_index, shape_of(dims), strict=True):
        flat = flat * extent + _inside(asarray(index).astype(int), extent)
    return flat


def isin(element: Any, test_elements: Any, *, invert: bool = False) -> Array:
    x, known = asarray(element), sort(asarray(test_elements), None)
    found = (searchsorted(known, x) < searchsorted(known, x, "right")) & ~ops.isnan(x)
    return ~found if invert else found


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    size: int | None = None,
    fill_value: ArrayLike | None = None,
) -> Any:
    """The distinct elements in order. Under jit it needs a `size`, and pads with `fill_value`,
    which by default is the least."""
    given = asarray(ar)
    order = argsort(given, None)
    x = ravel(given)[order]
    # NaN comes last, and counts once.
    rises = (x[1:] != x[:-1]) & ~ops.isnan(x[:-1])
    is_first = ops.concat(ops.ones_like(order[:1]) > 0, rises, axis=0)
    ranks = ops.cumsum(is_first, axis=0) - 1
    starts = flatnonzero(is_first, size=size)
    counts = ops.segment_sum(ops.ones_like(ranks), ranks, starts.shape[0])
    values = x[starts] if fill_value is None else ops.where(counts > 0, x[starts], fill_value)
    inverse = ranks.at[order].set(ranks).reshape(given.shape)
    wanted = return_index, return_inverse, return_counts
    extras = [*itertools.compress([order[starts], inverse, counts], wanted)]
    return (values, *extras) if extras else values
