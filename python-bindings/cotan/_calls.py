"""Calling a function of the IR: it joins the current trace, or else it is compiled and run."""

import functools
import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

from cotan import _core, config
from cotan._array import Array
from cotan._trace import Closure, Trace, as_array, trace_function

# Guards every finished module, and keeps a fork from copying LLVM in the middle of its work.
library_lock = threading.RLock()
os.register_at_fork(
    before=library_lock.acquire,
    after_in_parent=library_lock.release,
    after_in_child=library_lock._at_fork_reinit,  # type: ignore[attr-defined]
)

# The kernels of functions that are traced anew for each call, by their IR; the oldest is first.
_kernels: OrderedDict[tuple[bytes, int], _core.Kernel] = OrderedDict()
_MOST_KERNELS = 512


def show(function: _core.Function, view: int) -> str:
    with library_lock:
        return function.show(view)


def _serve(
    callbacks: dict[str, Any], name: str, message: str, inputs: list[Array], types: list[Any]
) -> list[Any]:
    """Answers a kernel's call of its host."""
    if name in callbacks:
        return list(callbacks[name](inputs, types))
    if name != "print":
        raise LookupError(f"the host supplies no function {name!r}")
    print(*[f"{message}:" if inputs else message] if message else [], *inputs)
    return []


def compile_function(
    function: _core.Function,
    memory_limit: int = 0,
    arguments: Sequence[Any] = (),
    profile: bool = False,
) -> _core.Kernel:
    """A limit holds for a call on `arguments`."""
    server = functools.partial(_serve, function.module.callbacks)
    with library_lock:
        oracle, debug_nans = config.read("cotan_oracle"), config.read("jax_debug_nans")
        return function.compile(oracle, debug_nans, server, memory_limit, arguments, profile)


def _cached_kernel(function: _core.Function) -> _core.Kernel:
    with library_lock:
        # A function's name has the number of its trace, which says nothing of what it does.
        text = show(function, _core.SHOW_LOCATED).replace(f"@{function.signature[0]}(", "", 1)
        key = hashlib.blake2b(os.fsencode(text)).digest(), config.state()
        if key not in _kernels:
            _kernels[key] = compile_function(function)
        _kernels.move_to_end(key)
        if len(_kernels) > _MOST_KERNELS:
            _kernels.popitem(last=False)
        return _kernels[key]


def forget_kernels() -> None:
    with library_lock:
        _kernels.clear()


def invoke(trace: Trace, closure: Closure, arguments: list[_core.Value]) -> list[_core.Value]:
    """Inlines a function in a trace, on these arguments and then its captures."""
    captures = [trace.lift(x).value for x in closure.captures]
    function = closure.function
    if function.module is not trace.module:
        with library_lock:
            function = trace.module.import_function(function)
    results = trace.builder.invoke(function, arguments + captures)
    return [x.weaken() if weak else x for x, weak in zip(results, closure.weak, strict=True)]


def call(closure: Closure, arguments: Sequence[Any]) -> list[Array]:
    """The results of a function on these arguments, then its captures."""
    operands = [*arguments, *closure.captures]
    trace = _core.current_trace()
    if trace is None:
        structure = _core.flatten([0] * len(closure.weak))[1]
        kernel = _cached_kernel(closure.function)
        results: list[Array] = _core.Executable(kernel, (), structure, closure.weak, b"").run(
            operands
        )
        return results
    bare = Closure(closure.function, (), closure.weak)
    return [
        *trace.emit(
            lambda values: invoke(trace, bare, values), operands, lambda *xs: call(bare, xs)
        )
    ]


def staged(function: Callable[..., Any], operands: Sequence[Any], name: str = "") -> Any:
    """Calls a function on arrays whose values it cannot see, as jit and loops need.

    Inside such a trace it just runs. Elsewhere it is traced in a new one, then called.
    """
    outer = _core.current_trace()
    if outer and not outer.concrete:
        return function(*map(outer.lift, operands))
    closure, structure = trace_function(function, [as_array(x)._type for x in operands], name)
    return _core.unflatten(structure, call(closure, operands))
