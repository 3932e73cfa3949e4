"""Whole derivatives, as vmap of jvp or of vjp over a basis."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from cotan import _core, errors
from cotan import numpy as np
from cotan._autodiff import Argnums, is_float, partially, push_forward, trace_for_derivative, vjp
from cotan._batching import vmap
from cotan._calls import call
from cotan._trace import as_array, name_of
from cotan.tree_util import Partial


def linearize(fun: Callable[..., Any], *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """The output of `fun`, and a function from tangents of the primals to the output's; then the
    aux, with `has_aux`."""
    traced = trace_for_derivative(fun, name_of(fun), primals, has_aux, lent=True)
    output, aux, _ = traced.split(call(traced.closure, traced.primals))

    def push(primals: list[Any], captures: list[Any], *tangents: Any) -> Any:
        closure = replace(traced.closure, captures=captures)
        return push_forward(replace(traced, closure=closure, primals=primals), tangents)[1]

    # As a tree, it can go into jit and come out of it.
    tangent_map = Partial(push, traced.primals, list(traced.closure.captures))
    return (output, tangent_map, aux) if has_aux else (output, tangent_map)


def _over_basis(linear: Callable[[Any], Any], like: Any) -> list[list[Any]]:
    """For each leaf of `like`, the leaves that `linear` makes of each of its unit vectors, stacked
    under that leaf's shape."""
    leaves, structure = _core.flatten(like)
    zeros = [np.zeros_like(x) for x in leaves]

    def block(place: int, x: Any) -> list[Any]:
        if not is_float(x._type):
            raise TypeError(errors.placed(f"a Jacobian needs floats, and has {x.dtype}"))

        def image(index: Any) -> list[Any]:
            unit = np.reshape(np.arange(math.prod(x.shape)) == index, x.shape).astype(x.dtype)
            seed = _core.unflatten(structure, [*zeros[:place], unit, *zeros[place + 1 :]])
            return _core.flatten(linear(seed))[0]

        images = vmap(image)(np.arange(math.prod(x.shape)))
        return [np.reshape(y, (*x.shape, *y.shape[1:])) for y in images]

    return [block(place, as_array(x)) for place, x in enumerate(leaves)]


def _jacobian(
    fun: Callable[..., Any], argnums: Argnums, has_aux: bool, *, forward: bool
) -> Callable[..., Any]:
    @functools.wraps(fun, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        function, chosen = partially(fun, argnums, args, kwargs)
        primals = tuple(chosen)
        output, linear, *aux = (linearize if forward else vjp)(function, *primals, has_aux=has_aux)
        inputs, input_structure = _core.flatten(primals)
        outputs, output_structure = _core.flatten(output)
        if forward:
            columns = _over_basis(lambda tangents: linear(*tangents), primals)
            rows = [
                [_to_back(c[i], as_array(x).ndim) for c, x in zip(columns, inputs, strict=True)]
                for i in range(len(outputs))
            ]
        else:
            rows = _over_basis(linear, output)
        trees = [_core.unflatten(input_structure, row) for row in rows]
        several = isinstance(argnums, Sequence)
        result = _core.unflatten(output_structure, [x if several else x[0] for x in trees])
        return (result, *aux) if has_aux else result

    return differentiated


def _to_back(x: Any, count: int) -> Any:
    return np.transpose(x, (*range(count, x.ndim), *range(count)))


def jacfwd(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """The Jacobian of `fun`, a column at a time: the output's axes, then the argument's."""
    return _jacobian(fun, argnums, has_aux, forward=True)


def jacrev(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """The same as jacfwd, a row at a time."""
    return _jacobian(fun, argnums, has_aux, forward=False)


jacobian = jacrev


def hessian(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """The second derivatives of `fun`, as jacfwd of jacrev."""
    return jacfwd(jacrev(fun, argnums, has_aux), argnums, has_aux)
