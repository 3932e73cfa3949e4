"""Loops that compile to native loops."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from cotan import _core, errors
from cotan._calls import invoke, staged
from cotan._trace import Closure, Tracer, as_array, as_extent, current, name_of, trace_function
from cotan.tree_util import PyTreeDef

__all__ = ["scan"]

Carry = TypeVar("Carry")


def scan(
    f: Callable[[Carry, Any], tuple[Carry, Any]],
    init: Carry,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
    unroll: int | bool = 1,
) -> tuple[Carry, Any]:
    """Runs `carry, y = f(carry, x)` for each slice x of `xs` along axis 0, or `length` times.

    Gives the last carry and the stacked ys. All may be trees. `unroll` has no effect.
    """
    del unroll
    carries, carry_structure = _core.flatten(init)
    stacks, stack_structure = _core.flatten(xs)
    count, name = len(carries), name_of(f)
    if not stacks and length is None:
        raise ValueError(errors.placed("scan needs `xs` or a `length`"))
    if any(not as_array(x).ndim for x in stacks):
        raise ValueError(errors.placed("scan got a scalar in `xs`, which has no axis to scan"))

    def step(*leaves: Any) -> tuple[Any, Any]:
        carry = _core.unflatten(carry_structure, list(leaves[:count]))
        result = f(carry, _core.unflatten(stack_structure, list(leaves[count:])))
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError(errors.placed(f"{name}() must return a pair (carry, y)"))
        if (found := _core.flatten(result[0])[1]) != carry_structure:
            expected = PyTreeDef(carry_structure)
            message = f"the carry starts as {expected}, but {name}() makes it {PyTreeDef(found)}"
            raise TypeError(errors.placed(message))
        return result[0], result[1]

    # The library asks for the step again if it promotes a carry.
    @functools.cache
    def traced_step(*types: _core.Type) -> tuple[Closure, _core.Structure]:
        return trace_function(step, types, name)

    def loop(*operands: Tracer) -> Any:
        trace = current()
        types = [x._type for x in operands]
        slices = [(dtype, shape[1:], weak) for dtype, shape, weak in types[count:]]
        first, structure = traced_step(*types[:count], *slices)
        if not first.weak:
            return _core.unflatten(structure, [])
        steps = None if length is None else trace.lift(as_extent(length)).value

        def build_step(values: list[_core.Value]) -> list[_core.Value]:
            return invoke(trace, traced_step(*(x.type for x in values))[0], values)

        results = trace.emit(
            lambda values: trace.builder.scan(
                build_step, values[:count], values[count:], steps, len(first.weak) - count, reverse
            ),
            operands,
        )
        return _core.unflatten(structure, results)

    result: tuple[Carry, Any] = staged(loop, carries + stacks, "scan")
    return result
