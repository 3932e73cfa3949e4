"""NumPy's indexing. The library reads a key as text, with an operand for each `?`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

from cotan import _core, errors
from cotan._array import Array, ArrayLike, ConcreteArray
from cotan._primitive import ops
from cotan._trace import Extent, Tracer, as_array, is_symbolic
from cotan.numpy._arguments import axis_of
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
    if item.dtype.kind not in "iu":
        raise _fail(f"an index must hold integers or bools, not {item.dtype}")
    operands.append(item)
    return "?"


def _as_item(item: Any) -> Any:
    if item is None or item is Ellipsis or isinstance(item, slice):
        return item
    if isinstance(item, int | numpy.integer) and not isinstance(item, bool):
        return item
    if isinstance(item, list | tuple | range) and not _core.flatten(list(item))[0]:
        return asarray(item, int)
    return asarray(item)


def _is_mask(item: Any) -> bool:
    return isinstance(item, Array) and item.dtype.kind == "b"


def _axis_count(items: list[Any]) -> int:
    return sum(i.ndim if _is_mask(i) else i is not None and i is not Ellipsis for i in items)


def _positions(mask: Array, extents: tuple[Any, ...]) -> list[Array]:
    if is_symbolic(mask):
        raise errors.ConcretizationTypeError(
            errors.placed(
                "under jit a traced mask cannot index, as the result's shape would depend on it. "
                "Use cotan.numpy.where, or a reduction's `where`"
            )
        )
    if not mask.ndim:
        raise _fail("a mask needs at least one axis")
    if any(map(is_symbolic, extents)) or mask.shape != extents:
        raise _fail(f"a mask of shape {mask.shape} does not match axes of extents {extents}")
    return [asarray(positions) for positions in numpy.nonzero(mask._to_numpy())]


def _without_masks(x: Array, items: list[Any]) -> list[Any]:
    """A mask stands for the positions where it holds: an array for each of its axes."""
    plain: list[Any] = []
    axis = 0
    for item in items:
        width = x.ndim - _axis_count(items) if item is Ellipsis else _axis_count([item])
        plain += _positions(item, x.shape[axis : axis + width]) if _is_mask(item) else [item]
        axis += width
    return plain


def _items(index: Any) -> list[Any]:
    return [_as_item(item) for item in (index if isinstance(index, tuple) else (index,))]


def _key(x: Array, index: Any) -> tuple[str, list[Any]]:
    items, operands = _items(index), list[Any]()
    if any(map(_is_mask, items)):
        items = _without_masks(x, items)
    return ", ".join(_spell(item, operands) for item in items), operands


def _mode(mode: str | None) -> str | None:
    # Clipping is the cheapest way to keep a broken promise inside the array.
    return "clip" if mode == "promise_in_bounds" else mode


def read(x: Array, index: Any, mode: str | None = None, fill: ArrayLike | None = None) -> Array:
    """x[index]."""
    key, operands = _key(x, index)
    try:
        if fill is not None and mode in (None, "fill", "drop"):
            return ops.index_or(x, asarray(fill, x.dtype), *operands, key=key)
        return ops.index(x, *operands, key=key, mode=_mode(mode))
    except errors.ProgramError as error:
        raise IndexError(*error.args) from None


def _updater(combine: str) -> Callable[..., Array]:
    def update(
        self: Selection,
        values: Any,
        *,
        mode: str | None = None,
        indices_are_sorted: bool = False,
        unique_indices: bool = False,
    ) -> Array:
        key, operands = _key(self.array, self.index)
        # Python's floats in a list must not pass through the default dtype.
        listed = isinstance(values, list | tuple) and self.array.dtype == "float64"
        updates = asarray(values, "float64" if listed else None)
        try:
            return ops.update(
                self.array, updates, *operands, key=key, mode=_mode(mode), combine=combine
            )
        except errors.ProgramError as error:
            raise errors.UpdateError(*error.args) from None

    return update


@dataclass(frozen=True)
class Selection:
    """x.at[index]. Each update gives a new array, and every one of a repeated index counts.

    An index out of range is an error, unless `mode` is "clip", or else "drop" or "fill".
    """

    array: Array
    index: Any

    def get(
        self,
        *,
        mode: str | None = None,
        fill_value: ArrayLike | None = None,
        indices_are_sorted: bool = False,
        unique_indices: bool = False,
    ) -> Array:
        return read(self.array, self.index, mode, fill_value)

    set = _updater("set")
    add = _updater("add")
    multiply = mul = _updater("mul")
    min = _updater("min")
    max = _updater("max")

    def subtract(self, values: Any, **options: Any) -> Array:
        return self.add(-asarray(values), **options)

    def divide(self, values: Any, **options: Any) -> Array:
        return self.array / self._products(values, options)

    def power(self, values: Any, **options: Any) -> Array:
        return self.array ** self._products(values, options)

    def _products(self, values: Any, options: dict[str, Any]) -> Array:
        return Selection(ops.ones_like(self.array), self.index).multiply(values, **options)


@dataclass(frozen=True)
class Selector:
    """x.at."""

    array: Array

    def __getitem__(self, index: Any) -> Selection:
        return Selection(self.array, index)


def _write_in_place(x: ConcreteArray, items: list[Any], values: Any) -> None:
    """Costs only what it writes, once no other array, call or library shares x's memory."""
    index = tuple(item._to_numpy() if isinstance(item, Array) else item for item in items)
    elements = asarray(values, x.dtype)._to_numpy()
    if x._exclusive_bytes() is None:
        x._rebind(_core.copy_array(x, x.weak_type))
    numpy.ndarray(x.shape, x.dtype, x._exclusive_bytes())[index] = elements


