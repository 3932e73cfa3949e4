"""Tracing: running a Python function on stand-ins for its arrays, to build a function of the IR.

Each thread has a stack of traces, and an op joins the innermost. A trace makes a further argument
of any array from outside that its function uses, so every traced function stands alone.
"""

from __future__ import annotations

import itertools
import math
import operator
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray

import cotan
from cotan import _core, _dtypes, errors
from cotan._array import Array, ConcreteArray

# An array with more elements is an argument of the function, and is never part of its IR.
LARGEST_CONSTANT = 64
# A rule that calls its own function is traced again for each order of derivative, up to this one.
HIGHEST_ORDER = 5


@dataclass(slots=True)
class Recipe:
    """How to compute some tracers again, in another trace or outside any."""

    run: Callable[..., Sequence[Any]]
    operands: Sequence[Any]
    results: Sequence[Any] | None = None

    def evaluate(self) -> Sequence[Any]:
        """Runs, at once, this recipe and those it needs. A chain may be too long for recursion."""
        stack = [self]
        with within(None):
            while self.results is None:
                top = stack[-1]
                recipes = (x.recipe for x in top.operands if isinstance(x, Tracer))
                if waiting := [r for r in recipes if r and r.results is None]:
                    stack += waiting
                elif stack.pop().results is None:
                    top.results = top.run(*(_known(x) for x in top.operands))
                    top.operands = ()
        return self.results


def _known(x: object) -> object:
    return x.concrete() if isinstance(x, Tracer) else x


def _same(x: object) -> tuple[object]:
    return (x,)


class Tracer(Array):
    """A stand-in for an array, in a function that is being traced."""

    __slots__ = ("active", "owner", "position", "recipe", "value")
    __hash__ = None  # type: ignore[assignment]

    def __init__(
        self, trace: Trace, value: _core.Value, recipe: Recipe | None = None, position: int = 0
    ) -> None:
        self.owner, self.value = trace, value
        # In a concrete trace all have a recipe, but a rule's tangents. In any other, extents have.
        self.recipe, self.position = recipe, position
        self.active = False  # in a concrete trace: whether it may have a derivative

    @property
    def _type(self) -> _core.Type:
        if self.owner.open:
            return self.value.type
        return _core.as_array(self.escaped())._type

    @property
    def shape(self) -> tuple[Any, ...]:
        extents = self._type[1]
        if None not in extents:
            return extents
        return tuple(self._extent(axis) if n is None else n for axis, n in enumerate(extents))

    def _extent(self, axis: int) -> Tracer:
        """A dynamic extent, as a weak integer. Those known to be equal are one object."""
        trace = current()
        value = trace.lift(cotan.ops.dim(self, axis=axis)).value.weaken()
        extent = Tracer(trace, value, Recipe(lambda x: (x._extent(axis),), (self,)))
        return trace.extents.setdefault(value.identity, extent)

    def concrete(self) -> object:
        if self.owner.concrete and not self.recipe:
            message = (
                "a rule is traced before its tangents or cotangents have values. Use "
                "cotan.lax.cond to branch on one, and cotan.debug.print to see it"
            )
            raise errors.ConcretizationTypeError(errors.placed(message))
        if not self.owner.concrete or not self.recipe:
            raise errors.ConcretizationTypeError(
                errors.placed(
                    f"the value of {self!r} is not known while it is traced for jit or a loop. To "
                    "branch on it, use cotan.lax.cond or cotan.numpy.where; if it comes from an "
                    "argument that seldom changes, name that in static_argnums"
                )
            )
        return self.recipe.evaluate()[self.position]

    def escaped(self) -> object:
        """What it stands for outside its trace, which only a finished concrete one can say."""
        if self.owner.concrete and not self.owner.open:
            return self.concrete()
        raise errors.UnexpectedTracerError(
            errors.placed(
                f"an array that was traced in {self.owner.name}() is used outside that call. "
                "Return it from the function, in place of storing it"
            )
        )

    def _to_numpy(self, *, keeps_derivative: bool = False) -> NDArray[Any]:
        if not self.owner.open:
            return _core.as_array(self.escaped())._to_numpy()
        if keeps_derivative and self.active and _dtypes.is_float(self.dtype):
            raise errors.ConcretizationTypeError(
                errors.placed(
                    "converting an array to Python or NumPy would lose its derivative. If that "
                    "is meant, apply cotan.lax.stop_gradient first"
                )
            )
        return _core.as_array(self.concrete())._to_numpy()

    def __repr__(self) -> str:
        if self.owner.concrete:
            with suppress(errors.ConcretizationTypeError):  # a rule's tangent has no value
                return f"Traced({_core.as_array(self.concrete())!r})"
        if not self.owner.open:
            return f"Traced<from {self.owner.name}(), which has returned>"
        extents = ",".join("?" if n is None else str(n) for n in self._type[1])
        return f"Traced<{self.dtype}[{extents}]>"

    def __format__(self, spec: str) -> str:
        return format(self._to_numpy(), spec) if spec else repr(self)

    def _alias(self) -> Tracer:
        alias = Tracer(self.owner, self.value, self.recipe, self.position)
        alias.active = self.active
        return alias

    def _rebind(self, other: Array, /) -> None:
        for field in Tracer.__slots__:
            setattr(self, field, getattr(other, field))

    __copy__ = _alias

    def __deepcopy__(self, memo: object) -> Tracer:
        return self._alias()


