"""Arrays whose axes have names, and names for values.

x = named.array(pixels, "batch, channel[red, green, blue]")
green = named.mean(x, axis="batch").sel(channel="green")

Every function of cotan.numpy and cotan.nn is here too, and takes a name where it takes an axis.
The library works out the names of a result, and refuses operands whose names disagree.
"""

from __future__ import annotations

import functools
import inspect
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cotan import _core, nn
from cotan import numpy as np
from cotan._array import Array, ArrayLike
from cotan._calls import staged
from cotan._primitive import Primitive, ops
from cotan._trace import Tracer, as_array, current, trace_function
from cotan.tree_util import register_pytree_node, tree_flatten, tree_map

__all__ = ["NamedArray", "array", "lift", "tensordot", "value"]

_AXIS_PARAMETER = re.compile(r"ax[ie]s\d?|source|destination")


def _binary(operation: Callable[[Any, Any], Any]) -> tuple[Callable[[Any, Any], Any], ...]:
    return (lambda x, y: lift(operation)(x, y)), (lambda x, y: lift(operation)(y, x))


@dataclass(frozen=True, eq=False)
class NamedArray:
    """An array and the names of its axes. As a tree, it passes through jit and grad."""

    array: Array
    axes: str

    __array_ufunc__ = None  # so that NumPy's operators defer to these
    __add__, __radd__ = _binary(operator.add)
    __sub__, __rsub__ = _binary(operator.sub)
    __mul__, __rmul__ = _binary(operator.mul)
    __truediv__, __rtruediv__ = _binary(operator.truediv)
    __floordiv__, __rfloordiv__ = _binary(operator.floordiv)
    __mod__, __rmod__ = _binary(operator.mod)
    __pow__, __rpow__ = _binary(operator.pow)
    __matmul__, __rmatmul__ = _binary(operator.matmul)
    __and__, __rand__ = _binary(operator.and_)
    __or__, __ror__ = _binary(operator.or_)
    __xor__, __rxor__ = _binary(operator.xor)
    __lshift__, __rlshift__ = _binary(operator.lshift)
    __rshift__, __rrshift__ = _binary(operator.rshift)
    __lt__, __gt__ = _binary(operator.lt)
    __le__, __ge__ = _binary(operator.le)
    __eq__ = _binary(operator.eq)[0]
    __ne__ = _binary(operator.ne)[0]

    def __neg__(self) -> Any:
        return lift(operator.neg)(self)

    def __pos__(self) -> Any:
        return lift(operator.pos)(self)

    def __abs__(self) -> Any:
        return lift(operator.abs)(self)

    def __invert__(self) -> Any:
        return lift(operator.invert)(self)

    def __getitem__(self, index: Any) -> Any:
        return lift(operator.getitem)(self, index)

    def __len__(self) -> int:
        return len(self.array)

    def __bool__(self) -> bool:
        return bool(self.array)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.array.__array__(dtype, copy)

    @property
    def T(self) -> Any:
        return self.transpose()

    def transpose(self, *axes: Any) -> Any:
        return lift(lambda x: x.transpose(*_positions(x, axes)))(self)

    def reshape(self, *shape: Any) -> Any:
        return lift(lambda x: x.reshape(*shape))(self)

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "dtype", "ndim", "size"):
            return getattr(self.array, name)
        if name.startswith("_") or not hasattr(Array, name) or name not in vars(np):
            raise AttributeError(f"a NamedArray has no attribute {name!r}; see its `array`")
        return functools.partial(__getattr__(name), self)

    def sel(self, /, **places: str | int) -> Any:
        """The slice at a label or a position of each of these axes, without those axes."""

        def select(x: Any) -> Any:
            for axis, place in places.items():
                current().locate()
                if isinstance(place, str):
                    x = Tracer(x.owner, x.value.select(axis, place))
                else:
                    x = ops.index_axis(x, axis=_positions(x, axis), index=place)
            return x

        return lift(select)(self)


