"""Loops that compile to native loops."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from cotan import _core, errors
from cotan._batching import vmap
from cotan._calls import invoke, staged
from cotan._primitive import ops
from cotan._trace import Closure, Tracer, as_array, as_extent, current, name_of, trace_function
from cotan.tree_util import PyTreeDef, tree_leaves, tree_map

__all__ = ["fori_loop", "map", "scan", "while_loop"]

Carry = TypeVar("Carry")


def _snapshots(given: int | None) -> int:
    """The library takes 0 for its own choice."""
    if given is not None and operator.index(given) < 1:
        raise ValueError(errors.placed(f"snapshots must be 1 or more, and is {given}"))
    return given or 0


def _checked_carry(carry: Any, structure: _core.Structure, name: str) -> Any:
    if (found := _core.flatten(carry)[1]) != structure:
        expected = PyTreeDef(structure)
        message = f"the carry starts as {expected}, but {name}() makes it {PyTreeDef(found)}"
        raise TypeError(errors.placed(message))
    return carry


def scan(
    f: Callable[[Carry, Any], tuple[Carry, Any]],
    init: Carry,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
    unroll: int | bool = 1,
    *,
    snapshots: int | None = None,
) -> tuple[Carry, Any]:
    """Runs `carry, y = f(carry, x)` for each slice x of `xs` along axis 0, or `length` times.

    Gives the last carry and the stacked ys. All may be trees. `unroll` has no effect. With
    `snapshots`, reverse mode keeps only that many carries, and computes the others again.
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
        return _checked_carry(result[0], carry_structure, name), result[1]

    # The library asks for the step again if it promotes a carry.
    @functools.cache
    def traced_step(*types: _core.Type) -> tuple[Closure, _core.Structure]:
        return trace_function(step, types, name)

    def loop(*operands: Tracer) -> Any:
        trace = current()
        types = [x._type for x in operands]
        slices = [(dtype, shape[1:], weak) for dtype, shape, weak in types[count:]]
        first, structure = traced_step(*types[:count], *slices)
        steps = None if length is None else trace.lift(as_extent(length)).value
        outputs = len(first.weak) - count
        kept = _snapshots(snapshots)

        def build_step(values: list[_core.Value]) -> list[_core.Value]:
            return invoke(trace, traced_step(*(x.type for x in values))[0], values)

        results = trace.emit(
            lambda values: trace.builder.scan(
                build_step, values[:count], values[count:], steps, outputs, reverse, kept
            ),
            operands,
        )
        return _core.unflatten(structure, results)

    result: tuple[Carry, Any] = staged(loop, carries + stacks, "scan")
    return result


def map(f: Callable[[Any], Any], xs: Any, *, batch_size: int | None = None) -> Any:
    """The results of `f` on each slice of `xs` along axis 0, in turn, stacked.

    With `batch_size`, each turn takes that many slices under vmap, and the last takes the rest.
    """
    leaves = [as_array(x) for x in tree_leaves(xs)]
    if batch_size is None or not leaves or not all(x.ndim for x in leaves):
        return scan(lambda _, x: (None, f(x)), None, xs)[1]
    if operator.index(batch_size) < 1:
        raise ValueError(errors.placed(f"batch_size must be 1 or more, and is {batch_size}"))
    turns = leaves[0].shape[0] // batch_size
    whole = turns * batch_size
    batches = tree_map(lambda x: x[:whole].reshape(turns, batch_size, *x.shape[1:]), xs)
    return tree_map(
        lambda ys, rest: ops.concat(ys.reshape(whole, *ys.shape[2:]), rest, axis=0),
        map(vmap(f), batches),
        vmap(f)(tree_map(lambda x: x[whole:], xs)),
    )


def _body(
    function: Callable[..., Any], name: str, inputs: int, outputs: int
) -> tuple[Callable[[list[_core.Value]], list[_core.Value]], int, int]:
    """A function of leaves as a loop's body. It is traced once for each set of types."""
    trace = current()

    @functools.cache
    def traced(*types: _core.Type) -> Closure:
        closure = trace_function(function, types, name)[0]
        if len(closure.weak) != outputs:
            raise TypeError(errors.placed(f"{name}() must return one bool"))
        return closure

    return lambda values: invoke(trace, traced(*(x.type for x in values)), values), inputs, outputs


def while_loop(
    cond_fun: Callable[[Carry], Any],
    body_fun: Callable[[Carry], Carry],
    init_val: Carry,
    *,
    snapshots: int | None = None,
) -> Carry:
    """Runs `carry = body_fun(carry)` for as long as `cond_fun(carry)` holds.

    It has derivatives in every mode. Reverse mode keeps `snapshots` carries, and computes the
    others again; by default their number follows from their size.
    """
    carries, structure = _core.flatten(init_val)
    count, name = len(carries), name_of(body_fun)

    def test(*leaves: Any) -> Any:
        return cond_fun(_core.unflatten(structure, list(leaves)))

    def step(*leaves: Any) -> Any:
        return _checked_carry(body_fun(_core.unflatten(structure, list(leaves))), structure, name)

    def loop(*operands: Tracer) -> Any:
        trace, kept = current(), _snapshots(snapshots)
        bodies = [_body(test, name_of(cond_fun), count, 1), _body(step, name, count, count)]
        return trace.emit(lambda xs: trace.builder.control("while", xs, bodies, kept), operands)

    result: Carry = _core.unflatten(structure, staged(loop, carries, "while_loop"))
    return result


def fori_loop(
    lower: Any,
    upper: Any,
    body_fun: Callable[[Any, Carry], Carry],
    init_val: Carry,
    *,
    unroll: int | bool | None = None,
    snapshots: int | None = None,
) -> Carry:
    """Runs `carry = body_fun(i, carry)` for each i from `lower` up to `upper`, which may be data.

    `unroll` has no effect. `snapshots` is as for scan or, with bounds from data, while_loop.
    """
    del unroll
    carries, structure = _core.flatten(init_val)
    count, name = len(carries), name_of(body_fun)

    def step(index: Any, *leaves: Any) -> Any:
        carry = body_fun(index, _core.unflatten(structure, list(leaves)))
        return _checked_carry(carry, structure, name)

    def loop(*operands: Tracer) -> Any:
        trace, kept = current(), _snapshots(snapshots)
        bodies = [_body(step, name, count + 1, count)]
        return trace.emit(
            lambda xs: trace.builder.control("fori", xs, bodies, kept), [lower, upper, *operands]
        )

    result: Carry = _core.unflatten(structure, staged(loop, carries, "fori_loop"))
    return result
