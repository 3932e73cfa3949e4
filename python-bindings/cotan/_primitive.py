"""An op of the library's table as a Python function, in a trace or outside one."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy

from cotan import _core, _dtypes, config, errors
from cotan._array import Array, ConcreteArray
from cotan._calls import compile_function
from cotan._trace import Extent, Trace, Tracer, as_array, as_extent, current, trace_function, within

_EXTENT_KINDS = (_core.TAKES_EXTENT, _core.TAKES_EXTENTS, _core.TAKES_SHAPE)
# No tensor has a larger extent, even if it has no elements.
_LARGEST_CARRIED = 2**56


class Primitive(_core.Dispatcher):
    """Takes its operands by position, and its attributes by name."""

    if TYPE_CHECKING:

        def __call__(self, *operands: Any, **attributes: Any) -> Array: ...

    def __init__(self, index: int, name: str, summary: str, kinds: dict[str, int]) -> None:
        super().__init__()
        self.index, self.kinds = index, kinds
        self.__name__, self.__doc__ = name, summary
        self._kernels: dict[object, tuple[_core.Kernel, _core.Structure, bytes]] = {}

    def __repr__(self) -> str:
        return f"<op ct.{self.__name__}({', '.join(['...', *self.kinds])})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self.__name__,)

    def _check_names(self, attributes: dict[str, Any]) -> None:
        if unknown := attributes.keys() - self.kinds.keys():
            raise TypeError(errors.placed(f"ct.{self.__name__} has no attribute {min(unknown)!r}"))

    # In a trace

    def _stage(self, operands: tuple[Any, ...], attributes: dict[str, Any]) -> Any:
        trace = current()
        if trace.concrete and not any(type(x) is Tracer and x.owner.open for x in operands):
            with within(None):
                return self(*operands, **attributes)
        if attributes:
            self._check_names(attributes)
        parameters = [
            _parameter(trace, kind, attributes.get(name)) for name, kind in self.kinds.items()
        ]

        def run(*operands: Any) -> list[Any]:
            results = self(*operands, **attributes)
            return [*results] if isinstance(results, tuple) else [results]

        results = trace.emit(
            lambda values: trace.builder.op(self.index, values, parameters),
            operands,
            run,
            differentiable=self.__name__ != "stop_gradient",
        )
        return results[0] if len(results) == 1 else tuple(results)

    # Outside one. A kernel's extents are dynamic, but for those of 1, which broadcast. The extents
    # among its operands and attributes are dynamic too: see _Carried.

    def _specialize(
        self, structure: _core.Structure, arrays: list[ConcreteArray]
    ) -> _core.Executable:
        given, attributes = _core.unflatten(structure, arrays)
        operands: list[Any] = [x if type(x) is Extent else _core.as_array(x) for x in given]
        self._check_names(attributes)
        carriers: list[ConcreteArray] = []
        general = (
            tuple(_carry(x, carriers) if type(x) is Extent else None for x in operands),
            tuple((n, _generalize(self.kinds[n], v, carriers)) for n, v in attributes.items()),
        )
        types = [_general_type(x._type) for x in arrays]
        types += [(x._type[0], (None, 0), False) for x in carriers]
        key = tuple(types), general, config.state()
        # With the true types the op gives the errors that it gives under jit, which the general
        # kernel cannot: it sees no extents when it is built, and no integer that is too wide.
        if key not in self._kernels or any(map(_is_literal, operands)):
            with Trace(self.__name__, lasting=True) as trace:
                self(*[x if _is_literal(x) else trace.argument(x) for x in operands], **attributes)
        if key not in self._kernels:
            self._kernels[key] = self._compile(types, len(arrays), *general)
        kernel, results, weak = self._kernels[key]
        return _core.Executable(kernel, carriers, results, weak, b"")

    def _compile(
        self,
        types: list[_core.Type],
        array_count: int,
        operands: Iterable[_Carried | int | None],
        attributes: Iterable[tuple[str, Any]],
    ) -> tuple[_core.Kernel, _core.Structure, bytes]:
        def apply(*arguments: Tracer) -> Array:
            current().locates = False  # the kernel serves every line of the user's program
            arrays, carriers = iter(arguments[:array_count]), arguments[array_count:]

            def restore(item: Any) -> Any:
                if isinstance(item, _Carried):
                    size = carriers[item.position].shape[0]
                    return -size if item.negative else size
                return [*map(restore, item)] if isinstance(item, tuple) else item

            return self(
                *[restore(x) if x else next(arrays) for x in operands],
                **{name: restore(value) for name, value in attributes},
            )

        closure, structure = trace_function(apply, types, self.__name__, lasting=True)
        return compile_function(closure.function), structure, closure.weak


def _parameter(trace: Trace, kind: int, value: Any) -> Any:
    """An attribute as the builder takes it."""
    if value is None:
        return None
    if kind == _core.TAKES_DTYPE:
        return _dtypes.number_of(value)
    if kind not in _EXTENT_KINDS:
        return value
    extents = map(as_extent, [value] if kind == _core.TAKES_EXTENT else value)
    inferred = -1 if kind == _core.TAKES_SHAPE else None
    return [None if type(n) is int and n == inferred else _extent(trace, n) for n in extents]


def _extent(trace: Trace, n: Any) -> _core.Value:
    value = trace.lift(n).value
    if type(n) is Tracer and not value.is_extent:
        raise errors.ConcretizationTypeError(
            errors.placed(
                f"a shape cannot depend on {n!r}, whose value is not known while it is traced. "
                "Take it from an array's shape, or name its argument in static_argnums"
            )
        )
    return value


def _is_literal(x: Any) -> bool:
    return type(x) is Extent or (x.weak_type and not x.ndim and x.dtype.kind == "i")


def _general_type(type: _core.Type) -> _core.Type:
    return type[0], tuple(1 if n == 1 else None for n in type[1]), type[2]


@dataclass(frozen=True)
class _Carried:
    """An extent that reaches a kernel as the shape of a further argument, which has no elements."""

    position: int
    negative: bool


def _carry(extent: int, carriers: list[ConcreteArray]) -> _Carried | int:
    if abs(extent) > _LARGEST_CARRIED:
        return int(extent)
    carriers.append(_core.as_array(numpy.empty((abs(extent), 0), bool)))
    return _Carried(len(carriers) - 1, extent < 0)


def _generalize(kind: int, value: Any, carriers: list[ConcreteArray]) -> Any:
    """An attribute as part of a kernel's key."""
    if value is None or kind == _core.TAKES_TEXT:
        return value
    if kind == _core.TAKES_DTYPE:
        return _dtypes.canonical(value)
    if kind == _core.TAKES_INTEGER:
        return operator.index(value)
    if kind == _core.TAKES_EXTENT:
        return _carry(operator.index(value), carriers)
    items = tuple(map(operator.index, value))
    if kind == _core.TAKES_INTEGERS:
        return items
    kept = (1, -1) if kind == _core.TAKES_SHAPE else ()
    return tuple(n if n in kept else _carry(n, carriers) for n in items)


