"""Order statistics, histograms, covariances, and reductions that pass over NaN."""

import math
from collections.abc import Callable
from typing import Any

from cotan import _dtypes, errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array
from cotan.numpy import reductions
from cotan.numpy._arguments import Axes, axes_of
from cotan.numpy.creation import asarray, linspace
from cotan.numpy.functions import inexact
from cotan.numpy.shapes import atleast_2d, expand_dims, moveaxis, ravel, reshape, squeeze
from cotan.numpy.sorting import searchsorted, sort

__all__ = [
    "bincount",
    "corrcoef",
    "cov",
    "digitize",
    "histogram",
    "median",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
    "percentile",
    "quantile",
    "trapezoid",
]


def _without_nan(reduce: Callable[..., Array]) -> Callable[..., Array]:
    def apply(a: ArrayLike, *args: Any, where: ArrayLike = True, **options: Any) -> Array:
        return reduce(a, *args, where=~ops.isnan(a) & where, **options)

    apply.__doc__ = f"As {reduce.__name__}, of the elements that are not NaN."
    return apply


nansum, nanprod = _without_nan(reductions.sum), _without_nan(reductions.prod)
nanmean, nanvar = _without_nan(reductions.mean), _without_nan(reductions.var)
nanstd = _without_nan(reductions.std)


def _extreme_without_nan(reduce: Callable[..., Array], loser: float) -> Callable[..., Array]:
    def apply(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
        if not _dtypes.is_float(as_array(a).dtype):
            return reduce(a, axis, keepdims=keepdims)
        absent = ops.isnan(a)
        extreme = reduce(ops.where(absent, loser, a), axis, keepdims=keepdims)
        return ops.where(absent.all(axis, keepdims=keepdims), math.nan, extreme)

    return apply


nanmax = _extreme_without_nan(reductions.max, -math.inf)
nanmin = _extreme_without_nan(reductions.min, math.inf)

# How far a quantile lies from the element below it to the one above, given its exact place.
_METHODS: dict[str, Callable[[Array], Array]] = {
    "linear": lambda place: place % 1,
    "lower": lambda place: ops.zeros_like(place),
    "higher": lambda place: ops.ceil(place % 1),
    "midpoint": lambda place: ops.ceil(place % 1) / 2,
    "nearest": lambda place: ops.round(place) - ops.floor(place),
}


def quantile(
    a: ArrayLike, q: Any, axis: Axes = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """The axes of `q` come first. The result is NaN where any element is."""
    if method not in _METHODS:
        raise ValueError(errors.placed(f"{method!r} is not one of {', '.join(_METHODS)}"))
    x, shares = inexact(a), asarray(q, "float64")
    axes = axes_of(axis, x.ndim)
    x = moveaxis(x, axes, range(len(axes)))
    rows = sort(reshape(x, (math.prod(x.shape[: len(axes)]), *x.shape[len(axes) :])), 0)
    message = "a quantile must be between 0 and 1"
    place = ops.check(shares, (shares >= 0) & (shares <= 1), message=message) * (rows.shape[0] - 1)
    below, above = (rows[end(place).astype(int)] for end in (ops.floor, ops.ceil))
    way = _METHODS[method](place).astype(x.dtype)[(..., *[None] * (rows.ndim - 1))]
    between = below * (1 - way) + above * way
    result = ops.case(ops.isnan(rows[-1]), math.nan, way == 0, below, way == 1, above, between)
    return expand_dims(result, [shares.ndim + i for i in axes]) if keepdims else result


def percentile(a: ArrayLike, q: Any, axis: Axes = None, **options: Any) -> Array:
    return quantile(a, asarray(q, "float64") / 100, axis, **options)


def median(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    return quantile(a, 0.5, axis, keepdims=keepdims)


def bincount(
    x: ArrayLike, weights: ArrayLike | None = None, minlength: int = 0, *, length: int | None = None
) -> Array:
    """Under jit it needs a `length`, past which ids are left out. A negative id counts as 0."""
    ids = ops.maximum(asarray(x), 0)
    if length is None:
        length = max(minlength, int(ids.max()) + 1 if ids.size else 0)
    terms = ops.ones_like(ids.astype(int)) if weights is None else asarray(weights)
    return ops.segment_sum(terms, ids, length)


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Array:
    """The bins may rise or fall."""
    edges, side = asarray(bins), "left" if right else "right"
    falling = edges.shape[0] - searchsorted(edges[::-1], x, side)
    return ops.where(edges[0] <= edges[-1], searchsorted(edges, x, side), falling)


def histogram(
    a: ArrayLike,
    bins: Any = 10,
    range: tuple[ArrayLike, ArrayLike] | None = None,
    weights: ArrayLike | None = None,
    density: bool = False,
) -> tuple[Array, Array]:
    """The counts, as floats, and the edges. The last bin holds its right edge too."""
    x, edges = ravel(inexact(a)), asarray(bins)
    if not edges.ndim:
        low, high = (asarray(end, x.dtype) for end in range or (x.min(), x.max()))
        slack = ops.where(low == high, 0.5, 0)
        edges = linspace(low - slack, high + slack, bins + 1)
    count = edges.shape[0] - 1
    ids = ops.where(x == edges[-1], count, searchsorted(edges, x, "right")) - 1
    if weights is None:
        counts = ops.segment_sum(ops.ones_like(ids), ids, count).astype(x.dtype)
    else:
        counts = ops.segment_sum(ravel(inexact(weights)), ids, count)
    return counts / reductions.diff(edges) / counts.sum() if density else counts, edges


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
) -> Array:
    parts = [inexact(part) for part in (m, y) if part is not None]
    x = ops.concat(*(atleast_2d(part if rowvar else part.T) for part in parts), axis=0)
    deviations = x - x.mean(1, keepdims=True)
    return squeeze(deviations @ deviations.T / (x.shape[1] - (1 - bias if ddof is None else ddof)))


def corrcoef(x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True) -> Array:
    covariances = atleast_2d(cov(x, y, rowvar))
    scales = ops.sqrt(covariances.diagonal())
    return squeeze(ops.clip(covariances / scales[:, None] / scales, -1, 1))


def trapezoid(
    y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: int = -1
) -> Array:
    heights = moveaxis(inexact(y), axis, -1)
    if x is not None:
        dx = reductions.diff(x if as_array(x).ndim == 1 else moveaxis(x, axis, -1))
    return ((heights[..., 1:] + heights[..., :-1]) * dx).sum(-1) / 2
