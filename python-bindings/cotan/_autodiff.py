"""Derivatives of Python functions: the function is traced, and the library differentiates it."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cotan import _core, _dtypes, errors
from cotan._array import Array
from cotan._calls import call
from cotan._trace import Closure, Trace, Tracer, as_array, name_of, snapshot, trace_function
from cotan.numpy import zeros, zeros_like
from cotan.tree_util import Partial, PyTreeDef, tree_map

Argnums = int | Sequence[int]


@dataclass(frozen=True)
class Traced:
    """A function of the arrays to differentiate by. Its results are the outputs, then the arrays
    in its `aux` that depend on them."""

    closure: Closure
    primals: list[Array]
    primal_structure: _core.Structure
    output_structure: _core.Structure
    output_count: int
    aux_leaves: list[Any]  # None for each that is a result
    aux_structure: _core.Structure

    @property
    def positions(self) -> range:
        return range(len(self.primals))

    @property
    def operands(self) -> list[Any]:
        return [*self.primals, *self.closure.captures]

    @property
    def primal_weakness(self) -> bytes:
        return bytes(x.weak_type for x in self.primals)

    def split(self, results: Sequence[Array]) -> tuple[Any, Any, list[Array]]:
        """The output, the aux, and what a derivative gives after the function's own results."""
        rest = iter(results[self.output_count :])
        aux = [next(rest) if x is None else x for x in self.aux_leaves]
        output = _core.unflatten(self.output_structure, list(results[: self.output_count]))
        return output, _core.unflatten(self.aux_structure, aux), list(rest)


def _fail(message: str) -> TypeError:
    return TypeError(errors.placed(message))


def is_float(type: _core.Type) -> bool:
    return _dtypes.is_float(_dtypes.of_number(type[0]))


def with_zeros(floats: Sequence[Any], like: Sequence[Any]) -> list[Any]:
    """`floats` in the places of `like` that hold floats, and zeros in the others."""
    rest = iter(floats)
    return [next(rest) if is_float(as_array(x)._type) else zeros_like(x) for x in like]


def trace_for_derivative(
    function: Callable[..., Any],
    name: str,
    primals: Sequence[Any],
    has_aux: bool,
    *,
    lent: bool = False,
) -> Traced:
    """Outside jit, Python may branch on the values. A derivative that is `lent` to the caller, as
    a function, may be differentiated once more."""
    leaves, primal_structure = _core.flatten(tuple(primals))
    outer = _core.current_trace()
    arrays = [outer.lift(x)._alias() if outer else snapshot(x) for x in leaves]
    for x in arrays:
        if not is_float(x._type):
            raise _fail(f"cannot differentiate by an array of {x.dtype}, which holds no floats")
    with Trace(name, concrete=True) as trace:
        trace.order += 2 if lent else 1
        tracers = [trace.argument(x) for x in arrays]
        for tracer in tracers:
            tracer.active = trace.concrete
        output, aux = function(*_core.unflatten(primal_structure, tracers)), None
        if has_aux:
            if not isinstance(output, tuple | list) or len(output) != 2:
                raise _fail(f"with has_aux, {name}() must return a pair (output, aux)")
            output, aux = output
        outputs, output_structure = _core.flatten(output)
        aux_leaves, aux_structure = _core.flatten(aux)
        own = [isinstance(x, Tracer) and x.owner is trace for x in aux_leaves]
        closure = trace.finish(
            outputs + [x for x, mine in zip(aux_leaves, own, strict=True) if mine]
        )
    kept = [None if mine else x for x, mine in zip(aux_leaves, own, strict=True)]
    return Traced(
        closure, arrays, primal_structure, output_structure, len(outputs), kept, aux_structure
    )


def _positions(argnums: Argnums, count: int) -> list[int]:
    given = [*map(operator.index, argnums if isinstance(argnums, Sequence) else [argnums])]
    if not all(-count <= i < count for i in given):
        raise _fail(f"argnums is {argnums}, but the call has {count} positional arguments")
    positions = [i % count for i in given]
    if len(set(positions)) < len(positions):
        raise _fail(f"argnums is {argnums}, which repeats an argument")
    return positions


