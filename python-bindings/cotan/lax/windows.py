"""Contractions, convolutions and pooling, by the names that jax.lax gives them."""

import enum
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import DTypeLike

from cotan import errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import as_array
from cotan.numpy.contractions import contract, dot
from cotan.numpy.dtypes import astype

__all__ = [
    "ConvDimensionNumbers",
    "Precision",
    "conv",
    "conv_dimension_numbers",
    "conv_general_dilated",
    "conv_transpose",
    "conv_with_general_padding",
    "dot",
    "dot_general",
    "reduce_window",
]

Steps: TypeAlias = Sequence[int] | None
Padding: TypeAlias = str | Sequence[tuple[int, int]]


class Precision(enum.Enum):
    """Accepted and ignored: every product has the full precision of its dtype."""

    DEFAULT = 0
    HIGH = 1
    HIGHEST = 2


def dot_general(
    lhs: ArrayLike,
    rhs: ArrayLike,
    dimension_numbers: Sequence[Sequence[Sequence[int]]],
    precision: Any = None,
    preferred_element_type: DTypeLike | None = None,
) -> Array:
    """Takes (contracted axes, batch axes), each a pair. Gives the batch, then the free axes."""
    x, y = as_array(lhs), as_array(rhs)
    (x_summed, y_summed), (x_batch, y_batch) = dimension_numbers
    for array, axes in (x, [*x_summed, *x_batch]), (y, [*y_summed, *y_batch]):
        if len(set(axes) & set(range(array.ndim))) != len(axes):
            raise ValueError(errors.placed(f"{axes} are not distinct axes of shape {array.shape}"))
    shared = dict(zip(y_summed, x_summed, strict=True)) | dict(zip(y_batch, x_batch, strict=True))
    left = tuple(range(x.ndim))
    right = tuple(shared.get(axis, x.ndim + axis) for axis in range(y.ndim))
    result = (*x_batch, *(label for label in left + right if label not in shared.values()))
    return contract(ops.dot, (x, y), preferred_element_type, lhs=left, rhs=right, result=result)


class ConvDimensionNumbers(NamedTuple):
    """The axes of batch, channels and space; for the weights, of outputs, inputs and space."""

    lhs_spec: Sequence[int]
    rhs_spec: Sequence[int]
    out_spec: Sequence[int]


Layouts: TypeAlias = ConvDimensionNumbers | tuple[str, str, str] | None


def conv_dimension_numbers(
    lhs_shape: Sequence[int], rhs_shape: Sequence[int], dimension_numbers: Layouts
) -> ConvDimensionNumbers:
    """From names such as ("NHWC", "HWIO", "NHWC"). None is channels first."""
    rank = len(lhs_shape)
    if len(rhs_shape) != rank:
        raise ValueError(errors.placed(f"the ranks of {lhs_shape} and {rhs_shape} differ"))
    if dimension_numbers is None:
        return ConvDimensionNumbers(*[tuple(range(rank))] * 3)
    if isinstance(dimension_numbers, ConvDimensionNumbers):
        return dimension_numbers
    space = [letter for letter in dimension_numbers[1] if letter not in "OI"]
    specs = []
    for layout, first in zip(dimension_numbers, ("NC", "OI", "NC"), strict=True):
        if len(set(layout)) != rank or sorted(layout) != sorted([*first, *space]):
            message = f"{dimension_numbers} must each name {rank} axes, as NHWC, HWIO and NHWC do 4"
            raise ValueError(errors.placed(message))
        specs.append(tuple(map(layout.index, [*first, *space])))
    return ConvDimensionNumbers(*specs)


def _steps(steps: Steps) -> tuple[int, ...] | None:
    return None if steps is None else tuple(steps)


def _spans(sizes: Sequence[int], dilations: Steps) -> list[int]:
    return [(n - 1) * d + 1 for n, d in zip(sizes, dilations or [1] * len(sizes), strict=True)]


