"""Slices, sorts and running totals, by the names that jax.lax gives them."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import DTypeLike

from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array
from cotan.lax.shapes import slice_in_dim
from cotan.numpy._arguments import axis_of
from cotan.numpy.shapes import expand_dims, moveaxis, squeeze
from cotan.tree_util import tree_leaves, tree_map

__all__ = [
    "argmax",
    "argmin",
    "associative_scan",
    "broadcasted_iota",
    "cummax",
    "cummin",
    "cumprod",
    "cumsum",
    "dynamic_index_in_dim",
    "dynamic_slice",
    "dynamic_slice_in_dim",
    "dynamic_update_index_in_dim",
    "dynamic_update_slice",
    "dynamic_update_slice_in_dim",
    "sort",
    "sort_key_val",
    "top_k",
]


def broadcasted_iota(dtype: DTypeLike, shape: Sequence[int], dimension: int) -> Array:
    return ops.iota(shape=tuple(shape), dtype=dtype, axis=dimension)


def dynamic_slice(
    operand: ArrayLike, start_indices: Sequence[ArrayLike] | Array, slice_sizes: Sequence[int]
) -> Array:
    """A start counts from the end if it is negative, and then moves until the window fits."""
    return ops.dynamic_slice(operand, *start_indices, shape=tuple(slice_sizes))


def dynamic_update_slice(
    operand: ArrayLike, update: ArrayLike, start_indices: Sequence[ArrayLike] | Array
) -> Array:
    return ops.dynamic_update_slice(operand, update, *start_indices)


def _with(items: Sequence[Any], axis: int, item: Any) -> list[Any]:
    return [item if i == axis_of(axis, len(items)) else old for i, old in enumerate(items)]


def dynamic_slice_in_dim(
    operand: ArrayLike, start_index: ArrayLike, slice_size: int, axis: int = 0
) -> Array:
    x = as_array(operand)
    return dynamic_slice(
        x, _with([0] * x.ndim, axis, start_index), _with(x.shape, axis, slice_size)
    )


def dynamic_index_in_dim(
    operand: ArrayLike, index: ArrayLike, axis: int = 0, keepdims: bool = True
) -> Array:
    part = dynamic_slice_in_dim(operand, index, 1, axis)
    return part if keepdims else squeeze(part, axis)


def dynamic_update_slice_in_dim(
    operand: ArrayLike, update: ArrayLike, start_index: ArrayLike, axis: int
) -> Array:
    x = as_array(operand)
    return dynamic_update_slice(x, update, _with([0] * x.ndim, axis, start_index))


def dynamic_update_index_in_dim(
    operand: ArrayLike, update: ArrayLike, index: ArrayLike, axis: int
) -> Array:
    part = update if as_array(update).ndim == as_array(operand).ndim else expand_dims(update, axis)
    return dynamic_update_slice_in_dim(operand, part, index, axis)


def cumsum(operand: ArrayLike, axis: int = 0, reverse: bool = False) -> Array:
    return ops.cumsum(operand, axis=axis, reverse=reverse)


def cumprod(operand: ArrayLike, axis: int = 0, reverse: bool = False) -> Array:
    return ops.cumprod(operand, axis=axis, reverse=reverse)


def cummax(operand: ArrayLike, axis: int = 0, reverse: bool = False) -> Array:
    return ops.cummax(operand, axis=axis, reverse=reverse)


def cummin(operand: ArrayLike, axis: int = 0, reverse: bool = False) -> Array:
    return ops.cummin(operand, axis=axis, reverse=reverse)


def associative_scan(
    fn: Callable[[Any, Any], Any], elems: Any, reverse: bool = False, axis: int = 0
) -> Any:
    """Running totals of a tree of arrays, in steps that double the span each time."""

    def part(xs: Any, start: int | None, stop: int | None, step: int = 1) -> Any:
        return tree_map(lambda x: slice_in_dim(x, start, stop, step, axis), xs)

    def woven(first: Array, evens: Array, odds: Array) -> Array:
        place = axis_of(axis, odds.ndim)
        count, shape = odds.shape[place], _with(odds.shape, place, 2 * odds.shape[place])
        evens = ops.concat(first, evens, axis=place)
        pairs = ops.stack(part(evens, 0, count), odds, axis=place + 1)
        return ops.concat(ops.reshape(pairs, shape=shape), part(evens, count, None), axis=place)

    def totals(xs: Any) -> Any:
        length = operator.index(tree_leaves(xs)[0].shape[axis])
        if length < 2:
            return xs
        odds = totals(fn(part(xs, 0, -1, 2), part(xs, 1, None, 2)))
        evens = fn(part(odds, 0, (length - 1) // 2), part(xs, 2, None, 2))
        return tree_map(woven, part(xs, 0, 1), evens, odds)

    step = -1 if reverse else 1
    return part(totals(part(elems, None, None, step)), None, None, step)


def argmax(operand: ArrayLike, axis: int, index_dtype: DTypeLike) -> Array:
    return ops.argmax(operand, axis=axis, dtype=index_dtype)


def argmin(operand: ArrayLike, axis: int, index_dtype: DTypeLike) -> Array:
    return ops.argmin(operand, axis=axis, dtype=index_dtype)


def sort(operand: Any, dimension: int = -1, is_stable: bool = True, num_keys: int = 1) -> Any:
    """Sorts an array, or several together by the first `num_keys` of them."""
    if not isinstance(operand, tuple | list):
        return ops.sort(operand, axis=dimension)
    arrays = tuple(operand)
    for key in reversed(range(num_keys)):
        order = ops.argsort(arrays[key], axis=dimension)
        arrays = tuple(ops.take_along_axis(x, order, axis=dimension, mode="clip") for x in arrays)
    return arrays


def sort_key_val(
    keys: ArrayLike, values: ArrayLike, dimension: int = -1, is_stable: bool = True
) -> Any:
    return sort((keys, values), dimension)


def top_k(operand: ArrayLike, k: int, *, axis: int = -1) -> tuple[Array, Array]:
    """The k largest along an axis, in order, and their positions."""
    if axis != -1:
        values, positions = top_k(moveaxis(operand, axis, -1), k)
        return moveaxis(values, -1, axis), moveaxis(positions, -1, axis)
    values, positions = ops.top_k(operand, k=k)
    return values, positions
