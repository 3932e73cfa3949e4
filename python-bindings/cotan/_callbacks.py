"""Python functions that a kernel calls as it runs."""

import itertools
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

from cotan import _core, _dtypes
from cotan._array import Array
from cotan._calls import staged
from cotan._primitive import ops
from cotan._trace import current, name_of
from cotan.numpy._arguments import results_of
from cotan.tree_util import PyTreeDef, register_static, tree_map


@register_static
@dataclass(frozen=True)
class _Text:
    """A string among the arguments, which stays in Python."""

    text: str


@dataclass(frozen=True)
class Call:
    """A function, and the trees that it takes and gives. With no `results`, it gives nothing."""

    function: Callable[..., Any]
    arguments: _core.Structure
    results: _core.Structure | None

    def __call__(self, inputs: list[Array], types: list[tuple[int, tuple[int, ...]]]) -> list[Any]:
        args, kwargs = tree_map(
            lambda x: x.text if isinstance(x, _Text) else numpy.asarray(x),
            _core.unflatten(self.arguments, inputs),
            is_leaf=lambda x: isinstance(x, _Text),
        )
        given = self.function(*args, **kwargs)
        if self.results is None:
            return []
        leaves, structure = _core.flatten(given)
        if structure != self.results:
            raise TypeError(
                f"{name_of(self.function)}() must return {PyTreeDef(self.results)}, "
                f"and returned {PyTreeDef(structure)}"
            )
        return [self._conform(x, *type) for x, type in zip(leaves, types, strict=True)]

    def _conform(self, result: Any, number: int, shape: tuple[int, ...]) -> Any:
        x, dtype = numpy.asarray(result), _dtypes.of_number(number)
        converts = numpy.can_cast(x.dtype, dtype, "same_kind")
        if x.shape != shape or not converts:
            raise TypeError(
                f"{name_of(self.function)}() must return {dtype}{list(shape)}, "
                f"and returned {x.dtype}{list(x.shape)}"
            )
        return x.astype(dtype, copy=False)


class _Named:
    """A call, under a name that no other has had."""

    _numbers = itertools.count(1)

    def __init__(self, call: Call) -> None:
        self.call, self.name = call, f"{name_of(call.function)[:40]}.{next(self._numbers)}"

    def __call__(self, *arguments: Any) -> list[Any]:
        return self.call(*arguments)


# Equal calls have one name while any kernel holds it, so a function that is traced again finds its
# kernel.
_named: weakref.WeakValueDictionary[Call, _Named] = weakref.WeakValueDictionary()


def register(call: Call) -> str:
    """Gives the current trace's module a function to call, and says by what name."""
    try:
        named = _named.setdefault(call, _Named(call))
    except TypeError:  # the function has no hash
        named = _Named(call)
    current().module.callbacks[named.name] = named
    return named.name


def flatten_arguments(args: Any, kwargs: Any) -> tuple[list[Any], _core.Structure]:
    return _core.flatten(tree_map(lambda x: _Text(x) if isinstance(x, str) else x, (args, kwargs)))


def pure_callback(
    callback: Callable[..., Any],
    result_shape_dtypes: Any,
    *args: Any,
    vmap_method: str | None = None,
    **kwargs: Any,
) -> Any:
    """Calls a Python function on NumPy arrays, from inside a kernel.

    `result_shape_dtypes` is a tree like the result, of anything with a shape and a dtype. The
    function must be pure: a call may be dropped, shared or repeated. Its derivative comes from
    custom_jvp or custom_vjp. Under vmap it runs once for each lane, whatever `vmap_method` says.
    """
    del vmap_method
    leaves, arguments = flatten_arguments(args, kwargs)
    wanted, results = _core.flatten(result_shape_dtypes)
    if not wanted:
        return result_shape_dtypes

    def build(*operands: Array) -> list[Array]:
        first, *others = wanted
        likes = [ops.zeros(shape=x.shape, dtype=x.dtype) for x in others]
        name = register(Call(callback, arguments, results))
        return results_of(
            ops.host_call(
                *operands, *likes, name=name, shape=first.shape, dtype=first.dtype, more=len(likes)
            )
        )

    return _core.unflatten(results, staged(build, leaves, "pure_callback"))