class Ops:
    """The ops of the `ct` dialect, bound from the library's table: `ops.roll(x, shift=1, axis=0)`.

    An op with several results gives a tuple. One with a body or a callee has a function of its own.
    """

    def __init__(self) -> None:
        self._bind()

    def _bind(self) -> None:
        """Adds the ops that it lacks, as after a plug-in is loaded."""
        for index, (name, summary, attributes) in enumerate(_core.op_table()):
            kinds = {attribute: kind for attribute, kind, _ in attributes}
            own = f"_{name}" if name in vars(Ops) else name
            if _core.TAKES_OTHER not in kinds.values() and own not in vars(self):
                setattr(self, own, Primitive(index, name, summary, kinds))

    def segment_sum(
        self,
        data: Any,
        segment_ids: Any,
        num_segments: int | None = None,
        indices_are_sorted: bool = False,
        unique_indices: bool = False,
    ) -> Array:
        """The op, as jax.ops spells it. Under jit it needs `num_segments`."""
        return self._segment_sum(data, segment_ids, count=_segments(segment_ids, num_segments))

    def segment_max(
        self, data: Any, segment_ids: Any, num_segments: int | None = None, **hints: bool
    ) -> Array:
        """A segment with no rows has the dtype's lowest value."""
        return _by_segment("max", -math.inf, data, segment_ids, num_segments)

    def segment_min(
        self, data: Any, segment_ids: Any, num_segments: int | None = None, **hints: bool
    ) -> Array:
        return _by_segment("min", math.inf, data, segment_ids, num_segments)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Primitive: ...


ops = Ops()


def _segments(ids: Any, count: int | None) -> int:
    return (
        int(as_array(ids)._to_numpy().astype(int).max(initial=-1)) + 1 if count is None else count
    )


def _by_segment(combine: str, start: float, data: Any, ids: Any, count: int | None) -> Array:
    rows, count = as_array(data), _segments(ids, count)
    first = ops.cast(start > 0 if rows.dtype == bool else start, dtype=rows.dtype)
    totals = ops.fill(first, shape=(count, *rows.shape[as_array(ids).ndim :]))
    places = ops.where(ops.less(ids, 0), count, ops.cast(ids, dtype=int))
    return ops.update(totals, rows, places, key="?", mode="drop", combine=combine)


def _find(name: str) -> Primitive:
    primitive: Primitive = getattr(ops, name)
    return primitive
