"""Each system, behind the interface that workloads.py uses. One is imported only when it is made."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy


@dataclass(frozen=True)
class System:
    t: Any
    np: Any
    put: Callable[[Any], Any]  # a tree of NumPy's arrays, as its own
    # A function that gives a flat list of results, when they are ready.
    compile: Callable[[Callable[..., Any]], Callable[..., list[Any]]]


def traced(name: str, wide: bool) -> System:
    t = importlib.import_module(name)
    t.config.update("jax_enable_x64", wide)

    def compile(function: Callable[..., Any]) -> Callable[..., list[Any]]:
        jitted = t.jit(lambda *arguments: t.tree.leaves(function(*arguments)))

        def call(*arguments: Any) -> list[Any]:
            results: list[Any] = jitted(*arguments)
            results[-1].block_until_ready()  # one execution fills them all
            return results

        return call

    return System(t, importlib.import_module(f"{name}.numpy"), t.device_put, compile)


def torch_system(compiles: bool) -> System:
    torch = importlib.import_module("torch")
    tree = importlib.import_module("torch.utils._pytree")

    def value_and_grad(function: Callable[..., Any], argnums: Any = 0) -> Callable[..., Any]:
        both = torch.func.grad_and_value(function, argnums)
        return lambda *arguments: both(*arguments)[::-1]

    def scan(step: Callable[..., Any], carry: Any, xs: Any, length: int = 0) -> tuple[Any, Any]:
        ys = []
        for x in [None] * length if xs is None else xs:
            carry, y = step(carry, x)
            ys.append(y)
        return carry, None if ys[0] is None else torch.stack(ys)

    t = SimpleNamespace(
        value_and_grad=value_and_grad,
        grad=torch.func.grad,
        jvp=torch.func.jvp,
        lax=SimpleNamespace(scan=scan),
    )
    same = "arange concatenate einsum exp log log1p mean reshape roll sqrt squeeze sum swapaxes"
    np = SimpleNamespace(
        **{name: getattr(torch, name) for name in f"{same} tanh tril where zeros".split()},
        max=torch.amax,
        maximum=torch.clamp_min,
        split=lambda x, parts, axis: torch.chunk(x, parts, axis),
        take_along_axis=lambda x, indices, axis: torch.gather(x, axis, indices),
    )

    def put(array: Any) -> Any:
        return torch.tensor(array if array.dtype.kind == "f" else array.astype(numpy.int64))

    def compile(function: Callable[..., Any]) -> Callable[..., list[Any]]:
        run = torch.compile(function) if compiles else function
        return lambda *arguments: tree.tree_leaves(run(*arguments))

    return System(t, np, lambda arrays: tree.tree_map(put, arrays), compile)


# Each takes whether the workload is in f64.
SYSTEMS: dict[str, Callable[[bool], System]] = {
    "Cotan": lambda wide: traced("cotan", wide),
    "JAX": lambda wide: traced("jax", wide),
    "PyTorch": lambda _: torch_system(compiles=False),
    "torch.compile": lambda _: torch_system(compiles=True),
}
