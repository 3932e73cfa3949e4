"""What the single ops need beyond jax.nn, written as Flax and Optax write it."""

import math
from types import SimpleNamespace
from typing import Any

from workloads import Array, Module

EPSILON = 1e-5


def layers(t: Module, np: Module) -> Module:
    """A system's `nn`, with these where it has none of its own."""

    def stored(x: Array) -> Array:
        """A system with views copies here, as the others do for any result."""
        return x

    def add_at(x: Array, indices: Array, updates: Array) -> Array:
        return x.at[indices].add(updates)

    def cross_entropy(logits: Array, labels: Array) -> Array:
        chosen = np.take_along_axis(logits, labels[:, None], 1)[:, 0]
        return np.mean(t.nn.logsumexp(logits, 1) - chosen)

    def rms_norm(x: Array, scale: Array) -> Array:
        return x * t.lax.rsqrt(np.mean(x * x, -1, keepdims=True) + EPSILON) * scale

    def layer_norm(x: Array, scale: Array, bias: Array) -> Array:
        return rms_norm(x - np.mean(x, -1, keepdims=True), scale) + bias

    def dropout(key: Array, x: Array, rate: float) -> Array:
        return np.where(t.random.bernoulli(key, 1 - rate, x.shape), x / (1 - rate), 0)

    def max_pool(
        x: Array, sizes: Any, strides: Any, padding: Any = None, channels_last: bool = True
    ) -> Array:
        def spread(spatial: Any, other: Any) -> Any:
            return (other, *spatial, other) if channels_last else (other, other, *spatial)

        widths = spread(padding, (0, 0)) if padding else "VALID"
        return t.lax.reduce_window(
            x, -math.inf, t.lax.max, spread(sizes, 1), spread(strides, 1), widths
        )

    def avg_pool(x: Array, sizes: Any, strides: Any) -> Array:
        sums = t.lax.reduce_window(x, 0.0, t.lax.add, (1, *sizes, 1), (1, *strides, 1), "VALID")
        return sums / math.prod(sizes)

    written = stored, add_at, cross_entropy, rms_norm, layer_norm, dropout, max_pool, avg_pool
    return SimpleNamespace(**{layer.__name__: layer for layer in written} | vars(t.nn))