def as_array(x: object) -> Array:
    return x if isinstance(x, Array) else _core.as_array(x)


class Extent(int):
    """An operand that the op needs to be an extent, as a slice's bound is, and not mere data."""


_core.registry[Extent] = (lambda n: ((), int(n)), lambda n, _: Extent(n))


def is_symbolic(x: object) -> bool:
    """Whether `x` is traced, with no value to be had."""
    return type(x) is Tracer and not x.owner.concrete


def as_extent(n: Any) -> Any:
    """An integer, unless it is a dynamic extent."""
    return n if is_symbolic(n) else operator.index(n)


def snapshot(x: object) -> Array:
    """An array that keeps its value when `x` is rebound or deleted, or its lender changes it."""
    array = as_array(x)
    borrowed = isinstance(array, ConcreteArray) and array._borrowed
    return _core.copy_array(array, array.weak_type) if borrowed else array._alias()


def _same_bits(a: Array, b: Array) -> bool:
    bits = f"u{a.itemsize}"
    return a._type == b._type and numpy.array_equal(
        a._to_numpy().view(bits), b._to_numpy().view(bits)
    )


@dataclass(frozen=True)
class Closure:
    """A function of the IR, with the arrays that it takes after the caller's own."""

    function: _core.Function
    captures: Sequence[Any]
    weak: bytes  # whether each result is

    @property
    def result_types(self) -> list[_core.Type]:
        types = self.function.signature[2]
        return [(t[0], t[1], bool(weak)) for t, weak in zip(types, self.weak, strict=True)]


