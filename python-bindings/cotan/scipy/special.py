"""Special functions, by the names that jax.scipy.special gives them."""

import math
from typing import Any

from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan.numpy._arguments import Axes, axes_of
from cotan.numpy.functions import inexact
from cotan.numpy.reductions import reduce
from cotan.numpy.shapes import squeeze

__all__ = [
    "digamma",
    "erf",
    "erfc",
    "erfinv",
    "expit",
    "gammaln",
    "logit",
    "logsumexp",
    "ndtr",
    "polygamma",
    "psi",
    "xlog1py",
    "xlogy",
]

erf, erfc, erfinv = ops.erf, ops.erfc, ops.erf_inv
gammaln = ops.lgamma
digamma = psi = ops.digamma
expit = ops.sigmoid


def polygamma(n: int, x: ArrayLike) -> Array:
    """Derivative n of digamma. The order is a Python integer from 0 to 32."""
    return ops.polygamma(x, order=n)


def logit(x: ArrayLike) -> Array:
    """log(x / (1 - x)), the inverse of expit."""
    p = inexact(x)
    near_half = (p > 0.25) & (p < 0.75)
    return ops.where(near_half, 2 * ops.atanh(2 * p - 1), ops.log(p / (1 - p)))


def logsumexp(
    a: ArrayLike,
    axis: Axes = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
    where: ArrayLike | None = None,
) -> Any:
    """log(sum(b * exp(a))). With `return_sign`, that of the sum's magnitude, and its sign."""
    x = inexact(a) if where is None else ops.where(where, inexact(a), -math.inf)
    if b is None and not return_sign:
        return reduce(ops.logsumexp, x, axis, keepdims)
    weights = 1 if b is None else b
    counted = ops.where(ops.equal(weights, 0), -math.inf, x)
    top = ops.stop_gradient(reduce(ops.max, counted, axis, True, allow_empty=True))
    top = ops.where(ops.isfinite(top), top, 0)
    terms = ops.exp(x - top)
    terms = ops.where(ops.equal(weights, 0) & ~ops.isfinite(terms), 0, terms * weights)
    total = reduce(ops.sum, terms, axis, True)
    results = ops.log(abs(total) if return_sign else total) + top, ops.sign(total)
    value, sign = (r if keepdims else squeeze(r, axes_of(axis, r.ndim)) for r in results)
    return (value, sign) if return_sign else value


def ndtr(x: ArrayLike) -> Array:
    """The distribution function of the standard normal."""
    return ops.erfc(inexact(x) * -math.sqrt(0.5)) * 0.5


def xlogy(x: ArrayLike, y: ArrayLike) -> Array:
    """x log(y), and 0 where x is 0."""
    return _times_logarithm(x, ops.log(y), y)


def xlog1py(x: ArrayLike, y: ArrayLike) -> Array:
    """x log1p(y), and 0 where x is 0."""
    return _times_logarithm(x, ops.log1p(y), y)


def _times_logarithm(x: ArrayLike, logarithm: Array, y: ArrayLike) -> Array:
    undefined = ops.equal(x, 0) & ~ops.isfinite(logarithm) & ~ops.isnan(y)
    return ops.where(undefined, 0, ops.mul(x, logarithm))
