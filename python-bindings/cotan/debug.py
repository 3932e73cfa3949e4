"""Looking inside a kernel as it runs. For NaNs, see the setting jax_debug_nans."""

import builtins
from collections.abc import Callable
from typing import Any

from cotan import _core
from cotan._callbacks import Call, flatten_arguments, register
from cotan._calls import staged
from cotan._primitive import ops
from cotan._trace import as_array

__all__ = ["callback", "print"]


def callback(
    callback: Callable[..., Any], /, *args: Any, ordered: bool = False, **kwargs: Any
) -> None:
    """Calls a Python function on NumPy arrays, each time that a kernel reaches this point.

    Calls are always in order. Under vmap there is one for each lane.
    """
    del ordered
    leaves, arguments = flatten_arguments(args, kwargs)
    call = Call(callback, arguments, None)

    def build(*operands: Any) -> None:
        ops.print(*operands, name=register(call))

    if _core.current_trace():
        staged(build, leaves, "callback")
    else:
        call([as_array(x) for x in leaves], [])


def _print(fmt: str, /, *args: Any, **kwargs: Any) -> None:
    builtins.print(fmt.format(*args, **kwargs))


def print(fmt: str, /, *args: Any, ordered: bool = False, **kwargs: Any) -> None:
    """Prints `fmt.format(*args, **kwargs)`, each time that a kernel reaches this point."""
    callback(_print, fmt, *args, ordered=ordered, **kwargs)