def _sliding(
    extents: Sequence[int], sizes: Sequence[int], strides: Steps, dilations: Steps, padding: Padding
) -> dict[str, Any]:
    """The attributes that say how a window moves."""
    steps = {"strides": _steps(strides), "dilations": _steps(dilations)}
    if not isinstance(padding, str):
        return {**steps, "padding": tuple(n for before, after in padding for n in (before, after))}
    if padding.upper() in ("SAME", "VALID"):
        return {**steps, "same": padding.upper() == "SAME"}
    if padding.upper() != "SAME_LOWER":
        raise ValueError(errors.placed(f"padding {padding!r} is not SAME, SAME_LOWER or VALID"))
    axes = zip(extents, _spans(sizes, dilations), strides or [1] * len(sizes), strict=True)
    totals = [max((n - 1) // stride * stride + span - n, 0) for n, span, stride in axes]
    return _sliding(extents, sizes, strides, dilations, [(n - n // 2, n // 2) for n in totals])


def _permuted(x: ArrayLike, axes: Sequence[int]) -> ArrayLike:
    return x if list(axes) == [*range(len(axes))] else ops.transpose(x, axes=tuple(axes))


def conv_general_dilated(
    lhs: ArrayLike,
    rhs: ArrayLike,
    window_strides: Steps,
    padding: Padding,
    lhs_dilation: Steps = None,
    rhs_dilation: Steps = None,
    dimension_numbers: Layouts = None,
    feature_group_count: int = 1,
    batch_group_count: int = 1,
    precision: Any = None,
    preferred_element_type: DTypeLike | None = None,
) -> Array:
    """Correlates. Channels last, as ("NHWC", "HWIO", "NHWC"), is the faster layout."""
    if batch_group_count != 1 or feature_group_count < 1:
        raise ValueError(errors.placed("needs one batch group, and at least one feature group"))
    x, w = as_array(lhs), as_array(rhs)
    image, weights, result = conv_dimension_numbers(x.shape, w.shape, dimension_numbers)
    extents, sizes = [x.shape[i] for i in image[2:]], [w.shape[i] for i in weights[2:]]
    last = image[1] == x.ndim - 1
    if last:
        image, result = ((spec[0], *spec[2:], spec[1]) for spec in (image, result))
        weights = (*weights[2:], weights[1], weights[0])
    y = contract(
        ops.conv,
        (_permuted(x, image), _permuted(w, weights)),
        preferred_element_type,
        **_sliding(_spans(extents, lhs_dilation), sizes, window_strides, rhs_dilation, padding),
        input_dilations=_steps(lhs_dilation),
        groups=feature_group_count,
        channels_last=last,
    )
    return as_array(_permuted(y, [result.index(axis) for axis in range(y.ndim)]))


conv = conv_with_general_padding = conv_general_dilated


def _transposed_padding(span: int, stride: int, padding: str) -> tuple[int, int]:
    """The padding that gives back the shape that such a convolution took."""
    if padding.upper() == "VALID":
        return span - 1, max(span, stride) - 1
    if padding.upper() != "SAME":
        raise ValueError(errors.placed(f"padding {padding!r} is not SAME or VALID"))
    total = span + stride - 2
    before = min(span - 1, total - total // 2)
    return before, total - before


def conv_transpose(
    lhs: ArrayLike,
    rhs: ArrayLike,
    strides: Sequence[int],
    padding: Padding,
    rhs_dilation: Steps = None,
    dimension_numbers: Layouts = None,
    transpose_kernel: bool = False,
    precision: Any = None,
    preferred_element_type: DTypeLike | None = None,
) -> Array:
    """A convolution of the input with zeros between its elements. Channels are last by default."""
    x, w = as_array(lhs), as_array(rhs)
    space = "HWD"[: x.ndim - 2]
    layouts = conv_dimension_numbers(
        x.shape, w.shape, dimension_numbers or (f"N{space}C", f"{space}IO", f"N{space}C")
    )
    outputs, inputs, *axes = layouts.rhs_spec
    if isinstance(padding, str):
        spans = _spans([w.shape[axis] for axis in axes], rhs_dilation)
        padding = [_transposed_padding(*pair, padding) for pair in zip(spans, strides, strict=True)]
    if transpose_kernel:
        w = ops.flip(w, axes=tuple(axes))
        layouts = layouts._replace(rhs_spec=(inputs, outputs, *axes))
    return conv_general_dilated(
        x, w, None, padding, strides, rhs_dilation, layouts, 1, 1, precision, preferred_element_type
    )


def pool(
    op: Callable[..., Array],
    x: Array,
    sizes: Sequence[int],
    strides: Steps,
    padding: Padding,
    dilations: Steps = None,
    **attributes: Any,
) -> Array:
    sliding = _sliding(x.shape, sizes, strides, dilations, padding)
    return op(x, sizes=tuple(sizes), **sliding, **attributes)


_POOLS = {ops.add: ops.sum_pool, ops.maximum: ops.max_pool, ops.minimum: ops.min_pool}


def reduce_window(
    operand: ArrayLike,
    init_value: ArrayLike,
    computation: Any,
    window_dimensions: Sequence[int],
    window_strides: Steps = None,
    padding: Padding = "VALID",
    base_dilation: Steps = None,
    window_dilation: Steps = None,
) -> Array:
    """Joins each window, and `init_value` once, by lax.add, lax.max or lax.min."""
    if computation not in _POOLS or any(step != 1 for step in base_dilation or ()):
        message = "reduce_window takes lax.add, lax.max or lax.min, and no base dilation"
        raise NotImplementedError(errors.placed(message))
    x = as_array(operand)
    y = pool(_POOLS[computation], x, window_dimensions, window_strides, padding, window_dilation)
    joined: Array = computation(y, astype(init_value, x.dtype))
    return joined
