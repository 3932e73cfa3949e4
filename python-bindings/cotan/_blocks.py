"""Ops whose bodies all take the same operands: branches and checkpoints."""

from collections.abc import Callable, Sequence
from typing import Any

from cotan import _core, errors
from cotan._calls import invoke, staged
from cotan._trace import Closure, Tracer, current, name_of, trace_function
from cotan.tree_util import PyTreeDef


def run_blocks(
    kind: str, selector: list[Any], functions: Sequence[Callable[..., Any]], operands: Any
) -> Any:
    """`selector` holds what chooses among the functions, if anything does."""
    leaves, structure = _core.flatten(operands)

    def on_leaves(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *xs: function(*_core.unflatten(structure, list(xs)))

    def build(*given: Tracer) -> Any:
        trace, arguments = current(), given[len(selector) :]
        types = [x._type for x in arguments]
        traced = [trace_function(on_leaves(f), types, name_of(f)) for f in functions]
        first, results = traced[0]
        for _, found in traced:
            if found != results:
                message = f"one branch returns {PyTreeDef(results)}, and another {PyTreeDef(found)}"
                raise TypeError(errors.placed(message))

        def body(closure: Closure) -> Callable[[list[_core.Value]], list[_core.Value]]:
            return lambda _: invoke(trace, closure, [x.value for x in arguments])

        def emit(values: list[_core.Value]) -> list[_core.Value]:
            bodies = [(body(closure), 0, len(first.weak)) for closure, _ in traced]
            outputs = trace.builder.control(kind, values, bodies, 0)
            weak = [all(closure.weak[i] for closure, _ in traced) for i in range(len(outputs))]
            return [x.weaken() if w else x for x, w in zip(outputs, weak, strict=True)]

        return _core.unflatten(results, trace.emit(emit, given[: len(selector)]))

    return staged(build, selector + leaves, kind)
