"""Layers, as functions of their weights."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from cotan import errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array
from cotan.lax.windows import ConvDimensionNumbers, Padding, conv_general_dilated, pool
from cotan.numpy._arguments import Axes, axes_of
from cotan.numpy.creation import arange
from cotan.numpy.shapes import ndim, swapaxes

__all__ = [
    "attention",
    "avg_pool",
    "conv",
    "dot_product_attention",
    "dropout",
    "embedding",
    "layer_norm",
    "max_pool",
    "min_pool",
    "rms_norm",
    "standardize",
]

# One integer serves for every spatial axis.
Spatial: TypeAlias = int | Sequence[int]
SpatialPadding: TypeAlias = str | int | Sequence[int | tuple[int, int]]

embedding = ops.embedding


def layer_norm(
    x: ArrayLike,
    scale: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    axis: Axes = -1,
    epsilon: ArrayLike = 1e-5,
) -> Array:
    """(x - mean) / sqrt(variance + epsilon) * scale + bias. The last two broadcast with x."""
    affine = [1 if scale is None else scale, *([] if bias is None else [bias])]
    return ops.layer_norm(x, epsilon, *affine, axes=axes_of(axis, ndim(x)))


def rms_norm(
    x: ArrayLike, scale: ArrayLike | None = None, axis: Axes = -1, epsilon: ArrayLike = 1e-5
) -> Array:
    """x / sqrt(mean(x**2) + epsilon) * scale."""
    return ops.rms_norm(x, epsilon, 1 if scale is None else scale, axes=axes_of(axis, ndim(x)))


def standardize(x: ArrayLike, axis: Axes = -1, *, epsilon: ArrayLike = 1e-5) -> Array:
    return layer_norm(x, axis=axis, epsilon=epsilon)


def dropout(key: ArrayLike, x: ArrayLike, rate: ArrayLike, deterministic: bool = False) -> Array:
    """x / (1 - rate) where `random.bernoulli(key, float32(1 - rate))` holds, and else 0."""
    return as_array(x)._alias() if deterministic else ops.dropout(key, x, rate)


def attention(
    query: ArrayLike,
    key: ArrayLike,
    value: ArrayLike,
    *masks: ArrayLike,
    scale: ArrayLike | None = None,
    is_causal: bool = False,
) -> Array:
    """On operands of shape (..., positions, features), whose leading axes broadcast.

    Masks broadcast with the scores, (..., queries, keys). Floats are added to them, and bools hide
    a key where they are false. The scale is 1 / sqrt(features) by default.
    """
    if scale is not None:
        query = ops.mul(query, ops.cast(scale, dtype=as_array(query).dtype))
    return ops.attention(query, key, value, *masks, causal=is_causal, unscaled=scale is not None)


def _leading(x: ArrayLike, rank: int) -> Array:
    return as_array(x)[(None,) * (rank - ndim(x))]


def _by_group(x: Array, groups: int) -> Array:
    """(batch, heads, ...) as (batch, groups, heads in each, ...). A single head serves all."""
    batch, heads, *rest = x.shape
    split = (1, 1) if isinstance(heads, int) and heads == 1 else (groups, heads // groups)
    return ops.reshape(x, shape=(batch, *split, *rest))


def _visible(queries: int, keys: int, window: Any, key_lengths: ArrayLike | None) -> list[Array]:
    masks = []
    if window is not None:
        before, after = (window, window) if isinstance(window, int) else window
        ahead = arange(keys) - arange(queries)[:, None]
        masks.append((ahead >= -before) & (ahead <= after))
    if key_lengths is not None:
        masks.append(arange(keys) < as_array(key_lengths)[:, None, None, None])
    return masks


def dot_product_attention(
    query: ArrayLike,
    key: ArrayLike,
    value: ArrayLike,
    bias: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    *,
    scale: ArrayLike | None = None,
    is_causal: bool = False,
    query_seq_lengths: ArrayLike | None = None,
    key_value_seq_lengths: ArrayLike | None = None,
    local_window_size: int | tuple[int, int] | None = None,
    implementation: str | None = None,
) -> Array:
    """JAX's, on (batch, positions, heads, features). Several query heads may share a key's."""
    if not ndim(query) == ndim(key) == ndim(value) in (3, 4):
        raise ValueError(errors.placed("attention needs operands that all have rank 3, or all 4"))
    q, k, v = (swapaxes(_leading(x, 4), 1, 2) for x in (query, key, value))
    masks = [] if bias is None else [ops.cast(bias, dtype=q.dtype)]
    masks += [] if mask is None else [ops.cast(mask, dtype=bool)]
    masks += _visible(q.shape[2], k.shape[2], local_window_size, key_value_seq_lengths)
    operands = [q, k, v, *(_leading(x, 4) for x in masks)]
    if isinstance(q.shape[1], int) and q.shape[1] != k.shape[1]:
        if q.shape[1] % k.shape[1]:
            message = f"{q.shape[1]} query heads cannot share {k.shape[1]} key heads evenly"
            raise ValueError(errors.placed(message))
        operands = [_by_group(x, k.shape[1]) for x in operands]
    y = attention(*operands, scale=scale, is_causal=is_causal)
    y = swapaxes(ops.reshape(y, shape=(*q.shape[:3], v.shape[3])), 1, 2)
    if query_seq_lengths is not None:
        lengths = as_array(query_seq_lengths)[:, None, None, None]
        y = ops.where(arange(q.shape[2])[:, None, None] < lengths, y, 0)
    return y if ndim(query) == 4 else y[0]


def _each(value: Any, count: int) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Sequence) else (value,) * count


def _padding(padding: SpatialPadding, count: int) -> Padding:
    return padding if isinstance(padding, str) else [_each(n, 2) for n in _each(padding, count)]


def conv(
    x: ArrayLike,
    w: ArrayLike,
    strides: Spatial = 1,
    padding: SpatialPadding = "VALID",
    dilation: Spatial = 1,
    groups: int = 1,
    *,
    channels_last: bool = True,
) -> Array:
    """Correlates x, (batch, space..., channels), with w, (space..., channels / groups, outputs).

    With channels first, x is (batch, channels, space...), and w is
    (outputs, channels / groups, space...).
    """
    count = ndim(x) - 2
    image, weights = (0, count + 1, *range(1, count + 1)), (count + 1, count, *range(count))
    return conv_general_dilated(
        x,
        w,
        _each(strides, count),
        _padding(padding, count),
        rhs_dilation=_each(dilation, count),
        dimension_numbers=ConvDimensionNumbers(image, weights, image) if channels_last else None,
        feature_group_count=groups,
    )


def _pool(
    op: Any,
    inputs: ArrayLike,
    window_shape: Spatial,
    strides: Spatial | None,
    padding: SpatialPadding,
    channels_last: bool,
    **attributes: Any,
) -> Array:
    x = as_array(inputs)
    sizes = _each(window_shape, x.ndim - 2)
    count = len(sizes)

    def for_all_axes(spatial: Sequence[Any], other: Any) -> list[Any]:
        return [*[other] * (x.ndim - count - channels_last), *spatial, *[other] * channels_last]

    widths = _padding(padding, count)
    return pool(
        op,
        x,
        for_all_axes(sizes, 1),
        for_all_axes(_each(1 if strides is None else strides, count), 1),
        widths if isinstance(widths, str) else for_all_axes(widths, (0, 0)),
        **attributes,
    )


def max_pool(
    inputs: ArrayLike,
    window_shape: Spatial,
    strides: Spatial | None = None,
    padding: SpatialPadding = "VALID",
    *,
    channels_last: bool = True,
) -> Array:
    """As in Flax, the strides are 1 by default. Ties share the derivative."""
    return _pool(ops.max_pool, inputs, window_shape, strides, padding, channels_last)


def min_pool(
    inputs: ArrayLike,
    window_shape: Spatial,
    strides: Spatial | None = None,
    padding: SpatialPadding = "VALID",
    *,
    channels_last: bool = True,
) -> Array:
    return _pool(ops.min_pool, inputs, window_shape, strides, padding, channels_last)


def avg_pool(
    inputs: ArrayLike,
    window_shape: Spatial,
    strides: Spatial | None = None,
    padding: SpatialPadding = "VALID",
    count_include_pad: bool = True,
    *,
    channels_last: bool = True,
) -> Array:
    arguments = inputs, window_shape, strides, padding, channels_last
    return _pool(ops.avg_pool, *arguments, exclude_padding=not count_include_pad)
