"""jit: a function traced and compiled once for each type of its arguments."""

from __future__ import annotations

import functools
import inspect
import operator
import sys
import types
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeAlias, TypeVar, overload

from cotan import _core, _dtypes, config, errors
from cotan._array import ConcreteArray
from cotan._calls import compile_function, forget_kernels, library_lock, staged
from cotan._trace import Closure, as_array, name_of, trace_function, within
from cotan.stages import Lowered, ShapeDtypeStruct

P = ParamSpec("P")
R = TypeVar("R")
# An argument's position or name.
Key: TypeAlias = int | str
DynamicAxes: TypeAlias = Mapping[Any, int | Sequence[int]]


def _listed(items: Any) -> list[Any]:
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _spellings(function: Callable[..., Any], key: Key, option: str) -> list[Key]:
    """The position and the name of an argument, as far as it has them."""
    key = key if isinstance(key, str) else operator.index(key)
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # some builtins have no signature
        return [key]
    kinds = {p.kind for p in parameters}
    names = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    if isinstance(key, str):
        if key in names:
            return [names.index(key), key]
        if inspect.Parameter.VAR_KEYWORD in kinds or any(p.name == key for p in parameters):
            return [key]
    elif inspect.Parameter.VAR_POSITIONAL in kinds and not 0 <= key < len(names):
        return [key]
    elif -len(names) <= key < len(names):
        return [key % len(names), names[key]]
    raise ValueError(f"{option} has {key!r}, but {name_of(function)}() has no such argument")


def _resolve(function: Callable[..., Any], option: str, *keys: Any) -> frozenset[Key]:
    given = [key for some in keys for key in _listed(some)]
    return frozenset(each for key in given for each in _spellings(function, key, option))


def _dynamic_type(type: _core.Type, axes: Sequence[int], key: Key) -> _core.Type:
    extents = list(type[1])
    for axis in axes:
        if not -len(extents) <= axis < len(extents):
            message = f"dynamic_axes has axis {axis} for argument {key!r}, of shape {type[1]}"
            raise ValueError(errors.placed(message))
        extents[axis] = None
    return type[0], tuple(extents), type[2]


