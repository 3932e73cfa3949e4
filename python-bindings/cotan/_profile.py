"""Where a compiled function spends its time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from cotan._calls import compile_function
from cotan._jit import Jitted, jit
from cotan.stages import Compiled


@dataclass(frozen=True)
class KernelProfile:
    """Ops that were fused into one loop. Each figure is the total over one call."""

    name: str
    lines: str
    runs: int
    seconds: float
    flops: float
    bytes: float
    roofline: float  # the least time that these flops or these bytes need, over its time


@dataclass(frozen=True, repr=False)
class Profile:
    kernels: tuple[KernelProfile, ...]  # the slowest first
    seconds: float
    peak_flops: float
    table: str

    def __repr__(self) -> str:
        return self.table.rstrip()


def profile(fun: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Profile:
    """Compiles a function with timers, and calls it on these arguments for a third of a second.

    The result prints as a table of its kernels. No argument is donated.
    """
    if isinstance(fun, Compiled):
        lowered = fun._lowered
    else:
        lowered = (fun if isinstance(fun, Jitted) else jit(fun)).lower(*args, **kwargs)
    arrays = [*lowered._leaves(args, kwargs), *lowered._closure.captures]
    kernel = compile_function(lowered._closure.function, lowered._memory_limit, arrays, True)
    rows, seconds, peak_flops, table = kernel.profile(arrays)
    return Profile(tuple(KernelProfile(*row) for row in rows), seconds, peak_flops, table)


@contextmanager
def named_scope(name: str) -> Iterator[None]:
    """Changes nothing, as a block or as a decorator: profiles and errors name source lines."""
    if not isinstance(name, str):
        raise TypeError(f"a scope's name must be a string, and is {name!r}")
    yield
