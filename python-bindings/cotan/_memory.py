"""Choosing how many snapshots loops keep, to stay within a limit on memory."""

import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

from cotan import errors
from cotan._calls import compile_function
from cotan._trace import Closure

# For the loops that name no number themselves; 0 leaves each to its own default.
_default: ContextVar[int] = ContextVar("snapshots", default=0)
_MOST_SNAPSHOTS = 1 << 20


def snapshots_for(given: int | None, steps: object) -> int:
    """The number for a loop, whose steps are an int if they are known."""
    if given is None:
        return 0 if isinstance(steps, int) and steps <= _default.get() else _default.get()
    if operator.index(given) < 1:
        raise ValueError(errors.placed(f"snapshots must be 1 or more, and is {given}"))
    return given


def fit(
    whole: Closure, trace: Callable[[], Closure], arguments: Sequence[Any], limit: int
) -> Closure:
    """`whole` if its workspace is within the limit, else the function with fewer snapshots."""

    def size(closure: Closure) -> int:
        return compile_function(closure.function).workspace_size([*arguments, *closure.captures])

    def with_snapshots(count: int) -> tuple[Closure, int]:
        token = _default.set(count)
        try:
            closure = trace()
        finally:
            _default.reset(token)
        return closure, size(closure)

    whole_size = size(whole)
    if whole_size <= limit:
        return whole
    best, least = with_snapshots(1)
    if least > limit:
        message = f"memory_limit is {limit} bytes, and the least is {min(least, whole_size)}"
        raise MemoryError(errors.placed(message))
    # Memory grows about linearly with the snapshots, so each guess comes from the last.
    count, probe = 0, 65
    while probe > 1 and probe != count:
        closure, needed = with_snapshots(probe)
        guess = 1 + (probe - 1) * (limit - least) // max(needed - least, 1)
        if needed <= limit:
            best = closure
            if count:
                break
        count, probe = probe, min(guess, _MOST_SNAPSHOTS if needed <= limit else probe - 1)
    return best