class Jitted(_core.Dispatcher, Generic[P, R]):
    """What jit returns. The extension serves its warm calls."""

    if TYPE_CHECKING:

        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def __init__(self, function: Callable[P, R], options: dict[str, Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._options = function, options
        self._statics = _resolve(
            function, "static_argnums", options["static_argnums"], options["static_argnames"]
        )
        self._donated = _resolve(
            function, "donate_argnums", options["donate_argnums"], options["donate_argnames"]
        )
        self._dynamic = {
            key: _listed(axes)
            for given, axes in (options["dynamic_axes"] or {}).items()
            for key in _spellings(function, given, "dynamic_axes")
        }
        if both := self._statics & (self._donated | self._dynamic.keys()):
            raise ValueError(
                f"argument {min(both, key=str)!r} is static, so it cannot be donated or dynamic"
            )
        self._executables: dict[object, _core.Executable] = {}
        super().__init__(self._statics)
        _everything_jitted.add(self)

    def __repr__(self) -> str:
        return f"<jit of {self._function!r}>"

    def __get__(self, instance: object, owner: object = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        # A decorator has taken the function's name, so pickle must find this by that name.
        name = getattr(self, "__qualname__", "")
        found = functools.reduce(
            lambda scope, part: getattr(scope, part, None),
            name.split("."),
            sys.modules.get(self.__module__),
        )
        return name if found is self else (Jitted, (self._function, self._options))  # type: ignore[comparison-overlap]

    def clear_cache(self) -> None:
        """Forgets every kernel, and the arrays that they hold."""
        self._forget()
        self._executables.clear()

    def lower(self, *args: Any, **kwargs: Any) -> Lowered:
        """Traces the function for arguments like these, which may be ShapeDtypeStructs."""
        leaves, structure = self._flatten(args, kwargs)
        types, donated = self._describe(structure, [_type_of(x) for x in leaves])
        with within(None):
            closure, results = self._trace(structure, types, exported=True)
        limit = self._options["memory_limit"] or 0
        return Lowered(closure, results, donated, (self._flatten, structure), limit)

    def eval_shape(self, *args: Any, **kwargs: Any) -> Any:
        return self.lower(*args, **kwargs).out_info

    def _describe(
        self, structure: _core.Structure, given: list[_core.Type]
    ) -> tuple[tuple[_core.Type, ...], bytes]:
        """The type that the kernel has for each leaf, and whether the leaf is donated."""
        types, donated = list(given), bytearray(len(given))
        args, kwargs = _core.unflatten(structure, list(range(len(given))))
        spellings = [((i, i - len(args)), x) for i, x in enumerate(args)]
        for keys, argument in spellings + [((name,), x) for name, x in kwargs.items()]:
            if not self._statics.isdisjoint(keys):
                _check_hashable(keys[0], argument)
                continue
            axes = [axis for key in keys for axis in self._dynamic.get(key, ())]
            for leaf in _core.flatten(argument)[0]:
                types[leaf] = _dynamic_type(types[leaf], axes, keys[0])
                donated[leaf] = not self._donated.isdisjoint(keys)
        return tuple(types), bytes(donated)

    def _on_leaves(self, structure: _core.Structure) -> Callable[..., Any]:
        def apply(*leaves: Any) -> Any:
            args, kwargs = _core.unflatten(structure, list(leaves))
            return self._function(*args, **kwargs)

        return apply

    def _trace(
        self, structure: _core.Structure, types: Sequence[_core.Type], *, exported: bool = False
    ) -> tuple[Closure, _core.Structure]:
        name = name_of(self._function)
        return trace_function(
            self._on_leaves(structure), types, name, lasting=True, exported=exported
        )

    def _specialize(
        self, structure: _core.Structure, arrays: list[ConcreteArray]
    ) -> _core.Executable | None:
        if config.read("jax_disable_jit"):
            return None
        types, donated = self._describe(structure, [x._type for x in arrays])
        key = structure, types, config.state()
        if key not in self._executables:
            closure, results = self._trace(structure, types)
            limit = self._options["memory_limit"] or 0
            with library_lock:  # another thread may have compiled it meanwhile
                if key not in self._executables:
                    kernel = compile_function(closure.function, limit, [*arrays, *closure.captures])
                    self._executables[key] = _core.Executable(
                        kernel, closure.captures, results, closure.weak, donated
                    )
        return self._executables[key]

    def _stage(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        leaves, structure = self._flatten(args, kwargs)
        if config.read("jax_disable_jit"):
            return self._on_leaves(structure)(*map(as_array, leaves))
        if self._options["memory_limit"]:
            message = (
                f"{name_of(self._function)}() has a memory_limit, but here it is part of another "
                "function's kernel. Put jit and its limit around the outermost transform"
            )
            raise ValueError(errors.placed(message))
        return staged(self._on_leaves(structure), leaves, name_of(self._function))


_everything_jitted: weakref.WeakSet[Jitted[Any, Any]] = weakref.WeakSet()


def clear_caches() -> None:
    """Forgets the kernels of every jitted function and derivative. Those on disk stay."""
    for function in list(_everything_jitted):
        function.clear_cache()
    forget_kernels()


def _type_of(x: object) -> _core.Type:
    if isinstance(x, ShapeDtypeStruct):
        return _dtypes.number_of(x.dtype), tuple(x.shape), x.weak_type
    return as_array(x)._type


def _check_hashable(key: object, argument: object) -> None:
    try:
        hash(argument)
    except TypeError as error:
        message = f"static argument {key!r} must be hashable: {error}"
        raise ValueError(errors.placed(message)) from None


Positions: TypeAlias = int | Iterable[int] | None
Names: TypeAlias = str | Iterable[str] | None


@overload
def jit(fun: Callable[P, R], /, **options: Any) -> Jitted[P, R]: ...
@overload
def jit(**options: Any) -> Callable[[Callable[P, R]], Jitted[P, R]]: ...
def jit(  # type: ignore[misc]
    fun: Callable[..., Any] | None = None,
    /,
    *,
    static_argnums: Positions = None,
    static_argnames: Names = None,
    donate_argnums: Positions = None,
    donate_argnames: Names = None,
    dynamic_axes: DynamicAxes | None = None,
    memory_limit: int | None = None,
    inline: bool = False,
) -> Any:
    """Compiles a function, once for each structure, dtype and shape of its arguments.

    Static arguments stay Python values, and each value has its own kernel. A donated argument's
    arrays are freed by the call. `dynamic_axes` maps an argument's position or name to the axes,
    of each array in it, that may have any extent without compiling again. With `memory_limit`,
    reversed loops keep as many snapshots as let the first call work in that many bytes. Inside
    another jit a function is always inlined, whatever `inline` says.
    """
    if memory_limit is not None and not 1 <= memory_limit <= sys.maxsize:
        raise ValueError(f"memory_limit must be a positive number of bytes, not {memory_limit}")
    options: dict[str, Any] = {
        "static_argnums": _listed(static_argnums),
        "static_argnames": _listed(static_argnames),
        "donate_argnums": _listed(donate_argnums),
        "donate_argnames": _listed(donate_argnames),
        "dynamic_axes": dynamic_axes,
        "memory_limit": memory_limit and int(memory_limit),
    }
    if fun is None:
        return functools.partial(jit, **options)
    if not callable(fun):
        raise TypeError(f"jit takes a function, not {type(fun).__name__}")
    return Jitted(fun, options)


def eval_shape(fun: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The shapes and dtypes of a function's results, without computing them."""
    return jit(fun).eval_shape(*args, **kwargs)


def make_jaxpr(fun: Callable[..., Any], static_argnums: Positions = None) -> Callable[..., Lowered]:
    """A function that gives the program for arguments like its own. That prints as `ct` IR."""
    return jit(fun, static_argnums=static_argnums).lower
