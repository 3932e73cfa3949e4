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
from cotan._autodiff import is_float
from cotan._batching import spread
from cotan._calls import call, staged
from cotan._trace import Closure, Tracer, as_array, current, name_of, trace_function
from cotan.tree_util import PyTreeDef, tree_leaves, tree_map

# A rule that calls its own function is traced again for each order of derivative, up to this one.
HIGHEST_ORDER = 5


def _types(arrays: Sequence[Any]) -> list[_core.Type]:
    return [as_array(x)._type for x in arrays]


def _floats(arrays: Sequence[Any]) -> list[Any]:
    return [x for x in arrays if is_float(as_array(x)._type)]


def _with_zeros(floats: Sequence[Any], like: Sequence[Any]) -> list[Any]:
    """`floats` in the places of `like` that hold floats, and zeros in the others."""
    rest = iter(floats)
    return [next(rest) if is_float(x._type) else np.zeros_like(x) for x in like]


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


def _undifferentiable(x: Any) -> Any:
    """`x`, but an error to differentiate: a rule would silently leave it out."""
    if not isinstance(x, Tracer) or not is_float(x._type):
        return x
    same = trace_function(lambda y: y, [x._type], "value_that_a_custom_function_closes_over")[0]
    return call(Closure(same.function.set_rules(), (), same.weak), [x])[0]


class _Call:
    """One call, in a trace."""

    def __init__(self, owner: "_Custom", args: Sequence[Any], arrays: Sequence[Tracer]) -> None:
        self.owner, self.args, self.arrays = owner, args, list(arrays)
        self.structure = _core.flatten(owner.differentiable(args))[1]
        self.fixed = [args[i] for i in owner.nondiff_argnums]
        self.primal, self.results = self.trace(lambda *xs: owner.fun(*self.arguments(xs)), arrays)

    def trace(
        self, function: Callable[..., Any], like: Sequence[Any]
    ) -> tuple[Closure, _core.Structure]:
        return trace_function(function, _types(like), name_of(self.owner.fun))

    def adapter(self, function: Callable[..., Any], like: Sequence[Any]) -> Closure:
        """Traces a function that only rearranges arguments, and so that it captures nothing."""

        def with_constants(*xs: Any) -> Any:
            current().lasting = True
            return function(*xs)

        return self.trace(with_constants, like)[0]

    def tree(self, leaves: Sequence[Any]) -> Any:
        return _core.unflatten(self.structure, list(leaves))

    def arguments(self, leaves: Sequence[Any]) -> list[Any]:
        rest = iter(self.tree(leaves))
        return [
            x if i in self.owner.nondiff_argnums else next(rest) for i, x in enumerate(self.args)
        ]

    def finish(self, extra: Sequence[Any], rules: Callable[[list[Any]], list[Closure]]) -> Any:
        """`extra` is what the rules close over, and comes last among the operands."""
        own = [*self.arrays, *map(_undifferentiable, self.primal.captures)]
        operands = [*own, *extra]
        whole = self.adapter(lambda *xs: _inline(self.primal, xs[: len(own)]), operands)
        function = whole.function.set_rules(*(rule.function for rule in rules(operands)))
        return _core.unflatten(self.results, call(Closure(function, (), whole.weak), operands))


