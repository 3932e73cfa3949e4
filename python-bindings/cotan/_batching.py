"""vmap: the function is traced on one slice, and the library batches it."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from cotan import _core, errors
from cotan import numpy as np
from cotan._calls import call, staged
from cotan._primitive import ops
from cotan._trace import Closure, Tracer, as_array, name_of, trace_function
from cotan.tree_util import tree_flatten, tree_leaves


def spread(prefix: Any, tree: Any, what: str) -> list[Any]:
    """For each leaf of `tree`, the leaf of `prefix` above it. None is a leaf of `prefix`."""
    items, structure = tree_flatten(prefix, is_leaf=lambda x: x is None)
    try:
        subtrees = structure.flatten_up_to(tree)
    except ValueError as error:
        raise ValueError(errors.placed(f"{what} does not fit its values: {error}")) from None
    return [item for item, sub in zip(items, subtrees, strict=True) for _ in tree_leaves(sub)]


def _to_front(x: Any, axis: Any) -> Any:
    x, axis = as_array(x), operator.index(axis)
    if not -x.ndim <= axis < x.ndim:
        raise ValueError(errors.placed(f"vmap cannot map axis {axis} of shape {x.shape}"))
    return np.moveaxis(x, axis, 0) if axis else x


def _from_front(x: Any, axis: Any) -> Any:
    if axis is not None:
        return np.moveaxis(x, 0, axis) if axis else x
    first = x[0]
    same = np.all((x == first) | ((x != x) & (first != first)), axis=0)
    return ops.check(first, same, message="vmap: out_axes is None for a result that varies")


def vmap(
    fun: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0, *, axis_size: int | None = None
) -> Callable[..., Any]:
    """A function that applies `fun` to each slice of its arguments, and stacks the results.

    `in_axes` and `out_axes` give the axis for each array, or for a whole tree of them; None is for
    one that all slices share. Keyword arguments are mapped along axis 0.
    """
    name = name_of(fun)

    @functools.wraps(fun, updated=())
    def batched(*args: Any, **kwargs: Any) -> Any:
        leaves, structure = _core.flatten((args, kwargs))
        given = tuple(in_axes) if isinstance(in_axes, list) else in_axes
        axes = spread((given, 0), (args, kwargs), "in_axes")
        places = [i for i, axis in enumerate(axes) if axis is not None]
        if not places and axis_size is None:
            raise ValueError(errors.placed("vmap needs an argument to map, or an axis_size"))

        def on_slices(*slices: Any) -> Any:
            replaced = dict(zip(places, slices, strict=False))
            a, k = _core.unflatten(structure, [replaced.get(i, x) for i, x in enumerate(leaves)])
            result = fun(*a, **k)
            # A function that only prints still needs a result, to be batched and kept by.
            return result, None if tree_leaves(result) else False

        def run(*mapped: Tracer) -> Any:
            stacks = [_to_front(x, axes[i]) for i, x in zip(places, mapped, strict=True)]
            stacks += [] if axis_size is None else [np.arange(axis_size)]
            types = [x._type for x in stacks]
            sizes = {t[1][0] for t in types}
            if len(sizes - {None}) > 1:
                message = f"vmap's mapped axes differ in size: {[t[1][0] for t in types]}"
                raise ValueError(errors.placed(message))
            size = -1 if None in sizes else sizes.pop()
            closure, results = trace_function(on_slices, [(d, s[1:], w) for d, s, w in types], name)
            function = closure.function.vmap(range(len(stacks)), size)
            outputs = call(Closure(function, closure.captures, closure.weak), stacks)
            stacked = _core.unflatten(results, outputs)[0]
            outputs, results = _core.flatten(stacked)
            wanted = spread(out_axes, stacked, "out_axes")
            return _core.unflatten(results, list(map(_from_front, outputs, wanted)))

        return staged(run, [leaves[i] for i in places], name)

    return batched