register_pytree_node(
    NamedArray, lambda x: ((x.array,), x.axes), lambda axes, arrays: NamedArray(arrays[0], axes)
)


def _is_named(x: object) -> bool:
    return isinstance(x, NamedArray)


def _positions(x: Any, axes: Any) -> Any:
    """`axes`, with the position in the traced `x` for each name."""
    current().locate()
    return tree_map(lambda axis: x.value.axis_named(axis) if isinstance(axis, str) else axis, axes)


def _wrap(x: Any) -> Any:
    axes = x.value.axis_names if isinstance(x, Tracer) else ""
    return NamedArray(ops.name_axes(x, names=""), axes) if axes else x


def lift(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of arrays as one of NamedArrays. A result with no named axis is a plain array."""

    @functools.wraps(function, updated=())
    def lifted(*args: Any, **kwargs: Any) -> Any:
        leaves, structure = tree_flatten((args, kwargs), is_leaf=_is_named)

        def run(*arrays: Tracer) -> Any:
            given = iter(arrays)
            a, k = structure.unflatten(
                ops.name_axes(next(given), names=x.axes) if _is_named(x) else x for x in leaves
            )
            return tree_map(_wrap, function(*a, **k))

        return staged(run, [x.array for x in leaves if _is_named(x)], "named")

    return lifted


def array(x: ArrayLike | NamedArray, axes: str | Sequence[str]) -> Any:
    """`x` with these names for its axes: "batch, side[left, right]". `_` leaves one unnamed."""
    names = axes if isinstance(axes, str) else ", ".join(axes)
    elements = x.array if isinstance(x, NamedArray) else as_array(x)
    # Tracing alone checks the names, and spells them as the library does.
    _, named = trace_function(
        lambda t: _wrap(ops.name_axes(t, names=names)), [elements._type], "named"
    )
    return _core.unflatten(named, [elements])


def value(x: Any, name: str) -> Any:
    """`x`, under a name that errors and graphs show, in a function that is being traced."""
    if isinstance(x, NamedArray):
        return NamedArray(value(x.array, name), x.axes)
    return ops.named(x, name=name) if _core.current_trace() else x


def tensordot(a: Any, b: Any, axes: Any) -> Any:
    """Contracts one name that both have, or a pair of names or of lists of them.

    The result has a's other axes, then b's, which must not share a name.
    """
    if isinstance(axes, int):
        return lift(np.tensordot)(a, b, axes)
    lhs, rhs = (axes, axes) if isinstance(axes, str) else axes
    return lift(lambda x, y: np.tensordot(x, y, (_positions(x, lhs), _positions(y, rhs))))(a, b)


@functools.cache
def __getattr__(name: str) -> Callable[..., Any]:
    module = np.linalg if name in np.linalg.__all__ else np
    function = getattr(module, name, None) or getattr(nn, name, None)
    if name.startswith("_") or not callable(function) or isinstance(function, type):
        raise AttributeError(f"module 'cotan.named' has no attribute {name!r}")
    if isinstance(function, Primitive):  # which takes no axis, and has no signature
        return lift(function)

    @functools.wraps(function, updated=())
    def by_names(*args: Any, **kwargs: Any) -> Any:
        tracers = [x for x in _core.flatten((args, kwargs))[0] if isinstance(x, Tracer)]
        first = next((x for x in tracers if x.value.axis_names), None)
        bound = inspect.signature(function).bind(*args, **kwargs)
        for parameter in filter(
            _AXIS_PARAMETER.fullmatch, bound.arguments if first is not None else ()
        ):
            bound.arguments[parameter] = _positions(first, bound.arguments[parameter])
        result = function(*bound.args, **bound.kwargs)
        if name.endswith("_like") and first is not None and bound.arguments.get("shape") is None:
            return ops.name_axes(result, names=first.value.axis_names)
        return result

    return lift(by_names)
