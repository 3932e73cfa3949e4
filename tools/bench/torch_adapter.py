"""PyTorch under JAX's names, as far as the benchmarks use them. Each is PyTorch's own op."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch.nn import functional
from torch.utils import _pytree

Function = Callable[..., Any]


def same(module: Any, names: str) -> dict[str, Function]:
    return {name: getattr(module, name) for name in names.split()}


def value_and_grad(function: Function, argnums: Any = 0) -> Function:
    both = torch.func.grad_and_value(function, argnums)
    return lambda *arguments: both(*arguments)[::-1]


def scan(step: Function, carry: Any, xs: Any, length: int = 0) -> tuple[Any, Any]:
    ys = []
    for x in [None] * length if xs is None else xs:
        carry, y = step(carry, x)
        ys.append(y)
    return carry, None if ys[0] is None else torch.stack(ys)


def conv(x: Any, w: Any, strides: Any, padding: str, dimension_numbers: Any) -> Any:
    assert dimension_numbers == ("NHWC", "HWIO", "NHWC")
    y = functional.conv2d(x.movedim(-1, 1), w.permute(3, 2, 0, 1), None, strides, padding.lower())
    return y.movedim(1, -1)


def sum_pool(x: Any, start: float, add: Function, window: Any, strides: Any, padding: str) -> Any:
    assert (start, add, padding) == (0, torch.add, "VALID")
    y = functional.avg_pool2d(x.movedim(-1, 1), window[1:3], strides[1:3], divisor_override=1)
    return y.movedim(1, -1)


def segment_sum(data: Any, segments: Any, count: int) -> Any:
    return data.new_zeros((count, *data.shape[1:])).index_add(0, segments, data)


t = SimpleNamespace(
    **same(torch.func, "grad jvp vmap"),
    value_and_grad=value_and_grad,
    lax=SimpleNamespace(
        add=torch.add, scan=scan, conv_general_dilated=conv, reduce_window=sum_pool
    ),
    nn=SimpleNamespace(
        **same(functional, "log_softmax relu sigmoid silu softplus"),
        gelu=lambda x: functional.gelu(x, approximate="tanh"),
        log_sigmoid=functional.logsigmoid,
        logsumexp=torch.logsumexp,
    ),
    ops=SimpleNamespace(segment_sum=segment_sum),
    tree=SimpleNamespace(leaves=_pytree.tree_leaves, map=_pytree.tree_map),
)
np = SimpleNamespace(
    **same(torch, "abs arange concatenate cos cumsum diag einsum exp log log1p mean outer reshape"),
    **same(torch, "roll sin sqrt squeeze stack sum swapaxes tanh tril where zeros zeros_like"),
    linalg=SimpleNamespace(norm=lambda x, axis, keepdims: torch.norm(x, 2, axis, keepdims)),
    max=torch.amax,
    maximum=torch.clamp_min,
    split=lambda x, parts, axis: torch.chunk(x, parts, axis),
    std=lambda x, axis: torch.std(x, axis, correction=0),
    take_along_axis=lambda x, indices, axis: torch.gather(x, axis, indices),
)
