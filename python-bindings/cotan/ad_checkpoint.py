"""What reverse mode saves: limiting it, and seeing it."""

import enum
import functools
from collections.abc import Callable, Sequence
from typing import Any

from cotan import _core, errors
from cotan._autodiff import is_float
from cotan._blocks import run_blocks
from cotan._trace import Trace, as_array, name_of

__all__ = ["checkpoint", "checkpoint_policies", "print_saved_residuals", "remat", "saved_residuals"]


class checkpoint_policies(enum.Enum):
    """What a checkpoint may save from inside. Left alone, Cotan saves contractions and computes
    cheap values again where that takes less memory, which is all that any but the first means."""

    nothing_saveable = enum.auto()
    everything_saveable = enum.auto()
    dots_saveable = checkpoint_dots = enum.auto()
    dots_with_no_batch_dims_saveable = checkpoint_dots_with_no_batch_dims = enum.auto()


def checkpoint(
    fun: Callable[..., Any],
    *,
    prevent_cse: bool = True,
    policy: checkpoint_policies | None = None,
    static_argnums: int | Sequence[int] = (),
) -> Callable[..., Any]:
    """`fun`, but reverse mode saves nothing from inside it, and runs it again.

    A `policy` that lets it save something leaves the choice to Cotan, as if there were no
    checkpoint. Static arguments stay Python values. `prevent_cse` has no effect.
    """
    del prevent_cse
    if not isinstance(policy, checkpoint_policies | None):
        raise TypeError(
            errors.placed(f"policy must be in cotan.checkpoint_policies, and is {policy!r}")
        )
    if policy not in (None, checkpoint_policies.nothing_saveable):
        return fun
    given = [static_argnums] if isinstance(static_argnums, int) else static_argnums

    @functools.wraps(fun, updated=())
    def recomputed(*args: Any, **kwargs: Any) -> Any:
        static = {range(len(args))[i] for i in given}

        @functools.wraps(fun, updated=())
        def block(traced: list[Any], named: dict[str, Any]) -> Any:
            return fun(*(args[i] if i in static else x for i, x in enumerate(traced)), **named)

        dynamic = [None if i in static else x for i, x in enumerate(args)]
        return run_blocks("checkpoint", [], [block], (dynamic, kwargs))

    return recomputed


remat = checkpoint


def saved_residuals(fun: Callable[..., Any], *args: Any) -> list[str]:
    """A line for each value that the reverse derivative of `fun` by the floats in `args` saves:
    its line in the source, its op, its type and its size."""
    leaves, structure = _core.flatten(args)
    types = [as_array(x)._type for x in leaves]
    with Trace(name_of(fun), concrete=True) as trace:
        trace.order += 1
        tracers = [trace.argument(as_array(x)) for x in leaves]
        closure = trace.finish(_core.flatten(fun(*_core.unflatten(structure, tracers)))[0])
    floats = [i for i, type in enumerate(types) if is_float(type)]
    return closure.function.saved_values(floats).splitlines() if floats else []


def print_saved_residuals(fun: Callable[..., Any], *args: Any) -> None:
    """Prints saved_residuals."""
    print(*saved_residuals(fun, *args), sep="\n")
