"""Reductions, running totals and sorts, against NumPy."""

from typing import Any

import numpy
import pytest
from checks import assert_as_numpy, assert_close, normal

import cotan as ct
import cotan.numpy as np
from cotan.scipy.special import logsumexp

X = normal(3, 5, 37, dtype="float64")
INF, NAN = numpy.inf, numpy.nan


def test_reductions() -> None:
    def reductions(np: Any, x: Any) -> list[Any]:
        mask = x > -1
        return [
            np.prod(x, (0, 2)),
            np.prod(x[:, :0], 1),
            np.sum(x, 1, where=mask, initial=2),
            np.mean(x, -1, where=mask, keepdims=True),
            np.max(x, 0, where=mask, initial=0.5),
            np.min(x[:0], 0, initial=3),
            np.var(x, (0, 1), ddof=1),
            np.std(x, keepdims=True),
            np.std(x, 2, ddof=0.5, where=mask),
            np.all(mask, 0),
            np.any(x > 2, 2, where=~mask),
            np.average(x, 1, x[0, :, 0] ** 2),
            np.trace(x, 2, 2, 1),
            np.diff(x, 2),
            np.diff(x, axis=0, prepend=0),
            np.diff(mask),
        ]

    assert_as_numpy(reductions, X, eager=False)


def test_norms() -> None:
    def norms(np: Any, x: Any) -> list[Any]:
        vectors = [np.linalg.norm(x, order, 1) for order in (None, 0, 1, 3, INF, -INF)]
        matrices = [np.linalg.norm(x, order, (2, 0), True) for order in ("fro", 1, -1, INF)]
        return [np.linalg.norm(x), *vectors, *matrices]

    assert_as_numpy(norms, X, eager=False)
    with pytest.raises(ValueError, match="no norm of order 2 over 2 axes"):
        np.linalg.norm(X[0], 2)


def test_extremes_and_their_places() -> None:
    x = numpy.array([[1, 3, 3, -0.0], [0, NAN, INF, NAN], [-INF] * 4], "float32")
    assert_as_numpy(lambda np, x: [np.argmax(x, 1), x.argmin(0, keepdims=True), np.argmax(x)], x)
    assert np.argmax(x, 1, dtype="uint8").dtype == "uint8"
    with pytest.raises(ValueError, match="299 does not fit"):
        np.argmax(np.zeros(300), dtype="uint8")
    with pytest.raises(ValueError, match="empty"):
        np.argmin(x[:0], 0)


def test_logsumexp() -> None:
    x = numpy.array([[1000, 1000], [-INF, -INF], [INF, 0], [-INF, 3], [NAN, 0]])
    got = ct.jit(lambda x: (logsumexp(x, 1), logsumexp(x[:, :0], 1)))(x)
    assert_close(got, (numpy.array([1000 + numpy.log(2), -INF, INF, 3, NAN]), numpy.full(5, -INF)))
    total = (X[0] * numpy.exp(X)).sum(1)
    got = ct.jit(lambda x: logsumexp(x, 1, x[0], return_sign=True))(X)
    assert_close(got, (numpy.log(abs(total)), numpy.sign(total)))


def test_running_totals() -> None:
    def totals(np: Any, x: Any, n: Any) -> list[Any]:
        sums = [np.cumsum(x, axis) for axis in (None, 0, 1, 2)]
        return [*sums, np.cumprod(x, 2), np.cumsum(x > 0), np.cumsum(n, 1, "int8")]

    assert_as_numpy(totals, X, (X * 40).astype("int8"), eager=False)
    assert_close(ct.lax.cumsum(X, 2, reverse=True), X[..., ::-1].cumsum(2)[..., ::-1])
    assert np.cumsum(np.ones(4096, "float16"))[-1] == 4096


@pytest.mark.parametrize(
    "dtype",
    ["bool", "int8", "uint16", "uint32", "int64", "uint64", "float16", "float32", "float64"],
)
def test_sorts(dtype: str) -> None:
    size = numpy.dtype(dtype).itemsize
    bits = numpy.random.default_rng(0).integers(0, 256, (3, 700 * size), "uint8")
    x = bits > 99 if dtype == "bool" else bits.view(dtype)
    x[:, 300:600] = x[:, :300]
    if x.dtype.kind == "f":
        x[:, :6] = [0, -0.0, INF, NAN, -INF, -NAN]

    def sorts(x: Any) -> list[Any]:
        places = np.argsort(x), np.argsort(x, 0), np.argsort(x, descending=True)
        return [*places, np.sort(x), *ct.lax.top_k(x, 9)]

    falling = 699 - numpy.argsort(x[:, ::-1], stable=True)[:, ::-1]
    places = numpy.argsort(x, stable=True), numpy.argsort(x, 0, stable=True), falling
    top = numpy.take_along_axis(x, falling[:, :9], 1), falling[:, :9]
    for got, expected in zip(ct.jit(sorts)(x), [*places, numpy.sort(x), *top], strict=True):
        numpy.testing.assert_array_equal(got, expected, strict=True)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_sorts_of_every_short_length(dtype: str) -> None:
    def sorts(x: Any, k: Any) -> Any:
        return np.argsort(x), ct.lax.top_k(x, k.shape[0])[1]

    compiled = ct.jit(sorts, dynamic_axes={0: 1, 1: 0})
    sampler, ends = numpy.random.default_rng(0), numpy.iinfo(dtype)
    for length in [*range(1, 140), 1000]:
        # Ties, the whole range, and keys that differ only far below the top of theirs.
        x = sampler.integers(0, 9, (4, length), dtype)
        x[1] = sampler.integers(ends.min, ends.max, length, dtype, endpoint=True)
        x[2, ::3], x[3] = ends.min, numpy.arange(length)
        k = 1 + length // 5
        expected = x.argsort(stable=True), (~x).argsort(stable=True)[:, :k]
        assert_close(compiled(x, numpy.zeros(k)), expected)


def test_sort_by_several_keys() -> None:
    first, second = numpy.array([1, 0, 1, 0]), numpy.array([4.0, 3, 2, 5])
    got = ct.jit(lambda *xs: ct.lax.sort(xs, num_keys=2))(first, second)
    assert [a.tolist() for a in got] == [[0, 0, 1, 1], [3, 5, 2, 4]]
    with pytest.raises(ValueError, match="cannot take 5 elements"):
        ct.lax.top_k(second, 5)


def test_derivatives_at_zeros() -> None:
    def derivatives(x: Any) -> list[Any]:
        return [
            ct.grad(np.prod)(x),
            ct.grad(lambda x: ct.grad(np.prod)(x)[0])(x),
            ct.grad(lambda x: np.cumprod(x).sum())(x),
            ct.grad(np.linalg.norm)(x * 0),
            ct.jvp(np.linalg.norm, (x * 0,), (x,))[1],
            ct.grad(lambda x: np.sort(x) @ np.arange(4))(x),
        ]

    got = ct.jit(derivatives)(numpy.array([2.0, 0, 3, 4]))
    expected = [[0, 24, 0, 0], [0, 12, 0, 0], [1, 32, 0, 0], [0] * 4, 0, [1, 0, 2, 3]]
    assert [g.tolist() for g in got] == expected


def test_a_huge_order_of_differences_is_answered_at_once() -> None:
    assert np.diff(np.ones((2, 3)), 10**9).shape == (2, 0)
    with pytest.raises(ValueError, match="over the limit of 1024"):
        ct.jit(lambda x: np.diff(x, 10**9), dynamic_axes={0: 0})(np.ones(3))
