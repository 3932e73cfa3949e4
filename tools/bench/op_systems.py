"""Cotan, JAX and PyTorch under the names that op_cases.py uses. Each is imported only when made."""

# ruff: noqa: ANN401

import importlib
import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy

Function = Callable[..., Any]
EPSILON = 1e-5


class Traced:
    """A system with JAX's transforms."""

    def __init__(self, package: str) -> None:
        self.package: Any = importlib.import_module(package)
        self.np, self.nn, self.lax, self.random = (
            importlib.import_module(f"{package}.{name}") for name in ("numpy", "nn", "lax", "random")
        )

    def add_at(self, x: Any, indices: Any, updates: Any) -> Any:
        return x.at[indices].add(updates)

    def put(self, array: Any) -> Any:
        return self.package.device_put(array)

    def get(self, array: Any) -> Any:
        return numpy.asarray(array)

    def forward(self, function: Function) -> Function:
        return self.compiled(lambda *arguments: [function(*arguments)])

    def backward(self, function: Function, floats: list[int]) -> Function:
        """Takes a cotangent, then the arguments. Gives the result, then the floats' cotangents."""

        def both(cotangent: Any, *arguments: Any) -> list[Any]:
            def of_floats(*varied: Any) -> Any:
                merged = dict(enumerate(arguments)) | dict(zip(floats, varied, strict=True))
                return function(*merged.values())

            result, pull_back = self.package.vjp(of_floats, *(arguments[i] for i in floats))
            return [result, *pull_back(cotangent)]

        return self.compiled(both)

    def compiled(self, function: Function) -> Function:
        jitted: Function = self.package.jit(function)
        return jitted


class Jax(Traced):
    """jax.nn lacks some layers, which are written here as Flax and Optax write them."""

    def __init__(self) -> None:
        super().__init__("jax")
        layers = ("cross_entropy", "layer_norm", "rms_norm", "dropout", "max_pool", "avg_pool")
        own = {name: getattr(self, name) for name in layers}
        self.nn: Any = SimpleNamespace(**vars(self.nn), **own)

    def compiled(self, function: Function) -> Function:
        jitted = super().compiled(function)

        def call(*arguments: Any) -> Any:
            results = jitted(*arguments)
            results[-1].block_until_ready()  # One execution fills them all.
            return results

        return call

    def cross_entropy(self, logits: Any, labels: Any) -> Any:
        chosen = self.np.take_along_axis(logits, labels[:, None], 1)[:, 0]
        return self.np.mean(self.nn.logsumexp(logits, 1) - chosen)

    def rms_norm(self, x: Any, scale: Any) -> Any:
        return x * self.lax.rsqrt(self.np.mean(x * x, -1, keepdims=True) + EPSILON) * scale

    def layer_norm(self, x: Any, scale: Any, bias: Any) -> Any:
        return self.rms_norm(x - self.np.mean(x, -1, keepdims=True), scale) + bias

    def dropout(self, key: Any, x: Any, rate: float) -> Any:
        return self.np.where(self.random.bernoulli(key, 1 - rate, x.shape), x / (1 - rate), 0)

    def max_pool(
        self, x: Any, sizes: Any, strides: Any, padding: Any = None, channels_last: bool = True
    ) -> Any:
        def spread(spatial: Any, other: Any) -> Any:
            return (other, *spatial, other) if channels_last else (other, other, *spatial)

        widths = spread(padding, (0, 0)) if padding else "VALID"
        return self.lax.reduce_window(
            x, -math.inf, self.lax.max, spread(sizes, 1), spread(strides, 1), widths
        )

    def avg_pool(self, x: Any, sizes: Any, strides: Any) -> Any:
        sums = self.lax.reduce_window(x, 0.0, self.lax.add, (1, *sizes, 1), (1, *strides, 1))
        return sums / math.prod(sizes)


