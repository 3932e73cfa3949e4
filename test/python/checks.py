"""What the Python tests share."""

from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import NDArray

import cotan as ct

TOLERANCES = {numpy.dtype("float32"): 2e-5, numpy.dtype("float64"): 1e-12}


def normal(*shape: int, dtype: str = "float32", seed: int = 0) -> NDArray[Any]:
    return numpy.asarray(numpy.random.default_rng([seed, *shape]).standard_normal(shape), dtype)


def assert_close(got: Any, expected: Any) -> None:
    """Holds two trees to the same shapes and dtypes, and floats to a share of the largest."""
    for ours, theirs in zip(ct.tree.leaves(got), ct.tree.leaves(expected), strict=True):
        x, y = numpy.asarray(ours), numpy.asarray(theirs)
        assert (x.dtype, x.shape) == (y.dtype, y.shape)
        if y.dtype in TOLERANCES:
            scale = numpy.max(numpy.abs(y), where=numpy.isfinite(y), initial=0)
            numpy.testing.assert_allclose(x, y, rtol=0, atol=TOLERANCES[y.dtype] * scale)
        else:
            numpy.testing.assert_array_equal(x, y)


def assert_as_numpy(function: Callable[..., Any], *args: Any, eager: bool = True) -> None:
    """Holds `function(np, *args)` to NumPy's result, under jit and op by op."""
    expected = function(numpy, *args)
    assert_close(ct.jit(lambda *xs: function(ct.numpy, *xs))(*args), expected)
    if eager:
        assert_close(function(ct.numpy, *ct.device_put(args)), expected)
