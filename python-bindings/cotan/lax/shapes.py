"""Views and fills, by the names that jax.lax gives them."""

import builtins
from collections.abc import Sequence

from cotan import errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array
from cotan.numpy._arguments import axis_of
from cotan.numpy.creation import full, full_like
from cotan.numpy.shapes import broadcast_shapes, broadcast_to, expand_dims, squeeze

__all__ = [
    "broadcast",
    "broadcast_in_dim",
    "broadcast_shapes",
    "concatenate",
    "expand_dims",
    "full",
    "full_like",
    "index_in_dim",
    "pad",
    "reshape",
    "rev",
    "slice",
    "slice_in_dim",
    "squeeze",
    "transpose",
]


def reshape(operand: ArrayLike, new_sizes: Sequence[int]) -> Array:
    return ops.reshape(operand, shape=tuple(new_sizes))


def transpose(operand: ArrayLike, permutation: Sequence[int]) -> Array:
    return ops.transpose(operand, axes=tuple(permutation))


def rev(operand: ArrayLike, dimensions: Sequence[int]) -> Array:
    return ops.flip(operand, axes=tuple(dimensions))


def concatenate(operands: Sequence[ArrayLike], dimension: int) -> Array:
    return ops.concat(*operands, axis=dimension)


def broadcast(operand: ArrayLike, sizes: Sequence[int]) -> Array:
    return broadcast_to(operand, (*sizes, *as_array(operand).shape))


def broadcast_in_dim(
    operand: ArrayLike, shape: Sequence[int], broadcast_dimensions: Sequence[int]
) -> Array:
    if list(broadcast_dimensions) != sorted(broadcast_dimensions):
        raise ValueError(errors.placed(f"the axes {broadcast_dimensions} must rise"))
    new = [axis for axis in range(len(shape)) if axis not in broadcast_dimensions]
    return broadcast_to(expand_dims(operand, new), shape)


def slice(
    operand: ArrayLike,
    start_indices: Sequence[int],
    limit_indices: Sequence[int],
    strides: Sequence[int] | None = None,
) -> Array:
    steps = [1] * len(start_indices) if strides is None else strides
    bounds = zip(start_indices, limit_indices, steps, strict=True)
    return as_array(operand)[tuple(builtins.slice(*each) for each in bounds)]


def _along(operand: ArrayLike, axis: int, item: object) -> Array:
    x = as_array(operand)
    return x[(*[builtins.slice(None)] * axis_of(axis, x.ndim), item)]


def slice_in_dim(
    operand: ArrayLike,
    start_index: int | None,
    limit_index: int | None,
    stride: int = 1,
    axis: int = 0,
) -> Array:
    return _along(operand, axis, builtins.slice(start_index, limit_index, stride))


def index_in_dim(operand: ArrayLike, index: int, axis: int = 0, keepdims: bool = True) -> Array:
    part = _along(operand, axis, index)
    return expand_dims(part, axis) if keepdims else part


def pad(
    operand: ArrayLike, padding_value: ArrayLike, padding_config: Sequence[Sequence[int]]
) -> Array:
    """Takes (before, after, between) for each axis. A negative width crops."""
    x = as_array(operand)
    fill = ops.cast(padding_value, dtype=x.dtype)
    if any(gap for _, _, gap in padding_config):
        steps = [gap + 1 for _, _, gap in padding_config]
        spread = full([n * step for n, step in zip(x.shape, steps, strict=True)], fill)
        x = spread.at[tuple(builtins.slice(None, None, step) for step in steps)].set(x)
        x = x[tuple(builtins.slice(-gap or None) for _, _, gap in padding_config)]
    before, after = ([max(widths[side], 0) for widths in padding_config] for side in (0, 1))
    kept = (builtins.slice(max(-low, 0), min(high, 0) or None) for low, high, _ in padding_config)
    return ops.pad(x, fill, before=before, after=after)[tuple(kept)]
