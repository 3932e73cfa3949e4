"""Every case of the op harness, against the NumPy or JAX expression that stands beside it."""

import io
import subprocess
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
import pytest
from scipy import special

OPS_TEST = Path(__file__).parents[2] / "build/test/ops_test"
TOLERANCES = {"float32": 2e-6, "float64": 1e-13}


def at(combine: np.ufunc | None, x: Any, index: Any, updates: Any) -> Any:
    """x, with the updates joined to x[index], or written there."""
    result = x.copy()
    if combine:
        combine.at(result, index, updates)
    else:
        result[index] = updates
    return result


def along(combine: np.ufunc | None, x: Any, indices: Any, updates: Any, axis: int) -> Any:
    """The same along one axis, without the indices that are negative or too large."""
    places, inside = np.indices(indices.shape), (indices >= 0) & (indices < x.shape[axis])
    places[axis] = indices
    return at(combine, x, tuple(places[:, inside]), updates[inside])


def windows(extent: int, size: int, stride: int, dilation: int) -> Any:
    """The positions in each window along an axis."""
    starts = np.arange(0, extent - (size - 1) * dilation, stride)
    return starts[:, None] + dilation * np.arange(size)


def key(seed: Any) -> Any:
    return jax.random.PRNGKey(int(seed))


NAMES = {"np": np, "special": special, "jax": jax, "jnp": jax.numpy}
NAMES |= {helper.__name__: helper for helper in (at, along, windows, key)}


def runs() -> Iterator[tuple[str, str, list[Any], Any]]:
    """The name, reference, inputs and result of each. JAX compiles, so it gets a dtype's first."""
    stream, seen = io.BytesIO(subprocess.check_output([OPS_TEST, "--values"])), set()
    while line := stream.readline():
        name, reference, count = line.decode().split("\t")
        *inputs, result = (np.lib.format.read_array(stream) for _ in range(int(count) + 1))
        if (name, inputs[0].dtype) not in seen:
            yield name, reference, inputs, result
        if "jax." in reference or "jnp." in reference:
            seen.add((name, inputs[0].dtype))


def agrees(result: Any, expected: Any) -> bool:
    if result.shape != expected.shape:
        return False
    tolerance = TOLERANCES.get(result.dtype.name)
    if tolerance is None:
        return np.array_equal(result, expected.astype(result.dtype))
    return np.allclose(result, expected, tolerance, tolerance, equal_nan=True)


@pytest.fixture
def hasty_jax() -> Iterator[None]:
    """Each reference runs once, so its time is that of compiling it."""
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", False)


def test_every_case(hasty_jax: None) -> None:
    wrong, count = {}, 0
    with jax.enable_x64(), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        for name, reference, inputs, result in runs():
            variables = dict(zip("xyz", inputs, strict=False), args=inputs)
            count += 1
            if not agrees(result, np.asarray(eval(reference, NAMES | variables))):
                wrong[name] = reference, [f"{x.dtype}{list(x.shape)}" for x in inputs]
    assert count
    assert not wrong
