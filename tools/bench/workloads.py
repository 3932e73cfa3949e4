"""The benchmark programs as JAX states them. programs/NAME.mlir states each for Cotan."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray


class Sampler:
    def __init__(self) -> None:
        self.generator = np.random.default_rng(0)

    def __call__(self, *shape: int) -> NDArray[Any]:
        return self.generator.standard_normal(shape, dtype=np.float32)

    def labels(self, count: int, classes: int) -> NDArray[Any]:
        return self.generator.integers(0, classes, count, dtype=np.int32)


@dataclass(frozen=True)
class Workload:
    """The value of `loss`, and its gradients for the arguments `wrt`."""

    loss: Callable[..., Array]
    wrt: tuple[int, ...]
    inputs: Callable[[Sampler], list[NDArray[Any]]]
    # The multiplies and adds that no schedule can avoid; math functions count as nothing.
    flops: float


def cross_entropy(logits: Array, labels: Array) -> Array:
    top = jnp.max(logits, axis=-1, keepdims=True)
    total = jnp.log(jnp.sum(jnp.exp(logits - top), axis=-1)) + jnp.squeeze(top, axis=-1)
    return jnp.mean(total - jnp.take_along_axis(logits, labels[:, None], axis=1)[:, 0])


def mlp(w1: Array, b1: Array, w2: Array, b2: Array, x: Array, labels: Array) -> Array:
    return cross_entropy(jnp.maximum(x @ w1 + b1, 0) @ w2 + b2, labels)


def norm_gelu(x: Array, gain: Array, bias: Array, weights: Array) -> Array:
    c = x - jnp.mean(x, axis=-1, keepdims=True)
    y = c / jnp.sqrt(jnp.mean(c * c, axis=-1, keepdims=True) + 1e-5) * gain + bias
    return jnp.sum(0.5 * y * (1 + jnp.tanh(0.7978845608 * (y + 0.044715 * y * y * y))) * weights)


def heat(u: Array, k: Array) -> Array:
    def step(u: Array, _: None) -> tuple[Array, None]:
        around = jnp.roll(u, 1, 0) + jnp.roll(u, -1, 0) + jnp.roll(u, 1, 1) + jnp.roll(u, -1, 1)
        return u + k * (around - 4 * u), None

    return jnp.sum(jax.lax.scan(step, u, None, length=100)[0] ** 2)


def pair_forces(x: Array) -> Array:
    d = x[:, None, :] - x[None, :, :]
    return jnp.sum(1 / jnp.sqrt(jnp.sum(d * d, axis=-1) + 0.01))


SUITE = {
    "mlp_small": Workload(
        mlp,
        (0, 1, 2, 3),
        lambda r: [
            r(784, 128) / 784**0.5,
            r(128),
            r(128, 10) / 128**0.5,
            r(10),
            r(64, 784),
            r.labels(64, 10),
        ],
        flops=2 * 64 * 128 * (2 * 784 + 3 * 10),
    ),
    "norm_gelu": Workload(
        norm_gelu,
        (0, 1, 2),
        lambda r: [r(4096, 1024), r(1024), r(1024), r(4096, 1024)],
        flops=36 * 4096 * 1024,
    ),
    "cross_entropy": Workload(
        cross_entropy,
        (0,),
        lambda r: [r(1024, 8192), r.labels(1024, 8192)],
        flops=3 * 1024 * 8192,
    ),
    "heat": Workload(
        heat,
        (0, 1),
        lambda r: [r(256, 256), 0.1 + 0.01 * r(256, 256)],
        flops=16 * 100 * 256 * 256,
    ),
    "pair_forces": Workload(pair_forces, (0,), lambda r: [r(2048, 3)], flops=21 * 2048 * 2048),
}
