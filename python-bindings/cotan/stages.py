"""A function between Python and machine code: its IR, its graph and its kernel."""

from __future__ import annotations

import itertools
import math
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import DTypeLike

from cotan import _core, _dtypes, errors
from cotan._calls import call, compile_function, show
from cotan._trace import Closure

__all__ = ["Compiled", "Graph", "Lowered", "ShapeDtypeStruct", "compile"]

# How to flatten a call's arguments, and the structure that they must have.
_Arguments: TypeAlias = tuple[Callable[..., tuple[list[Any], _core.Structure]], _core.Structure]


@dataclass(frozen=True, init=False)
class ShapeDtypeStruct:
    """An array's type, without its elements. None stands for a dynamic extent."""

    shape: tuple[int | None, ...]
    dtype: _dtypes.DType
    weak_type: bool

    def __init__(self, shape: Any, dtype: DTypeLike, *, weak_type: bool = False) -> None:
        vars(self).update(shape=tuple(shape), dtype=_dtypes.canonical(dtype), weak_type=weak_type)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        if None in self.shape:
            raise ValueError(errors.placed(f"the size of {self} depends on its dynamic extents"))
        return math.prod(n or 0 for n in self.shape)


def _struct_of(type: _core.Type) -> ShapeDtypeStruct:
    return ShapeDtypeStruct(type[1], _dtypes.of_number(type[0]), weak_type=type[2])


@dataclass(frozen=True)
class Graph:
    """A function's ops, in Graphviz's DOT. A notebook draws it, where `dot` is installed."""

    dot: str

    def __str__(self) -> str:
        return self.dot

    def svg(self) -> str:
        done = subprocess.run(
            ["dot", "-Tsvg"], input=self.dot, capture_output=True, encoding="utf-8", check=True
        )
        return done.stdout

    def _repr_svg_(self) -> str | None:
        return self.svg() if shutil.which("dot") else None


@dataclass(frozen=True, repr=False)
class Lowered:
    """A function as IR."""

    _closure: Closure
    _results: _core.Structure
    _donated: bytes
    _arguments: _Arguments
    _memory_limit: int = 0

    def as_text(self, *, debug_info: bool = False) -> str:
        """IR that tensor-opt reads. The large arrays of a closure are its last arguments."""
        return show(self._closure.function, _core.SHOW_LOCATED if debug_info else _core.SHOW_IR)

    def __repr__(self) -> str:
        return self.as_text()

    def graph(self) -> Graph:
        """Its primitives. Those that the first result does not need have another color: for
        value_and_grad, the adjoint."""
        return Graph(show(self._closure.function, _core.SHOW_GRAPH))

    @property
    def out_info(self) -> Any:
        """The tree of results, with a ShapeDtypeStruct for each."""
        return _core.unflatten(self._results, [*map(_struct_of, self._closure.result_types)])

    def compile(self) -> Compiled:
        return Compiled(self)

    def _leaves(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        flatten, expected = self._arguments
        leaves, structure = flatten(args, kwargs)
        if structure != expected:
            wanted = _core.unflatten(expected, ["*"] * expected[::3].count(None))
            raise TypeError(errors.placed(f"expected (args, kwargs) of the form {wanted}"))
        return leaves


@dataclass(frozen=True)
class MemoryAnalysis:
    argument_size_in_bytes: int
    output_size_in_bytes: int
    temp_size_in_bytes: int


def _size_of(types: Sequence[_core.Type]) -> int:
    return sum(x.size * x.dtype.itemsize for x in map(_struct_of, types))


class Compiled:
    """A kernel for one structure and type of arguments. It may be called in jit and grad too."""

    def __init__(self, lowered: Lowered) -> None:
        closure = lowered._closure
        self._lowered = lowered
        self.as_text, self.graph = lowered.as_text, lowered.graph
        self._kernel = compile_function(closure.function, lowered._memory_limit)
        self._executable = _core.Executable(
            self._kernel,
            closure.captures,
            lowered._results,
            closure.weak,
            lowered._donated,
        )

    def memory_analysis(self) -> MemoryAnalysis:
        """What a call takes. Every extent must be static."""
        _, arguments, results = self._lowered._closure.function.signature
        return MemoryAnalysis(_size_of(arguments), _size_of(results), self._kernel.workspace_size())

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        leaves = self._lowered._leaves(args, kwargs)
        if _core.current_trace():
            return _core.unflatten(self._lowered._results, call(self._lowered._closure, leaves))
        return self._executable.run(leaves)


def _only_function(module: _core.Module) -> str:
    names = list(itertools.takewhile(bool, map(module.public_name, itertools.count())))
    if len(names) != 1:
        raise ValueError(f"name the function to compile with `entry`; the public ones are {names}")
    return str(names[0])


def compile(source: str | os.PathLike[str], entry: str | None = None) -> Compiled:
    """Compiles a function of `ct` IR, given as text or as the pathlib.Path of a file.

    The result takes an array for each argument, and gives an array, or a tuple of several.
    """
    if isinstance(source, str):
        module = _core.Module(text=source)
    else:
        module = _core.Module(path=os.fsencode(source))
    function = module.lookup(entry or _only_function(module))
    _, arguments, results = function.signature
    flatten = _core.Dispatcher(frozenset())._flatten
    return Lowered(
        Closure(function, (), bytes(len(results))),
        _core.flatten(0 if len(results) == 1 else (0,) * len(results))[1],
        b"",
        (flatten, flatten((0,) * len(arguments), {})[1]),
    ).compile()
