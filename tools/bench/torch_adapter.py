"""PyTorch under JAX's names, as far as the benchmarks use them. Each is PyTorch's own op."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from op_layers import EPSILON
from torch.nn import functional
from torch.utils import _pytree

Function = Callable[..., Any]


def same(module: Any, names: str) -> dict[str, Function]:
    return {name: getattr(module, name) for name in names.split()}


def tensor(array: Any) -> Any:
    return torch.tensor(array, dtype=torch.int64 if array.dtype.kind == "i" else None)


def value_and_grad(function: Function, argnums: Any = 0) -> Function:
    both = torch.func.grad_and_value(function, argnums)
    return lambda *arguments: both(*arguments)[::-1]


def scan(step: Function, carry: Any, xs: Any, length: int = 0) -> tuple[Any, Any]:
    ys = []
    for x in [None] * length if xs is None else xs:
        carry, y = step(carry, x)
        ys.append(y)
    return carry, None if ys[0] is None else torch.stack(ys)


def vjp(function: Function, *arguments: Any) -> tuple[Any, Function]:
    """Through autograd, which costs less for each call than torch.func does."""
    result = function(*(x.requires_grad_() for x in arguments))
    return result, lambda cotangent: torch.autograd.grad(result, arguments, cotangent)


def conv(
    x: Any, w: Any, strides: Any, padding: Any, dimension_numbers: Any, feature_group_count: int = 1
) -> Any:
    native = getattr(functional, f"conv{len(strides)}d")
    widths = padding.lower() if isinstance(padding, str) else [before for before, _ in padding]
    options = None, strides, widths, 1, feature_group_count
    if dimension_numbers[0][1] == "C":
        return native(x, w, *options)
    return native(x.movedim(-1, 1), w.movedim((-1, -2), (0, 1)), *options).movedim(1, -1)


def pool(native: Function) -> Function:
    def apply(
        x: Any, sizes: Any, strides: Any, padding: Any = (), channels_last: bool = True
    ) -> Any:
        options = sizes, strides, [before for before, _ in padding] or 0
        if channels_last:
            return native(x.movedim(-1, 1), *options).movedim(1, -1)
        return native(x, *options)

    return apply


def attention(*heads: Any, is_causal: bool) -> Any:
    swapped = (x.transpose(1, 2) for x in heads)
    return functional.scaled_dot_product_attention(*swapped, is_causal=is_causal).transpose(1, 2)


def sum_pool(x: Any, start: float, add: Function, window: Any, strides: Any, padding: str) -> Any:
    assert (start, add, padding) == (0, torch.add, "VALID")
    y = functional.avg_pool2d(x.movedim(-1, 1), window[1:3], strides[1:3], divisor_override=1)
    return y.movedim(1, -1)


def segment_sum(data: Any, segments: Any, count: int) -> Any:
    return data.new_zeros((count, *data.shape[1:])).index_add(0, segments, data)


t = SimpleNamespace(
    **same(torch.func, "grad jvp vmap"),
    value_and_grad=value_and_grad,
    vjp=vjp,
    eval_shape=lambda function, *arrays: function(*map(tensor, arrays)),
    lax=SimpleNamespace(
        **same(torch, "add erf lgamma rsqrt"),
        top_k=torch.topk,
        scan=scan,
        conv_general_dilated=conv,
        reduce_window=sum_pool,
    ),
    nn=SimpleNamespace(
        **same(functional, "cross_entropy log_softmax relu sigmoid silu softmax softplus"),
        gelu=lambda x: functional.gelu(x, approximate="tanh"),
        log_sigmoid=functional.logsigmoid,
        logsumexp=torch.logsumexp,
        stored=lambda x: x.detach().contiguous(),
        add_at=lambda x, indices, updates: x.index_add(0, indices, updates),
        layer_norm=lambda x, scale, bias: functional.layer_norm(x, scale.shape, scale, bias),
        rms_norm=lambda x, scale: functional.rms_norm(x, scale.shape, scale, EPSILON),
        dropout=lambda key, x, rate: functional.dropout(x, rate),
        max_pool=pool(functional.max_pool2d),
        avg_pool=pool(functional.avg_pool2d),
        dot_product_attention=attention,
    ),
    random=SimpleNamespace(
        key=lambda seed: None,
        uniform=lambda key, shape: torch.rand(shape),
        normal=lambda key, shape: torch.randn(shape),
        randint=lambda key, shape, low, high, _: torch.randint(low, high, shape, dtype=torch.int32),
        categorical=lambda key, logits: torch.multinomial(logits.softmax(-1), 1),
    ),
    ops=SimpleNamespace(segment_sum=segment_sum),
    tree=SimpleNamespace(leaves=_pytree.tree_leaves, map=_pytree.tree_map),
)
np = SimpleNamespace(
    **same(torch, "abs arange concatenate cos cumsum diag einsum exp log log1p mean outer reshape"),
    **same(torch, "roll sin sqrt squeeze stack sum swapaxes tanh tril where zeros zeros_like"),
    **same(torch, "arctan2 argmax argsort flip prod searchsorted"),
    pad=lambda x, width, mode="constant": functional.pad(x[None], (width,) * 4, mode)[0],
    repeat=torch.repeat_interleave,
    sort=lambda x, axis: torch.sort(x, axis)[0],
    take=lambda x, indices, axis: torch.index_select(x, axis, indices),
    var=lambda x, axis: torch.var(x, axis, correction=0),
    linalg=SimpleNamespace(norm=lambda x, axis, keepdims: torch.norm(x, 2, axis, keepdims)),
    max=torch.amax,
    maximum=torch.clamp_min,
    split=lambda x, parts, axis: torch.chunk(x, parts, axis),
    std=lambda x, axis: torch.std(x, axis, correction=0),
    take_along_axis=lambda x, indices, axis: torch.gather(x, axis, indices),
)
