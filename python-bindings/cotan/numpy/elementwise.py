"""Functions of each element. They broadcast as NumPy's do, and promote as JAX's do."""

from typing import Any, overload

from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array

__all__ = [
    "abs",
    "absolute",
    "add",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_not",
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
invert = bitwise_not = bitwise_invert = ops.bitwise_not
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


@overload
def where(condition: ArrayLike, x: ArrayLike, y: ArrayLike, /) -> Array: ...
@overload
def where(condition: ArrayLike, /, **options: Any) -> tuple[Array, ...]: ...
def where(condition: ArrayLike, x: Any = None, y: Any = None, /, **options: Any) -> Any:
    """x where the condition holds, else y. The other adds exactly 0 to a derivative.

    With the condition alone it is `nonzero`.
    """
    if x is None and y is None:
        return as_array(condition).nonzero(**options)
    return ops.where(truth(condition), x, y)


def positive(x: ArrayLike, /) -> Array:
    return as_array(x)._alias()


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    if min is None:
        return positive(x) if max is None else minimum(x, max)
    return maximum(x, min) if max is None else ops.clip(x, min, max)


def power(x: ArrayLike, y: ArrayLike, /) -> Array:
    """x to the power y. Under jit, a small constant exponent becomes multiplications."""
    # Outside jit an exponent is data, so the commonest one has a kernel of its own.
    if type(y) is int and y == 2 and as_array(x).dtype != bool:
        return square(x)
    return ops.pow(x, y)


pow = power
