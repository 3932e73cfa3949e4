"""Functions of each element. They broadcast as NumPy's do, and promote as JAX's do."""

import numpy

from cotan import _dtypes, errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array

__all__ = [
    "abs",
    "absolute",
    "add",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "clip",
    "divide",
    "equal",
    "exp",
    "floor_divide",
    "greater",
    "greater_equal",
    "invert",
    "left_shift",
    "less",
    "less_equal",
    "log",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "negative",
    "not_equal",
    "positive",
    "pow",
    "power",
    "reciprocal",
    "remainder",
    "right_shift",
    "sqrt",
    "square",
    "subtract",
    "tanh",
    "true_divide",
    "where",
]

add = ops.add
subtract = ops.sub
multiply = ops.mul
divide = true_divide = ops.div
floor_divide = ops.floor_div
mod = remainder = ops.mod
negative = ops.negate
abs = absolute = ops.abs
square = ops.square
reciprocal = ops.reciprocal
maximum = ops.maximum
minimum = ops.minimum
sqrt = ops.sqrt
exp = ops.exp
log = ops.log
tanh = ops.tanh

equal = ops.equal
not_equal = ops.not_equal
less = ops.less
less_equal = ops.less_equal
greater = ops.greater
greater_equal = ops.greater_equal

bitwise_and = ops.bitwise_and
bitwise_or = ops.bitwise_or
bitwise_xor = ops.bitwise_xor
invert = ops.bitwise_not
left_shift = ops.shift_left
right_shift = ops.shift_right


def truth(x: ArrayLike) -> Array:
    """Whether each element is other than zero."""
    array = as_array(x)
    return array if array.dtype == bool else not_equal(array, 0)


def logical_and(x: ArrayLike, y: ArrayLike, /) -> Array:
    return ops.logical_and(truth(x), truth(y))


def logical_or(x: ArrayLike, y: ArrayLike, /) -> Array:
    return ops.logical_or(truth(x), truth(y))


def logical_xor(x: ArrayLike, y: ArrayLike, /) -> Array:
    return not_equal(truth(x), truth(y))


def logical_not(x: ArrayLike, /) -> Array:
    return ops.logical_not(truth(x))


def where(condition: ArrayLike, x: ArrayLike, y: ArrayLike, /) -> Array:
    """x where the condition holds, else y. The other adds exactly 0 to a derivative."""
    return ops.where(truth(condition), x, y)


def positive(x: ArrayLike, /) -> Array:
    return as_array(x)


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    raised = as_array(x) if min is None else maximum(x, min)
    return raised if max is None else minimum(raised, max)


def _integer_power(x: Array, exponent: int) -> Array:
    if exponent < 2:
        return x if exponent else add(where(False, x, 0), 1)
    half = square(_integer_power(x, exponent // 2))
    return multiply(half, x) if exponent % 2 else half


def power(x: ArrayLike, y: ArrayLike, /) -> Array:
    """x to the power of a Python number, which is a whole number or 0.5."""
    if not isinstance(y, int | float | numpy.integer) or (y % 1 and y != 0.5):
        raise TypeError(errors.placed("an exponent must be a whole Python number, or 0.5"))
    base = as_array(x)
    if y == 0.5:
        return sqrt(base)
    if not _dtypes.is_float(base.dtype):
        if y < 0 and not isinstance(y, float):
            raise ValueError(errors.placed("an integer cannot be raised to a negative integer"))
        base = multiply(base, 1.0 if isinstance(y, float) else 1)
    return _integer_power(reciprocal(base), -int(y)) if y < 0 else _integer_power(base, int(y))


pow = power
