"""NumPy's ways to spell axes and shapes."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from cotan import errors
from cotan._array import Array
from cotan._trace import as_extent

Axes: TypeAlias = int | Sequence[int] | None
Shape: TypeAlias = int | Sequence[int]


def items_of(x: Any) -> tuple[Any, ...]:
    """A sequence as a tuple, or a single item as a tuple of one."""
    several = x.ndim if isinstance(x, Array | numpy.ndarray) else isinstance(x, Iterable)
    return tuple(x) if several else (x,)


def results_of(results: Any) -> list[Array]:
    """What an op gave, if it may give one result or several."""
    return [*results] if isinstance(results, tuple) else [results]


def shape_of(shape: Shape) -> tuple[Any, ...]:
    return tuple(map(as_extent, items_of(shape)))


def axis_of(axis: int, rank: int) -> int:
    """An axis that is not negative."""
    axis = operator.index(axis)
    return axis % rank if -rank <= axis < rank else normalize_axis_index(axis, rank, _place())


def axes_of(axes: Axes, rank: int) -> tuple[int, ...]:
    """Distinct axes that are not negative; None is all of them."""
    if axes is None:
        return tuple(range(rank))
    return normalize_axis_tuple([axis_of(axis, rank) for axis in items_of(axes)], rank)


def _place() -> str:
    return errors.placed("").removesuffix(": ")