class _Custom:
    def __init__(self, fun: Callable[..., Any], nondiff_argnums: Sequence[int] = ()) -> None:
        functools.update_wrapper(self, fun, updated=())
        self.fun, self.nondiff_argnums = fun, sorted(nondiff_argnums)
        self._nesting = threading.local()

    def differentiable(self, args: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(x for i, x in enumerate(args) if i not in self.nondiff_argnums)

    def _with_rules(self, site: _Call) -> Any:
        raise NotImplementedError

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if _core.current_trace() is None:
            return self.fun(*args, **kwargs)
        bound = inspect.signature(self.fun).bind(*args, **kwargs)
        bound.apply_defaults()
        if bound.kwargs:
            raise TypeError(
                errors.placed("a function with a custom rule has no keyword-only arguments")
            )

        def build(*arrays: Tracer) -> Any:
            site = _Call(self, bound.args, arrays)
            order = getattr(self._nesting, "order", 0)
            if order == HIGHEST_ORDER:
                return site.finish([], lambda _: [])
            self._nesting.order = order + 1
            try:
                return self._with_rules(site)
            finally:
                self._nesting.order = order

        return staged(build, tree_leaves(self.differentiable(bound.args)), name_of(self.fun))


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
            tangents = _with_zeros(xs[count:], xs[:count])
            output, tangent = given(*site.fixed, site.tree(xs[:count]), site.tree(tangents))
            (ys, found), (ts, other) = _core.flatten(output), _core.flatten(tangent)
            _same_structure(found, site.results, "the rule's output")
            _same_structure(other, site.results, "the rule's tangent")
            ys = [*map(as_array, ys)]
            return ys + [_like(t, y) for t, y in zip(ts, ys, strict=True) if is_float(y._type)]

        traced = site.trace(rule, site.arrays + _floats(site.arrays))[0]

        def rules(operands: list[Any]) -> list[Closure]:
            end, extra = len(operands), len(traced.captures)
            tangents = slice(end, end + len(_floats(site.arrays)))

            def whole(*xs: Any) -> list[Any]:
                return _inline(traced, [*xs[:count], *xs[tangents], *xs[end - extra : end]])

            return [site.adapter(whole, operands + _floats(operands))]

        return site.finish(traced.captures, rules)


class custom_vjp(_Custom):
    """A function whose reverse derivative comes from the rules given to `defvjp`."""

    _rules: tuple[Callable[..., Any], Callable[..., Any]] | None = None

    def defvjp(self, fwd: Callable[..., Any], bwd: Callable[..., Any]) -> None:
        """`fwd(*args)` gives the output and residuals. `bwd(*nondiff, residuals, cotangent)` gives
        a tuple with a cotangent, or None, for each other argument."""
        self._rules = fwd, bwd

    def _with_rules(self, site: _Call) -> Any:
        if self._rules is None:
            return site.finish([], lambda _: [])
        fwd, bwd = self._rules
        count, outputs = len(site.arrays), len(site.primal.weak)
        forward, pair = site.trace(lambda *xs: tuple(fwd(*site.arguments(xs))), site.arrays)
        example = list(call(forward, site.arrays))  # for its types: nothing uses it
        output, residuals = _core.unflatten(pair, example)
        _same_structure(_core.flatten(output)[1], site.results, "the forward rule's output")
        saved, structure = _core.flatten(residuals)
        seeds = _floats(example[:outputs])

        # It takes the residuals, zeros like the arguments and the outputs, then the cotangents.
        def backward(*xs: Any) -> list[Any]:
            zeros = xs[len(saved) : len(xs) - len(seeds)]
            cotangents = _with_zeros(xs[len(xs) - len(seeds) :], zeros[count:])
            given = bwd(
                *site.fixed,
                _core.unflatten(structure, list(xs[: len(saved)])),
                _core.unflatten(site.results, cotangents),
            )
            if not isinstance(given, tuple):
                raise TypeError(errors.placed("the backward rule must return a tuple"))
            found = spread(given, site.tree(zeros[:count]), "the backward rule's result")
            pairs = zip(found, zeros[:count], strict=True)
            return [z if x is None else _like(x, z) for x, z in pairs if is_float(z._type)]

        models = site.arrays + example[:outputs]
        reverse = site.trace(backward, saved + models + seeds)[0]

        def rules(operands: list[Any]) -> list[Closure]:
            first_extra = len(operands) - len(forward.captures) - len(reverse.captures)
            last_extra = len(operands) - len(reverse.captures)

            def first(*xs: Any) -> list[Any]:
                ys = _inline(forward, [*xs[:count], *xs[first_extra:last_extra]])
                zeros = [
                    np.zeros_like(x) for x in (*xs[:count], *ys[:outputs], *_floats(xs[count:]))
                ]
                return [*ys, *zeros, *xs[last_extra:]]

            own = len(saved) + len(models)
            captured = own + len(_floats(operands[count:]))
            kept = [*saved, *models, *_floats(operands[count:]), *reverse.captures]

            def second(*xs: Any) -> list[Any]:
                arguments = [*xs[:own], *xs[len(kept) :], *xs[captured : len(kept)]]
                return [*_inline(reverse, arguments), *xs[own:captured]]

            return [site.adapter(first, operands), site.adapter(second, kept + seeds)]

        return site.finish([*forward.captures, *reverse.captures], rules)
