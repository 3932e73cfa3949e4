"""NumPy's indexing. The library reads a key as text, with an operand for each `?`."""

import operator
from typing import Any

import numpy

from cotan import _core, errors
from cotan._array import Array, ArrayLike
from cotan._primitive import ops
from cotan._trace import Extent, is_symbolic
from cotan.numpy.creation import asarray
from cotan.numpy.shapes import ravel

__all__ = ["take", "take_along_axis"]

# Python clamps a slice's bounds, and no extent comes near this.
_FARTHEST = 2**62


def _fail(message: str) -> IndexError:
    return IndexError(errors.placed(message))


def _spell_integer(n: Any, operands: list[Any]) -> str:
    """Under jit an integer is part of the key. Outside, one kernel serves every value."""
    if n is None:
        return ""
    if not is_symbolic(n):
        n = Extent(max(-_FARTHEST, min(operator.index(n), _FARTHEST)))
        if (trace := _core.current_trace()) and not trace.concrete:
            return str(int(n))
    operands.append(n)
    return "?"


def _spell(item: Any, operands: list[Any]) -> str:
    if item is None or item is Ellipsis:
        return "None" if item is None else "..."
    if isinstance(item, slice):
        bounds = ":".join(_spell_integer(n, operands) for n in (item.start, item.stop))
        return bounds if item.step is None else f"{bounds}:{operator.index(item.step)}"
    if isinstance(item, int | numpy.integer) and not isinstance(item, bool):
        return _spell_integer(item, operands)
    array = asarray(item)
    if array.dtype.kind not in "iu":
        raise _fail(f"an index must hold integers, not {array.dtype}")
    operands.append(array)
    return "?"


def read(x: Array, index: Any) -> Array:
    """x[index]."""
    operands: list[Any] = []
    key = ", ".join(_spell(i, operands) for i in (index if isinstance(index, tuple) else (index,)))
    try:
        return ops.index(x, *operands, key=key)
    except errors.ProgramError as error:
        raise IndexError(*error.args) from None


def take(a: ArrayLike, indices: Any, axis: int | None = None, mode: str | None = None) -> Array:
    return ops.take(ravel(a) if axis is None else a, asarray(indices), axis=axis or 0, mode=mode)


def take_along_axis(
    arr: ArrayLike, indices: ArrayLike, axis: int | None = -1, mode: str | None = None
) -> Array:
    x = ravel(arr) if axis is None else arr
    return ops.take_along_axis(x, indices, axis=axis or 0, mode=mode)
