"""What the machine can do, measured through JAX, and what this process has used of it."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import jax
import jax.numpy as jnp


@dataclass(frozen=True)
class Roofline:
    flops_per_ms: float
    bytes_per_ms: float

    def least_ms(self, flops: float, size: float) -> float:
        return max(flops / self.flops_per_ms, size / self.bytes_per_ms)


def time_calls(call: Callable[[], object], fewest: int, seconds: float) -> list[float]:
    """The milliseconds of each call."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < fewest or time.perf_counter() < deadline:
        start = time.perf_counter()
        jax.block_until_ready(call())  # type: ignore[no-untyped-call]
        times.append(1e3 * (time.perf_counter() - start))
    return times


def measure_roofline() -> Roofline:
    """Times a large f32 matrix product, and an update in place of far more than a cache holds."""
    side = 2048
    square = jnp.ones((side, side), jnp.float32)
    product_ms = min(time_calls(lambda: square @ square, 5, 0.5))

    stream = jnp.ones(1 << 27, jnp.float32)
    negate = jax.jit(jnp.negative, donate_argnums=0)

    def update() -> object:
        nonlocal stream
        stream = negate(stream)
        return stream

    update_ms = min(time_calls(update, 5, 0.5))
    return Roofline(2 * side**3 / product_ms, 2 * stream.nbytes / update_ms)


def peak_memory_mib() -> float:
    """getrusage would count the parent's memory from before the exec."""
    return int(re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) / 1024