def partially(
    fun: Callable[..., Any], argnums: Argnums, args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[Callable[..., Any], list[Any]]:
    """`fun` as a function of these arguments alone, and their values."""
    positions = _positions(argnums, len(args))

    @functools.wraps(fun, updated=())
    def of_primals(*primals: Any) -> Any:
        replaced = dict(zip(positions, primals, strict=True))
        return fun(*(replaced.get(i, x) for i, x in enumerate(args)), **kwargs)

    return of_primals, [args[i] for i in positions]


def _check_scalar(traced: Traced, name: str) -> None:
    if traced.output_structure[0] is not None:
        found = str(PyTreeDef(traced.output_structure))
    else:
        type = traced.closure.result_types[0]
        if not type[1] and is_float(type):
            return
        found = f"{_dtypes.of_number(type[0])} of shape {type[1]}"
    raise _fail(f"a gradient needs a float scalar, but {name}() returns {found}")


def value_and_grad(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False, *, allow_int: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """A function that gives the value of `fun`, a float scalar, and its gradients.

    `argnums` is the position of the argument to differentiate by, or a tuple of positions. With
    `has_aux`, `fun` returns (value, aux), and that pair takes the value's place. With
    `allow_int`, an array of integers or bools is no error, and its gradient is zeros of its type.
    """
    name = name_of(fun)

    @functools.wraps(fun, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        function, primals = partially(fun, argnums, args, kwargs)
        given, structure = _core.flatten(tuple(primals))
        chosen = [i for i, x in enumerate(given) if not allow_int or is_float(as_array(x)._type)]
        of_chosen, arrays = partially(
            lambda *xs: function(*_core.unflatten(structure, list(xs))), chosen, given, {}
        )
        traced = trace_for_derivative(of_chosen, name, arrays, has_aux)
        _check_scalar(traced, name)
        closure = traced.closure
        if traced.primals:
            both = closure.function.value_and_grad(traced.positions)
            closure = Closure(both, closure.captures, closure.weak + traced.primal_weakness)
        value, aux, leaves = traced.split(call(closure, traced.primals))
        gradients = _core.unflatten(structure, with_zeros(leaves, given))
        return (
            (value, aux) if has_aux else value,
            gradients if isinstance(argnums, Sequence) else gradients[0],
        )

    return differentiated


def grad(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False, *, allow_int: bool = False
) -> Callable[..., Any]:
    """As value_and_grad, without the value. With `has_aux` it gives (gradients, aux)."""
    both = value_and_grad(fun, argnums, has_aux, allow_int=allow_int)

    @functools.wraps(fun, updated=())
    def gradient(*args: Any, **kwargs: Any) -> Any:
        value, gradients = both(*args, **kwargs)
        return (gradients, value[1]) if has_aux else gradients

    return gradient


def _seeds(
    kind: str, tree: Any, structure: _core.Structure, like: Sequence[_core.Type]
) -> list[Array]:
    """The leaves of a tree of tangents or cotangents, for those arrays that hold floats."""
    leaves, found = _core.flatten(tree)
    if found != structure:
        raise _fail(f"the {kind}s must be {PyTreeDef(structure)}, and are {PyTreeDef(found)}")
    seeds = []
    for leaf, type in zip(leaves, like, strict=True):
        if not is_float(type):
            continue
        seed, dtype = as_array(leaf), _dtypes.of_number(type[0])
        seed = seed.astype(dtype) if seed.weak_type else seed
        if seed.dtype != dtype or not _fits(seed._type[1], type[1]):
            raise _fail(
                f"a {kind} must be {dtype} of shape {type[1]}, and is {seed.dtype} of shape "
                f"{seed._type[1]}"
            )
        seeds.append(seed)
    return seeds


def _fits(a: Sequence[int | None], b: Sequence[int | None]) -> bool:
    return len(a) == len(b) and all(m == n or None in (m, n) for m, n in zip(a, b, strict=True))


def jvp(
    fun: Callable[..., Any], primals: Sequence[Any], tangents: Sequence[Any], has_aux: bool = False
) -> tuple[Any, ...]:
    """The output of `fun`, and its derivative along `tangents`; then the aux, with `has_aux`."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise _fail("the primals and the tangents must be tuples or lists, an item an argument")
    traced = trace_for_derivative(fun, name_of(fun), primals, has_aux)
    return push_forward(traced, tangents)[: 3 if has_aux else 2]


def push_forward(traced: Traced, tangents: Sequence[Any]) -> tuple[Any, Any, Any]:
    """The output, its tangent, and the aux."""
    seeds = _seeds(
        "tangent", tuple(tangents), traced.primal_structure, [x._type for x in traced.primals]
    )
    closure = traced.closure
    if not seeds:
        output, aux, _ = traced.split(call(closure, []))
        return output, tree_map(zeros_like, output), aux
    weak = closure.weak + bytes(type[2] for type in closure.result_types if is_float(type))
    results = call(
        Closure(closure.function.jvp(traced.positions), (), weak), traced.operands + seeds
    )
    output, aux, leaves = traced.split(results)
    derivatives = with_zeros(leaves, results[: traced.output_count])
    return output, _core.unflatten(traced.output_structure, derivatives), aux


def vjp(fun: Callable[..., Any], *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """The output of `fun`, and a function from its cotangent to a tuple of the primals'; then the
    aux, with `has_aux`."""
    traced = trace_for_derivative(fun, name_of(fun), primals, has_aux, lent=True)
    closure, count = traced.closure, traced.output_count
    results = call(closure, traced.primals)
    like = [x._type for x in results[:count]]
    unused = [zeros_like(x) for x in results[count:] if is_float(x._type)]
    weak = closure.weak + traced.primal_weakness
    adjoint = Closure(closure.function.vjp(traced.positions), (), weak) if traced.primals else None

    def pull(operands: list[Any], aux_seeds: list[Array], cotangent: Any) -> Any:
        seeds = _seeds("cotangent", cotangent, traced.output_structure, like)
        leaves = traced.split(call(adjoint, operands + seeds + aux_seeds))[2] if adjoint else []
        return _core.unflatten(traced.primal_structure, leaves)

    # As a tree, it can go into jit and come out of it.
    pullback = Partial(pull, traced.operands, unused)
    output, aux, _ = traced.split(results)
    return (output, pullback, aux) if has_aux else (output, pullback)


def linear_transpose(fun: Callable[..., Any], *primals: Any) -> Callable[[Any], Any]:
    """The transpose of the linear function `fun`: from a cotangent of its output to a tuple of its
    arguments'. Only the shapes and dtypes of `primals` count."""
    leaves, structure = _core.flatten(primals)
    leaves = [zeros(x.shape, x.dtype) if hasattr(x, "shape") else x for x in leaves]
    types = [as_array(x)._type for x in leaves]
    closure, outputs = trace_function(
        lambda *xs: fun(*_core.unflatten(structure, list(xs))), types, name_of(fun)
    )
    function = closure.function.linear_transpose(range(len(types)))
    adjoint = Closure(function, (), bytes(weak for _, _, weak in types))

    def transposed(cotangent: Any) -> Any:
        seeds = _seeds("cotangent", cotangent, outputs, closure.result_types)
        return _core.unflatten(structure, call(adjoint, [*leaves, *closure.captures, *seeds]))

    return transposed
