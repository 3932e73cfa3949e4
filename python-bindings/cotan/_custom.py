"""Functions with derivative rules of their own.

A function and its rules become functions of the IR with the same arguments: the caller's arrays,
then all that any of them closes over.
"""

import functools
import inspect
import threading
from collections.abc import Callable, Sequence
from typing import Any

from cotan import _core, errors
from cotan import numpy as np
from cotan._autodiff import is_float, with_zeros
from cotan._batching import spread
from cotan._calls import call
from cotan._trace import (
    HIGHEST_ORDER,
    Closure,
    Trace,
    Tracer,
    as_array,
    current,
    name_of,
    trace_function,
)
from cotan.tree_util import Partial, PyTreeDef, register_pytree_node, tree_map

Types = list[_core.Type]


def _types(arrays: Sequence[Any]) -> Types:
    return [as_array(x)._type for x in arrays]


def _floats(types: Types) -> Types:
    return [*filter(is_float, types)]


def _inline(closure: Closure, arguments: Sequence[Any]) -> list[Any]:
    """Calls a function with its captures among the arguments."""
    return list(call(Closure(closure.function, (), closure.weak), arguments))


def _like(x: Any, model: Any) -> Any:
    x = as_array(x)
    return x.astype(model.dtype) if x.weak_type else x


def _same_structure(found: _core.Structure, expected: _core.Structure, what: str) -> None:
    if found != expected:
        raise TypeError(
            errors.placed(f"{what} must be {PyTreeDef(expected)}, and is {PyTreeDef(found)}")
        )


def _pair(result: Any, what: str) -> tuple[Any, Any]:
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise TypeError(errors.placed(f"a rule must return a pair (output, {what})"))
    return result[0], result[1]


def _undifferentiable(x: Any) -> Any:
    """`x`, but an error to differentiate: a rule would silently leave it out."""
    if not isinstance(x, Tracer) or not is_float(x._type):
        return x
    same = trace_function(lambda y: y, [x._type], "value_that_a_custom_function_closes_over")[0]
    return call(Closure(same.function.set_rules(), (), same.weak), [x])[0]


class _Kept:
    """A Python integer among the residuals, as a shape or an axis is. It reaches the backward rule
    as itself, and is not traced."""

    def __init__(self, value: int) -> None:
        self.value = value


register_pytree_node(_Kept, lambda kept: ((), kept.value), lambda value, _: value)


class _Call:
    """One call, in a trace."""

    def __init__(self, owner: "_Custom", args: Sequence[Any]) -> None:
        leaves, self.structure = _core.flatten(owner.differentiable(args))
        self.owner, self.args = owner, args
        self.arrays = [*map(current().lift, leaves)]
        self.types = _types(self.arrays)
        self.fixed = [args[i] for i in owner.nondiff_argnums]
        self.primal, self.results, _ = self.trace(
            lambda *xs: owner.fun(*self.arguments(xs)), self.types, self.arrays, is_rule=False
        )

    def trace(
        self,
        function: Callable[..., Any],
        types: Types,
        known: Sequence[Tracer],
        *,
        is_rule: bool = True,
    ) -> tuple[Closure, _core.Structure, list[Tracer]]:
        """Also gives the results' structure and leaves. Outside jit, Python may branch on the first
        arguments, which have the values of `known`."""
        with Trace(name_of(self.owner.fun), concrete=True) as trace:
            # A rule takes the place of one derivative, and nothing differentiates the function.
            trace.order = trace.order - 1 if is_rule else 0
            arguments = [*map(trace.parameter, types)]
            for x, source in zip(arguments, known if trace.concrete else (), strict=False):
                x.recipe, x.position = source.recipe, source.position
                x.active = trace.order > 0 and is_float(x._type)
            leaves, structure = _core.flatten(function(*arguments))
            results = [*map(trace.lift, leaves)]
            return trace.finish(results), structure, results

    def adapter(self, function: Callable[..., Any], types: Types) -> Closure:
        """Traces a function that only rearranges arguments, and so that it captures nothing."""

        def with_constants(*xs: Any) -> Any:
            current().lasting = True
            return function(*xs)

        return trace_function(with_constants, types, name_of(self.owner.fun))[0]

    def tree(self, leaves: Sequence[Any]) -> Any:
        return _core.unflatten(self.structure, list(leaves))

    def arguments(self, leaves: Sequence[Any]) -> list[Any]:
        rest = iter(self.tree(leaves))
        return [
            x if i in self.owner.nondiff_argnums else next(rest) for i, x in enumerate(self.args)
        ]

    def finish(self, extra: Sequence[Any], rules: Callable[[Types], list[Closure]]) -> Any:
        """`extra` is what the rules close over, and comes last among the operands."""
        own = [*self.arrays, *map(_undifferentiable, self.primal.captures)]
        operands = [*own, *extra]
        types = _types(operands)
        whole = self.adapter(lambda *xs: _inline(self.primal, xs[: len(own)]), types)
        function = whole.function.set_rules(*(rule.function for rule in rules(types)))
        return _core.unflatten(self.results, call(Closure(function, (), whole.weak), operands))