def write(x: Array, index: Any, values: Any) -> None:
    """x[index] = values. Whatever has captured, saved or borrowed x keeps the old elements."""
    trace = _core.current_trace()
    if trace is None or trace.concrete:
        items = _items(index)
        traced = any(type(a) is Tracer and a.owner.open for a in _core.flatten([items, values])[0])
        if isinstance(x, ConcreteArray) and not traced:
            return _write_in_place(x, items, values)
        if isinstance(x, Tracer) and x.owner is trace:
            return x._rebind(Selection(x, index).set(values))
    raise TypeError(
        errors.placed(
            "x[i] = v cannot be traced for jit or a loop, or put a traced value into an array from "
            "outside the trace. Write x = x.at[i].set(v)"
        )
    )


def take(
    a: ArrayLike,
    indices: Any,
    axis: int | None = None,
    mode: str | None = None,
    unique_indices: bool = False,
    indices_are_sorted: bool = False,
    fill_value: ArrayLike | None = None,
) -> Array:
    """Takes the modes of x.at[], and NumPy's "raise" and "wrap"."""
    x, at = ravel(a) if axis is None else as_array(a), asarray(_as_item(indices))
    axis = axis_of(axis or 0, x.ndim)
    if fill_value is not None and mode in (None, "fill"):
        return read(x, (*[slice(None)] * axis, at), fill=fill_value)
    if mode == "wrap":
        at = at.astype(int) % x.shape[axis]
    if mode == "promise_in_bounds":
        return read(x, (*[slice(None)] * axis, at), mode)
    return ops.take(x, at, axis=axis, mode=None if mode in ("raise", "wrap") else mode)


def take_along_axis(
    arr: ArrayLike,
    indices: ArrayLike,
    axis: int | None = -1,
    mode: str | None = None,
    fill_value: ArrayLike | None = None,
) -> Array:
    x, axis = ravel(arr) if axis is None else as_array(arr), axis or 0
    if fill_value is None or mode not in (None, "fill"):
        return ops.take_along_axis(x, indices, axis=axis, mode=_mode(mode))
    inside = ops.take_along_axis(ops.fill(0, shape=x.shape), indices, axis=axis, mode="fill") == 0
    taken = ops.take_along_axis(x, indices, axis=axis, mode="fill")
    return ops.where(inside, taken, asarray(fill_value, x.dtype))
