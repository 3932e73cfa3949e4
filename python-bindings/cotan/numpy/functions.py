"""Math functions, rounding, and tests of floats."""

import math
from collections.abc import Sequence
from typing import Any

from cotan import _dtypes, errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array
from cotan.numpy.dtypes import finfo
from cotan.numpy.elementwise import truth

__all__ = [
    "acos",
    "acosh",
    "allclose",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "around",
    "array_equal",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "ceil",
    "copysign",
    "cos",
    "cosh",
    "deg2rad",
    "degrees",
    "divmod",
    "exp2",
    "expm1",
    "fabs",
    "fix",
    "floor",
    "fmax",
    "fmin",
    "fmod",
    "heaviside",
    "hypot",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "isneginf",
    "isposinf",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "nan_to_num",
    "polyval",
    "rad2deg",
    "radians",
    "rint",
    "round",
    "select",
    "sign",
    "signbit",
    "sin",
    "sinc",
    "sinh",
    "tan",
    "trunc",
]

exp2, expm1 = ops.exp2, ops.expm1
log2, log10, log1p, logaddexp = ops.log2, ops.log10, ops.log1p, ops.logaddexp
sin, cos, tan, sinh, cosh, hypot = ops.sin, ops.cos, ops.tan, ops.sinh, ops.cosh, ops.hypot
arcsin = asin = ops.asin
arccos = acos = ops.acos
arctan = atan = ops.atan
arctan2 = atan2 = ops.atan2
arcsinh = asinh = ops.asinh
arccosh = acosh = ops.acosh
arctanh = atanh = ops.atanh

floor, ceil, sign = ops.floor, ops.ceil, ops.sign
trunc = fix = ops.trunc
isnan, isinf, isfinite = ops.isnan, ops.isinf, ops.isfinite


def inexact(x: ArrayLike) -> Array:
    """x in the float dtype that a math function would give it."""
    array = as_array(x)
    return array if _dtypes.is_float(array.dtype) else ops.div(array, 1)


def fabs(x: ArrayLike, /) -> Array:
    return ops.abs(inexact(x))


def deg2rad(x: ArrayLike, /) -> Array:
    return inexact(x) * (math.pi / 180)


def rad2deg(x: ArrayLike, /) -> Array:
    return inexact(x) * (180 / math.pi)


radians, degrees = deg2rad, rad2deg


def rint(x: ArrayLike, /) -> Array:
    return ops.round(inexact(x))


def round(a: ArrayLike, decimals: int = 0) -> Array:
    """The nearest multiple of 10 ** -decimals; of two, the even one."""
    x = as_array(a)
    if not _dtypes.is_float(x.dtype):
        if decimals < 0:
            raise ValueError(errors.placed("round takes no negative decimals for integers"))
        return x._alias()
    if decimals <= 0:
        return ops.round(x / 10.0**-decimals) * 10.0**-decimals if decimals else ops.round(x)
    wide = x if x.dtype.itemsize >= 4 else x.astype("float32")
    scaled = wide * 10.0**decimals
    # A number that overflows there has no digits so far after the point.
    rounded = ops.round(scaled) / 10.0**decimals
    result = ops.where(isfinite(scaled), rounded, ops.stop_gradient(wide))
    return result if wide is x else result.astype(x.dtype)


around = round


def fmod(x: ArrayLike, y: ArrayLike, /) -> Array:
    """The remainder with x's sign."""
    if any(_dtypes.is_float(as_array(operand).dtype) for operand in (x, y)):
        return ops.fmod(x, y)
    rest = ops.mod(x, y)
    return ops.where((rest != 0) & (ops.less(x, 0) != ops.less(y, 0)), rest - y, rest)


def divmod(x: ArrayLike, y: ArrayLike, /) -> tuple[Array, Array]:
    return ops.floor_div(x, y), ops.mod(x, y)


def signbit(x: ArrayLike, /) -> Array:
    array = inexact(x)
    return ops.bitcast(array, dtype=f"int{8 * array.dtype.itemsize}") < 0


def copysign(x: ArrayLike, y: ArrayLike, /) -> Array:
    magnitude = ops.where(True, inexact(x), inexact(y))  # promoted and broadcast
    return ops.where(signbit(magnitude) == signbit(y), magnitude, -magnitude)


def isposinf(x: ArrayLike, /) -> Array:
    return ops.equal(x, math.inf)


def isneginf(x: ArrayLike, /) -> Array:
    return ops.equal(x, -math.inf)


def select(
    condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0
) -> Array:
    """The choice of the first condition that holds. The others add exactly 0 to a derivative."""
    if len(condlist) != len(choicelist):
        message = f"select has {len(condlist)} conditions and {len(choicelist)} choices"
        raise ValueError(errors.placed(message))
    cases = zip(map(truth, condlist), choicelist, strict=True)
    return ops.case(*[operand for case in cases for operand in case], default)


def nan_to_num(
    x: ArrayLike,
    copy: bool = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike | None = None,
    neginf: ArrayLike | None = None,
) -> Array:
    """Replaces NaN and the infinities; by default, with 0 and the largest finite numbers."""
    array = as_array(x)
    if not _dtypes.is_float(array.dtype):
        return array._alias()
    largest = float(finfo(array.dtype).max)
    ends = [largest if posinf is None else posinf, -largest if neginf is None else neginf]
    return select([isnan(array), isposinf(array), isneginf(array)], [nan, *ends], array)


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    x, y = inexact(a), inexact(b)
    close = (ops.abs(x - y) <= atol + rtol * ops.abs(y)) & isfinite(y) | (x == y)
    return close | (isnan(x) & isnan(y)) if equal_nan else close


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    return isclose(a, b, rtol, atol, equal_nan).all()


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> Array:
    x, y = as_array(a1), as_array(a2)
    if x.shape != y.shape:
        return as_array(False)
    return ((x == y) | (isnan(x) & isnan(y)) if equal_nan else x == y).all()


def fmax(x: ArrayLike, y: ArrayLike, /) -> Array:
    """The larger, or the one that is not NaN."""
    return ops.case(isnan(x), y, isnan(y), x, ops.maximum(x, y))


def fmin(x: ArrayLike, y: ArrayLike, /) -> Array:
    return ops.case(isnan(x), y, isnan(y), x, ops.minimum(x, y))


def heaviside(x: ArrayLike, at_zero: ArrayLike, /) -> Array:
    return ops.where(ops.equal(x, 0), at_zero, ops.maximum(sign(inexact(x)), 0))


def sinc(x: ArrayLike, /) -> Array:
    """sin(pi x) / (pi x). Near 0 it is a series, whose derivatives do not cancel."""
    angle = inexact(x) * math.pi
    terms = [(-1) ** n / math.factorial(2 * n + 1) for n in range(7, -1, -1)]
    return ops.where(abs(angle) < 0.5, polyval(terms, angle * angle), sin(angle) / angle)


def polyval(p: Any, x: ArrayLike) -> Array:
    """The coefficients start with that of the highest power."""
    total = ops.zeros_like(inexact(x))
    for coefficient in p:
        total = total * x + coefficient
    return total
