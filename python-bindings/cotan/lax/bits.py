"""Ops on the bits of integers, by the names that jax.lax gives them."""

from numpy.typing import DTypeLike

from cotan._array import Array, ArrayLike
from cotan._primitive import ops

__all__ = [
    "bitcast_convert_type",
    "bitwise_and",
    "bitwise_not",
    "bitwise_or",
    "bitwise_xor",
    "shift_left",
    "shift_right_arithmetic",
    "shift_right_logical",
]

bitwise_and = ops.bitwise_and
bitwise_or = ops.bitwise_or
bitwise_xor = ops.bitwise_xor
bitwise_not = ops.bitwise_not
shift_left = ops.shift_left
shift_right_arithmetic = ops.shift_right_arithmetic
shift_right_logical = ops.shift_right_logical


def bitcast_convert_type(operand: ArrayLike, new_dtype: DTypeLike) -> Array:
    """The same bits, as another dtype of the same size."""
    return ops.bitcast(operand, dtype=new_dtype)
