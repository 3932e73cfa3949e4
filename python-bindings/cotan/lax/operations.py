"""Ops that jax.lax spells its own way."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import DTypeLike

from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan.tree_util import tree_map

__all__ = [
    "abs",
    "add",
    "concatenate",
    "convert_element_type",
    "exp",
    "iota",
    "log",
    "max",
    "min",
    "mul",
    "neg",
    "reshape",
    "rev",
    "select",
    "slice_in_dim",
    "sqrt",
    "square",
    "stop_gradient",
    "sub",
    "tanh",
    "transpose",
]

add, sub, mul, neg = ops.add, ops.sub, ops.mul, ops.negate
abs, max, min, select = ops.abs, ops.maximum, ops.minimum, ops.where
exp, log, tanh, sqrt, square = ops.exp, ops.log, ops.tanh, ops.sqrt, ops.square


def stop_gradient(x: Any) -> Any:
    """The same tree, with a derivative of zero."""
    return tree_map(ops.stop_gradient, x)


def convert_element_type(operand: ArrayLike, new_dtype: DTypeLike) -> Array:
    return ops.cast(operand, dtype=new_dtype)


def iota(dtype: DTypeLike, size: int) -> Array:
    return ops.iota(shape=(size,), dtype=dtype)


def reshape(operand: ArrayLike, new_sizes: Sequence[int]) -> Array:
    return ops.reshape(operand, shape=tuple(new_sizes))


def transpose(operand: ArrayLike, permutation: Sequence[int]) -> Array:
    return ops.transpose(operand, axes=tuple(permutation))


def rev(operand: ArrayLike, dimensions: Sequence[int]) -> Array:
    return ops.flip(operand, axes=tuple(dimensions))


def concatenate(operands: Sequence[ArrayLike], dimension: int) -> Array:
    return ops.concat(*operands, axis=dimension)


def slice_in_dim(
    operand: Array, start_index: int | None, limit_index: int | None, stride: int = 1, axis: int = 0
) -> Array:
    index = [slice(None)] * operand.ndim
    index[axis] = slice(start_index, limit_index, stride)
    return operand[tuple(index)]
