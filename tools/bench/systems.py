"""Each system, behind the interface that workloads.py uses. It is imported when it is made."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy

Function = Callable[..., Any]


class System:
    """NumPy, which has no transforms, and what the others leave as it is."""

    t: Any = None
    np: Any = numpy
    version = f"of NumPy {numpy.__version__}"

    def reset(self, dtype: str) -> None:
        """Prepares for a program in this dtype."""

    def put(self, arrays: Any) -> Any:
        """A tree of NumPy's arrays, as its own."""
        return arrays

    def compile(self, function: Function, **options: Any) -> Any:
        """A function that gives a flat list of results, as NumPy's programs already do."""
        return function

    def waiting(self, function: Function) -> Function:
        """A function that returns only when its results are ready."""
        return function


class Traced(System):
    def __init__(self, package: str) -> None:
        self.t, self.np = map(importlib.import_module, (package, f"{package}.numpy"))
        self.version = self.t.__version__
        # What a process does once is no part of a program's first call.
        self.t.jit(self.t.grad(self.np.tanh))(1.0).block_until_ready()

    def reset(self, dtype: str) -> None:
        self.t.config.update("jax_enable_x64", dtype == "float64")

    def put(self, arrays: Any) -> Any:
        return self.t.block_until_ready(self.t.device_put(arrays))

    def compile(self, function: Function, **options: Any) -> Any:
        def main(*arguments: Any) -> Any:
            return self.t.tree.leaves(function(*arguments))

        return self.t.jit(main, **options)


class Jax(Traced):
    def waiting(self, function: Function) -> Function:
        def call(*arguments: Any) -> Any:
            results = function(*arguments)
            results[-1].block_until_ready()  # one execution fills them all
            return results

        return call


class Torch(System):
    def __init__(self, compiles: bool) -> None:
        self.torch, adapter = map(importlib.import_module, ("torch", "torch_adapter"))
        self.t, self.np, self.version = adapter.t, adapter.np, str(self.torch.__version__)
        self.tensor, self.compiles = adapter.tensor, compiles

    def reset(self, dtype: str) -> None:
        self.torch.set_default_dtype(getattr(self.torch, dtype))
        if self.compiles:  # or a function seen at two sizes would get dynamic shapes
            self.torch.compiler.reset()

    def put(self, arrays: Any) -> Any:
        return self.t.tree.map(self.tensor, arrays)

    def compile(self, function: Function, **options: Any) -> Any:
        run = self.torch.compile(function) if self.compiles else function
        return lambda *arguments: self.t.tree.leaves(run(*arguments))


SYSTEMS: dict[str, Callable[[], System]] = {
    "Cotan": partial(Traced, "cotan"),
    "JAX": partial(Jax, "jax"),
    "PyTorch": partial(Torch, compiles=False),
    "torch.compile": partial(Torch, compiles=True),
    "OpenBLAS": System,
}
