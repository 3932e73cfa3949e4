"""Math functions, by the names that jax.lax gives them."""

import enum

from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan.numpy import elementwise, functions
from cotan.scipy import special

__all__ = [
    "RoundingMethod",
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "ceil",
    "clamp",
    "cos",
    "cosh",
    "digamma",
    "erf",
    "erf_inv",
    "erfc",
    "exp2",
    "expm1",
    "floor",
    "integer_pow",
    "is_finite",
    "lgamma",
    "log1p",
    "logistic",
    "polygamma",
    "pow",
    "rem",
    "round",
    "rsqrt",
    "sign",
    "sin",
    "sinh",
    "tan",
]

rsqrt, exp2, expm1, log1p, logistic = ops.rsqrt, ops.exp2, ops.expm1, ops.log1p, ops.sigmoid
sin, cos, tan, asin, acos, atan = ops.sin, ops.cos, ops.tan, ops.asin, ops.acos, ops.atan
sinh, cosh, asinh, acosh, atanh = ops.sinh, ops.cosh, ops.asinh, ops.acosh, ops.atanh
erf, erfc, erf_inv, lgamma, digamma = ops.erf, ops.erfc, ops.erf_inv, ops.lgamma, ops.digamma
atan2, floor, ceil, sign, is_finite = ops.atan2, ops.floor, ops.ceil, ops.sign, ops.isfinite
pow = integer_pow = elementwise.power
rem = functions.fmod
polygamma = special.polygamma


class RoundingMethod(enum.IntEnum):
    AWAY_FROM_ZERO = 0
    TO_NEAREST_EVEN = 1


def round(x: ArrayLike, rounding_method: RoundingMethod = RoundingMethod.AWAY_FROM_ZERO) -> Array:
    if rounding_method == RoundingMethod.TO_NEAREST_EVEN:
        return ops.round(x)
    whole = ops.trunc(x)
    return ops.where(2 * ops.abs(ops.sub(x, whole)) == 1, whole + ops.sign(x), ops.round(x))


def clamp(min: ArrayLike, x: ArrayLike, max: ArrayLike) -> Array:
    return ops.clip(x, min, max)