def torch_numpy(torch: Any) -> SimpleNamespace:
    same = "where exp tanh sin log sum argmax swapaxes flip roll concatenate cumsum einsum"
    return SimpleNamespace(
        **{name: getattr(torch, name) for name in same.split()},
        max=torch.amax,
        var=lambda x, axis: torch.var(x, axis, correction=0),
        pad=lambda x, width: torch.nn.functional.pad(x, (width,) * 2 * x.ndim),
        take=lambda x, indices, axis: torch.index_select(x, axis, indices),
        take_along_axis=lambda x, indices, axis: torch.gather(x, axis, indices),
        sort=lambda x, axis: torch.sort(x, axis)[0],
    )


def torch_nn(functional: Any) -> SimpleNamespace:
    def pool(native: Function) -> Function:
        def apply(
            x: Any, sizes: Any, strides: Any, padding: Any = None, channels_last: bool = True
        ) -> Any:
            widths = [before for before, _ in padding] if padding else 0
            if not channels_last:
                return native(x, sizes, strides, widths)
            return native(x.movedim(-1, 1), sizes, strides, widths).movedim(1, -1)

        return apply

    def attention(*heads: Any, is_causal: bool) -> Any:
        swapped = (x.transpose(1, 2) for x in heads)
        return functional.scaled_dot_product_attention(*swapped, is_causal=is_causal).transpose(1, 2)

    same = "relu sigmoid softmax log_softmax cross_entropy"
    return SimpleNamespace(
        **{name: getattr(functional, name) for name in same.split()},
        gelu=lambda x, approximate=True: functional.gelu(
            x, approximate="tanh" if approximate else "none"
        ),
        layer_norm=lambda x, scale, bias: functional.layer_norm(x, scale.shape, scale, bias),
        rms_norm=lambda x, scale: functional.rms_norm(x, scale.shape, scale, EPSILON),
        dropout=lambda key, x, rate: functional.dropout(x, rate),
        max_pool=pool(functional.max_pool2d),
        avg_pool=pool(functional.avg_pool2d),
        dot_product_attention=attention,
    )


class Torch:
    """Eager, through PyTorch's own op for each. A view is made contiguous, as the others' are."""

    def __init__(self) -> None:
        torch = self.package = importlib.import_module("torch")
        self.np, self.nn = torch_numpy(torch), torch_nn(torch.nn.functional)
        self.lax = SimpleNamespace(top_k=torch.topk, conv_general_dilated=self.conv)
        self.random = SimpleNamespace(
            key=lambda seed: None,
            uniform=lambda key, shape: torch.rand(shape),
            normal=lambda key, shape: torch.randn(shape),
        )

    def conv(
        self,
        x: Any,
        w: Any,
        strides: Any,
        padding: Any,
        dimension_numbers: tuple[str, str, str],
        feature_group_count: int,
    ) -> Any:
        native = getattr(self.package.nn.functional, f"conv{len(strides)}d")
        options = (None, strides, [before for before, _ in padding], 1, feature_group_count)
        if dimension_numbers[0][1] == "C":
            return native(x, w, *options)
        return native(x.movedim(-1, 1), w.movedim((-1, -2), (0, 1)), *options).movedim(1, -1)

    def add_at(self, x: Any, indices: Any, updates: Any) -> Any:
        return x.index_add(0, indices, updates)

    def put(self, array: Any) -> Any:
        tensor = self.package.tensor(array)
        return tensor if tensor.is_floating_point() else tensor.long()

    def get(self, tensor: Any) -> Any:
        return tensor.detach().numpy()

    def forward(self, function: Function) -> Function:
        return lambda *arguments: [function(*arguments).contiguous()]

    def backward(self, function: Function, floats: list[int]) -> Function:
        def both(cotangent: Any, *arguments: Any) -> list[Any]:
            varied = [arguments[i].requires_grad_() for i in floats]
            result = function(*arguments)
            gradients = self.package.autograd.grad(result, varied, cotangent)
            return [x.contiguous() for x in (result, *gradients)]

        return both


SYSTEMS: dict[str, Callable[[], Traced | Torch]] = {
    "cotan": lambda: Traced("cotan"),
    "jax": Jax,
    "torch": Torch,
}
