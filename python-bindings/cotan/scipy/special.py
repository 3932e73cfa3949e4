"""Special functions, by the names that jax.scipy.special gives them."""

import math

from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan.numpy.functions import inexact

__all__ = [
    "digamma",
    "erf",
    "erfc",
    "erfinv",
    "expit",
    "gammaln",
    "logit",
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
