"""Activations and losses."""

import math
from collections.abc import Callable
from typing import Literal

from numpy.typing import DTypeLike

from cotan import errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array
from cotan.numpy._arguments import Axes, axes_of
from cotan.numpy.shapes import moveaxis, ndim

__all__ = [
    "celu",
    "cross_entropy",
    "elu",
    "gelu",
    "glu",
    "hard_sigmoid",
    "hard_silu",
    "hard_swish",
    "hard_tanh",
    "leaky_relu",
    "log_sigmoid",
    "log_softmax",
    "mish",
    "one_hot",
    "relu",
    "relu6",
    "selu",
    "sigmoid",
    "silu",
    "soft_sign",
    "softmax",
    "softplus",
    "swish",
    "tanh",
]

relu, sigmoid, softplus, tanh = ops.relu, ops.sigmoid, ops.softplus, ops.tanh
silu = swish = ops.silu


def gelu(x: ArrayLike, approximate: bool = True) -> Array:
    return ops.gelu(x, exact=not approximate)


def leaky_relu(x: ArrayLike, negative_slope: ArrayLike = 0.01) -> Array:
    return ops.where(ops.less(x, 0), ops.mul(negative_slope, x), x)


def relu6(x: ArrayLike) -> Array:
    return ops.where(ops.greater_equal(x, 6), 6, relu(x))


def hard_tanh(x: ArrayLike) -> Array:
    return ops.where(ops.greater(x, 1), 1, ops.where(ops.less(x, -1), -1, x))


def hard_sigmoid(x: ArrayLike) -> Array:
    return relu6(ops.add(x, 3.0)) / 6


def hard_silu(x: ArrayLike) -> Array:
    return hard_sigmoid(x) * x


hard_swish = hard_silu


def elu(x: ArrayLike, alpha: ArrayLike = 1.0) -> Array:
    return ops.where(ops.greater(x, 0), x, ops.expm1(x) * alpha)


def celu(x: ArrayLike, alpha: ArrayLike = 1.0) -> Array:
    return ops.where(ops.greater(x, 0), x, ops.expm1(ops.div(x, alpha)) * alpha)


def selu(x: ArrayLike) -> Array:
    return 1.0507009873554805 * elu(x, 1.6732632423543772)


def log_sigmoid(x: ArrayLike) -> Array:
    return -softplus(ops.negate(x))


def soft_sign(x: ArrayLike) -> Array:
    return ops.div(x, ops.abs(x) + 1)


def mish(x: ArrayLike) -> Array:
    return tanh(softplus(x)) * x


def glu(x: ArrayLike, axis: int = -1) -> Array:
    values, gates = ops.split(x, parts=2, axis=axis)
    return values * sigmoid(gates)


def softmax(x: ArrayLike, axis: Axes = -1, where: ArrayLike | None = None) -> Array:
    """Elements that `where` leaves out have probability 0."""
    if where is None:
        return ops.softmax(x, axes=axes_of(axis, ndim(x)))
    return ops.where(where, softmax(ops.where(where, x, -math.inf), axis), 0)


def log_softmax(x: ArrayLike, axis: Axes = -1, where: ArrayLike | None = None) -> Array:
    if where is None:
        return ops.log_softmax(x, axes=axes_of(axis, ndim(x)))
    return ops.where(where, log_softmax(ops.where(where, x, -math.inf), axis), -math.inf)


def one_hot(
    x: ArrayLike, num_classes: int, *, dtype: DTypeLike | None = None, axis: int = -1
) -> Array:
    """An id out of range, or negative, gives zeros."""
    rows = ops.one_hot(x, count=num_classes, dtype=float if dtype is None else dtype)
    return rows if axis == -1 else moveaxis(rows, -1, axis)


def cross_entropy(
    logits: ArrayLike,
    labels: ArrayLike,
    axis: int = -1,
    reduction: Literal["mean", "sum", "none"] = "mean",
) -> Array:
    """The labels are integer classes, or a probability for each of the logits."""
    reductions: dict[str, Callable[[Array], Array]]
    reductions = {"mean": ops.mean, "sum": ops.sum, "none": as_array}
    if reduction not in reductions:
        raise ValueError(errors.placed(f"reduction {reduction!r} is not mean, sum or none"))
    if axis != -1:
        labels = moveaxis(labels, axis, -1) if ndim(labels) == ndim(logits) else labels
        logits = moveaxis(logits, axis, -1)
    return reductions[reduction](ops.cross_entropy(logits, labels))