class _Custom:
    def __init__(
        self,
        fun: Callable[..., Any],
        nondiff_argnums: Sequence[int] = (),
        nondiff_argnames: Sequence[str] = (),
    ) -> None:
        functools.update_wrapper(self, fun, updated=())
        names = [*inspect.signature(fun).parameters] if nondiff_argnames else []
        for name in nondiff_argnames:
            if name not in names:
                raise ValueError(errors.placed(f"{name_of(fun)}() has no argument {name!r}"))
        self.fun = fun
        self.nondiff_argnums = sorted({*nondiff_argnums, *map(names.index, nondiff_argnames)})
        self._nesting = threading.local()

    def differentiable(self, args: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(x for i, x in enumerate(args) if i not in self.nondiff_argnums)

    def _with_rules(self, site: _Call) -> Any:
        raise NotImplementedError

    def _positional(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """The arguments as the rules take them, with any defaults."""
        try:
            signature = inspect.signature(self.fun)
        except ValueError:  # an op or a builtin has none
            signature = inspect.signature(lambda *_: None)
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        if bound.kwargs.keys() & kwargs.keys():
            raise TypeError(
                errors.placed("a function with a custom rule takes no keyword-only arguments")
            )
        return bound.args

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if _core.current_trace() is None:
            return self.fun(*args, **kwargs)
        site = _Call(self, self._positional(args, kwargs))
        depth = getattr(self._nesting, "depth", 0)
        if not current().order or depth == HIGHEST_ORDER:
            return site.finish([], lambda _: [])
        self._nesting.depth = depth + 1
        try:
            return self._with_rules(site)
        finally:
            self._nesting.depth = depth


class custom_jvp(_Custom):
    """A function whose derivative, in every mode, comes from the rule given to `defjvp`."""

    _rule: Callable[..., Any] | None = None

    def defjvp(self, rule: Callable[..., Any]) -> Callable[..., Any]:
        """`rule(*nondiff, primals, tangents)` gives the output and its tangent."""
        self._rule = rule
        return rule

    def defjvps(self, *rules: Callable[..., Any] | None) -> None:
        """For each argument, `rule(tangent, output, *primals)` gives its term; None is zero."""

        def rule(primals: Sequence[Any], tangents: Sequence[Any]) -> Any:
            output = self(*primals)
            terms = [r(t, output, *primals) for r, t in zip(rules, tangents, strict=True) if r]
            return output, tree_map(lambda y, *ts: sum(ts, np.zeros_like(y)), output, *terms)

        self.defjvp(rule)

    def _with_rules(self, site: _Call) -> Any:
        given, count = self._rule, len(site.arrays)
        if given is None:
            return site.finish([], lambda _: [])

        def rule(*xs: Any) -> list[Any]:
            tangents = with_zeros(xs[count:], xs[:count])
            output, tangent = _pair(
                given(*site.fixed, site.tree(xs[:count]), site.tree(tangents)), "tangent"
            )
            (ys, found), (ts, other) = _core.flatten(output), _core.flatten(tangent)
            _same_structure(found, site.results, "the rule's output")
            _same_structure(other, site.results, "the rule's tangent")
            ys = [*map(as_array, ys)]
            return ys + [_like(t, y) for t, y in zip(ts, ys, strict=True) if is_float(y._type)]

        traced = site.trace(rule, site.types + _floats(site.types), site.arrays)[0]

        def rules(operands: Types) -> list[Closure]:
            end, extra = len(operands), len(traced.captures)
            tangents = slice(end, end + len(_floats(site.types)))

            def whole(*xs: Any) -> list[Any]:
                return _inline(traced, [*xs[:count], *xs[tangents], *xs[end - extra : end]])

            return [site.adapter(whole, operands + _floats(operands))]

        return site.finish(traced.captures, rules)


class custom_vjp(_Custom):
    """A function whose reverse derivative comes from the rules given to `defvjp`."""

    _rules: tuple[Callable[..., Any], Callable[..., Any]] | None = None

    def defvjp(
        self, fwd: Callable[..., Any], bwd: Callable[..., Any], *, optimize_remat: bool = False
    ) -> None:
        """`fwd(*args)` gives the output and residuals. `bwd(*nondiff, residuals, cotangent)` gives
        a tuple with a cotangent, or None, for each other argument. `optimize_remat` has no
        effect."""
        del optimize_remat
        self._rules = fwd, bwd

    def _with_rules(self, site: _Call) -> Any:
        if self._rules is None:
            return site.finish([], lambda _: [])
        fwd, bwd = self._rules
        count, outputs = len(site.arrays), len(site.primal.weak)

        def paired(*xs: Any) -> tuple[Any, Any]:
            output, residuals = _pair(fwd(*site.arguments(xs)), "residuals")
            _same_structure(_core.flatten(output)[1], site.results, "the forward rule's output")
            return output, tree_map(lambda x: _Kept(x) if isinstance(x, int) else x, residuals)

        forward, pair, leaves = site.trace(paired, site.types, site.arrays)
        made, saved = forward.result_types[:outputs], forward.result_types[outputs:]
        seeds = _floats(made)

        # It takes the residuals, zeros like the arguments and the outputs, then the cotangents.
        def backward(*xs: Any) -> list[Any]:
            zeros = xs[len(saved) : len(xs) - len(seeds)]
            cotangents = with_zeros(xs[len(xs) - len(seeds) :], zeros[count:])
            given = bwd(
                *site.fixed,
                _core.unflatten(pair, [*zeros[count:], *xs[: len(saved)]])[1],
                _core.unflatten(site.results, cotangents),
            )
            if not isinstance(given, tuple | list):
                raise TypeError(errors.placed("the backward rule must return a tuple"))
            found = spread(tuple(given), site.tree(zeros[:count]), "the backward rule's result")
            pairs = zip(found, zeros[:count], strict=True)
            return [z if x is None else _like(x, z) for x, z in pairs if is_float(z._type)]

        models = site.types + made
        reverse = site.trace(backward, saved + models + seeds, leaves[outputs:])[0]

        def rules(operands: Types) -> list[Closure]:
            first_extra = len(operands) - len(forward.captures) - len(reverse.captures)
            last_extra = len(operands) - len(reverse.captures)

            def first(*xs: Any) -> list[Any]:
                ys = _inline(forward, [*xs[:count], *xs[first_extra:last_extra]])
                others = [x for x in xs[count:] if is_float(x._type)]
                zeros = [np.zeros_like(x) for x in (*xs[:count], *ys[:outputs], *others)]
                return [*ys, *zeros, *xs[last_extra:]]

            own = len(saved) + len(models)
            captured = own + len(_floats(operands[count:]))
            kept = [*saved, *models, *_floats(operands[count:]), *operands[last_extra:]]

            def second(*xs: Any) -> list[Any]:
                arguments = [*xs[:own], *xs[len(kept) :], *xs[captured : len(kept)]]
                return [*_inline(reverse, arguments), *xs[own:captured]]

            return [site.adapter(first, operands), site.adapter(second, kept + seeds)]

        return site.finish([*forward.captures, *reverse.captures], rules)


def _converted(
    fun: Callable[..., Any], args: Sequence[Any], *, exported: bool
) -> tuple[Callable[..., Any], list[Any]]:
    """`fun` as a function of arguments like these, then of all that it closes over; and those."""
    leaves, structure = _core.flatten(tuple(args))
    closure, results = trace_function(
        lambda *xs: fun(*_core.unflatten(structure, list(xs))),
        _types(leaves),
        name_of(fun),
        exported=exported,
    )
    count = len(args)

    def converted(*given: Any) -> Any:
        arguments, found = _core.flatten(given[:count])
        _same_structure(found, structure, f"the arguments of {name_of(fun)}()")
        return _core.unflatten(results, _inline(closure, [*arguments, *given[count:]]))

    return converted, list(closure.captures)


def closure_convert(
    fun: Callable[..., Any], *example_args: Any
) -> tuple[Callable[..., Any], list[Any]]:
    """A function that takes arguments like these, then the traced floats that `fun` closes over;
    and a list of those. Passed on as arguments, they get their derivatives from a custom rule."""
    converted, captures = _converted(fun, example_args, exported=True)
    places = [i for i, x in enumerate(captures) if isinstance(x, Tracer) and is_float(x._type)]
    count = len(example_args)

    def with_others(*given: Any) -> Any:
        floats = dict(zip(places, given[count:], strict=True))
        return converted(*given[:count], *(floats.get(i, x) for i, x in enumerate(captures)))

    return with_others, [captures[i] for i in places]


def custom_gradient(fun: Callable[..., Any]) -> custom_vjp:
    """A custom_vjp from one function, which returns its output and a function from that output's
    cotangent to a tuple of the arguments'. For one argument, that need not be a tuple."""

    @custom_vjp
    @functools.wraps(fun, updated=())
    def primal(*args: Any, **kwargs: Any) -> Any:
        return _pair(fun(*args, **kwargs), "gradient function")[0]

    def forward(*args: Any) -> tuple[Any, Any]:
        output, rule = _pair(fun(*args), "gradient function")
        converted, captures = _converted(rule, [output], exported=False)

        def pull(captures: list[Any], cotangent: Any) -> Any:
            given = converted(cotangent, *captures)
            is_wrapped = isinstance(given, tuple) and len(given) == 1
            return given if len(args) != 1 or is_wrapped else (given,)

        return output, Partial(pull, captures)

    primal.defvjp(forward, lambda pull, cotangent: pull(cotangent))
    return primal