class Trace:
    """A function under construction. It is the innermost trace inside its `with` block.

    A `concrete` trace can also compute its tracers' values on demand, which lets Python branch on
    them. A `lasting` one is for jit, which traces once; the others are traced anew for each call,
    so they take even small arrays and floats as arguments, and one kernel serves every value.
    `order` is how many derivatives may be taken of it, and so how deep to trace custom rules.
    """

    def __init__(self, name: str, *, concrete: bool = False, lasting: bool = False) -> None:
        parent = self.parent = _core.current_trace()
        self.name = name
        self.concrete: bool = concrete and (parent is None or parent.concrete)
        self.lasting: bool = parent.lasting if parent else lasting
        self.module: _core.Module = parent.module if parent else _core.Module()
        self.numbers: Iterator[int] = parent.numbers if parent else itertools.count(1)
        self.order: int = parent.order if parent else 0
        self.dynamic: bool = parent.dynamic if parent else False
        symbol = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
        symbol = symbol if symbol[:1].isalpha() else "main"
        # No Python name has a dot, so neither do the names that the library derives from them.
        self.builder = _core.Builder(
            self.module, f"{symbol}.{next(self.numbers)}" if parent else symbol
        )
        self.open = self.locates = True
        self.captures: list[Any] = []
        self.extents: dict[int, Tracer] = {}
        # By what identifies an array from outside: its tracer here, and its capture.
        self._captured: dict[object, Tracer] = {}
        self._sources: dict[object, Array] = {}
        self._kept: list[object] = []  # so that no other array takes their identities
        self._place = ("", 0)

    def __enter__(self) -> Trace:
        _core.swap_trace(self)
        return self

    def __exit__(self, *_: object) -> None:
        _core.swap_trace(self.parent)
        self.open = False
        self.builder.discard()
        self.extents, self._captured, self._sources, self._kept = {}, {}, {}, []

    def locate(self) -> None:
        """Gives the user's line to what is built next."""
        place = errors.user_place()
        if place != self._place and self.locates:
            self._place = place
            self.builder.locate(os.fsencode(place[0]), place[1])

    def parameter(self, type: _core.Type) -> Tracer:
        """The next argument. All of them come before the function runs."""
        self.dynamic = self.dynamic or None in type[1]
        return Tracer(self, self.builder.argument(type))

    def argument(self, source: Array) -> Tracer:
        """The next argument, which will be this array."""
        tracer = self.parameter(source._type)
        if self.concrete:
            tracer.recipe = Recipe(_same, (source,))
            tracer.active = isinstance(source, Tracer) and source.active
        return tracer

    def lift(self, x: object) -> Tracer:
        """What stands for an array or a number in this trace."""
        if type(x) is Tracer:
            return x if x.owner is self else self._lift_outer(x)
        if type(x) is float and not self.lasting:
            known = self._captured.get(x.hex())
            return self._capture(x.hex(), _core.as_array(x)) if known is None else known
        if isinstance(x, int):
            recipe = Recipe(_same, (x,))
            return Tracer(self, self.builder.constant(x), recipe if self.concrete else None)
        array = _core.as_array(x)
        if self.lasting and math.prod(array.shape) <= LARGEST_CONSTANT:
            return Tracer(self, self.builder.constant(array))
        key = array._identity if array is x else id(x)
        known = self._captured.get(key)
        # The function runs after it has been traced, by when a lender may have changed its array.
        steady = self.lasting or not array._borrowed
        if known is not None and (steady or _same_bits(self._sources[key], array)):
            return known
        self._kept += x, array._alias()
        return self._capture(key, array._alias() if self.lasting else snapshot(array))

    def _lift_outer(self, x: Tracer) -> Tracer:
        if x.value in self._captured:
            return self._captured[x.value]
        if x.recipe and not x.owner.concrete:
            # An argument is never an extent, so an extent is computed again from the shapes here.
            self._captured[x.value] = self.lift(x.recipe.run(*x.recipe.operands)[x.position])
            return self._captured[x.value]
        if x.owner.open and x.owner.module is self.module:
            return self._capture(x.value, x._alias())
        return self.lift(x.escaped())

    def _capture(self, key: object, source: Array) -> Tracer:
        self._captured[key], self._sources[key] = self.argument(source), source
        self.captures.append(source)
        return self._captured[key]

    def emit(
        self,
        build: Callable[[list[_core.Value]], list[_core.Value]],
        operands: Sequence[Any],
        run: Callable[..., Sequence[Any]] | None = None,
        *,
        differentiable: bool = True,
    ) -> list[Tracer]:
        """Adds what `build` makes of the operands. `run` does the same outside this trace."""
        lifted = [self.lift(x) for x in operands]
        self.locate()
        values = build([x.value for x in lifted])
        if self.concrete and run:
            recipe = Recipe(run, [x._alias() for x in lifted])
            results = [Tracer(self, value, recipe, i) for i, value in enumerate(values)]
            active = differentiable and any(x.active for x in lifted)
            for x in results:
                x.active = active and _dtypes.is_float(x.dtype)
            return results
        if self.dynamic and run and len(values) == 1 and values[0].is_extent:
            return [Tracer(self, values[0], Recipe(run, operands))]
        return [Tracer(self, value) for value in values]

    def finish(self, results: Sequence[Any]) -> Closure:
        values = [self.lift(x).value for x in results]
        weak = bytes(value.type[2] for value in values)
        return Closure(self.builder.finish(values), self.captures, weak)


def current() -> Trace:
    trace = _core.current_trace()
    if trace is None:
        raise errors.UnexpectedTracerError(errors.placed("a traced array is used outside its call"))
    return trace


@contextmanager
def within(trace: Trace | None) -> Iterator[None]:
    """Makes a trace the innermost for a while; None runs ops at once."""
    outer = _core.swap_trace(trace)
    try:
        yield
    finally:
        _core.swap_trace(outer)


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", None) or type(function).__name__)


def trace_function(
    function: Callable[..., Any],
    types: Sequence[_core.Type],
    name: str = "",
    *,
    lasting: bool = False,
    exported: bool = False,
) -> tuple[Closure, _core.Structure]:
    """Traces a function of arrays of these types. Also gives the structure of its results.

    The IR of an `exported` one is handed on, so that anything may differentiate it.
    """
    with Trace(name or name_of(function), lasting=lasting) as trace:
        trace.order += HIGHEST_ORDER if exported else 0
        results, structure = _core.flatten(function(*map(trace.parameter, types)))
        return trace.finish(results), structure
