"""What the machine can do, measured through JAX."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
from timing import time_calls


@dataclass(frozen=True)
class Roofline:
    flops_per_ms: float
    bytes_per_ms: float

    def least_ms(self, flops: float, size: float) -> float:
        return max(flops / self.flops_per_ms, size / self.bytes_per_ms)


def measure_roofline() -> Roofline:
    """Times a large f32 matrix product, and an update in place of far more than a cache holds."""
    side = 2048
    square = jnp.ones((side, side), jnp.float32)
    product_ms = min(time_calls(lambda: (square @ square).block_until_ready(), 5, 0.5))

    stream = jnp.ones(1 << 27, jnp.float32)
    negate = jax.jit(jnp.negative, donate_argnums=0)

    def update() -> object:
        nonlocal stream
        stream = negate(stream)
        return stream.block_until_ready()

    update_ms = min(time_calls(update, 5, 0.5))
    return Roofline(2 * side**3 / product_ms, 2 * stream.nbytes / update_ms)
