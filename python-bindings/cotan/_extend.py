"""Functions from outside Python: expression strings, plug-ins, and passes."""

import functools
import os
from collections.abc import Callable
from typing import Any

from cotan import _core
from cotan._array import Array, ArrayLike
from cotan._calls import call, library_lock, staged
from cotan._primitive import ops
from cotan._trace import Closure, Tracer, name_of, trace_function


def expr(text: str, variables: str | None = None) -> Callable[..., Array]:
    """A differentiable function from text, such as "tanh(I[0]) * 7**I[1]" or "a * sin(b)".

    I[k] is its k-th argument. A variable is an argument by keyword, or by position if `variables`
    lists it, as in "a, b".
    """
    listed = variables.split(",") if variables else []

    def expression(*args: ArrayLike, **kwargs: ArrayLike) -> Array:
        names = [listed[i] if i < len(listed) else f"#{i}" for i in range(len(args))]
        return ops.expr(*args, *kwargs.values(), text=text, variables=",".join([*names, *kwargs]))

    expression.__doc__ = text
    return expression


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Adds a shared library's ops to `cotan.ops`, and its passes to `transform`, for good."""
    with library_lock:
        _core.load_plugin(os.fsencode(path))
        ops._bind()


def transform(fun: Callable[..., Any], name: str, /, **options: object) -> Callable[..., Any]:
    """`fun` after the pass of this name, Cotan's own or a plug-in's. It takes trees of arrays."""
    spelled = " ".join(f"{option}={value}" for option, value in options.items())

    @functools.wraps(fun, updated=())
    def transformed(*args: Any, **kwargs: Any) -> Any:
        leaves, structure = _core.flatten((args, kwargs))

        def on_leaves(*xs: Tracer) -> Any:
            a, k = _core.unflatten(structure, list(xs))
            return fun(*a, **k)

        def run(*xs: Tracer) -> Any:
            old, results = trace_function(
                on_leaves, [x._type for x in xs], name_of(fun), exported=True
            )
            new = Closure(old.function.transform(name, spelled), old.captures, old.weak)
            return _core.unflatten(results, call(new, xs))

        return staged(run, leaves, name_of(fun))

    return transformed
