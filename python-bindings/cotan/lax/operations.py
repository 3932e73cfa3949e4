"""Ops that jax.lax spells its own way."""

import itertools
from typing import Any

from numpy.typing import DTypeLike

from cotan import _dtypes
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan.numpy.dtypes import result_type
from cotan.numpy.functions import fmod
from cotan.tree_util import tree_map

__all__ = [
    "abs",
    "add",
    "convert_element_type",
    "div",
    "eq",
    "exp",
    "ge",
    "gt",
    "iota",
    "le",
    "log",
    "lt",
    "max",
    "min",
    "mul",
    "ne",
    "neg",
    "reciprocal",
    "select",
    "select_n",
    "sqrt",
    "square",
    "stop_gradient",
    "sub",
    "tanh",
]

add, sub, mul, neg = ops.add, ops.sub, ops.mul, ops.negate
abs, max, min, select = ops.abs, ops.maximum, ops.minimum, ops.where
exp, log, tanh, sqrt, square = ops.exp, ops.log, ops.tanh, ops.sqrt, ops.square
eq, ne, lt, le = ops.equal, ops.not_equal, ops.less, ops.less_equal
gt, ge, reciprocal = ops.greater, ops.greater_equal, ops.reciprocal


def stop_gradient(x: Any) -> Any:
    """The same tree, with a derivative of zero."""
    return tree_map(ops.stop_gradient, x)


def convert_element_type(operand: ArrayLike, new_dtype: DTypeLike) -> Array:
    return ops.cast(operand, dtype=new_dtype)


def iota(dtype: DTypeLike, size: int) -> Array:
    return ops.iota(shape=(size,), dtype=dtype)


def div(x: ArrayLike, y: ArrayLike) -> Array:
    """Integers round toward zero."""
    if _dtypes.is_float(result_type(x, y)):
        return ops.div(x, y)
    return ops.floor_div(ops.sub(x, fmod(x, y)), y)


def select_n(which: ArrayLike, *cases: ArrayLike) -> Array:
    tests = ((ops.less_equal(which, i), case) for i, case in enumerate(cases[:-1]))
    return ops.case(*itertools.chain(*tests), cases[-1])
