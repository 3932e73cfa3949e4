"""Creation and shapes, against NumPy."""

from collections.abc import Callable
from typing import Any

import numpy
import pytest
from checks import assert_as_numpy, assert_close, normal

import cotan as ct
import cotan.numpy as np

X = normal(3, 4, 18)


def test_creation() -> None:
    def create(np: Any, x: Any) -> list[Any]:
        row = x[0, 0]
        return [
            np.arange(9, -4, -3),
            np.arange(0.5, 2, 0.25, dtype="float32"),
            np.linspace(-1, 2, 7, dtype="float32"),
            np.linspace(0, 1, 1, dtype="float64"),
            np.linspace(-3, 3, 5, dtype="int32"),
            np.linspace(row, 1, 4, endpoint=False, axis=1),
            np.logspace(0, 2, 5, dtype="float32"),
            *np.meshgrid(row, x[0, :, 0], x[:, 0, 0]),
            *np.meshgrid(row, row[:2], sparse=True),
            np.indices((2, 3)),
            np.fromfunction(lambda i, j: 10 * i + j, (2, 3), dtype="int32"),
            np.eye(3, 5, -1, dtype="float32"),
            np.tri(3, 4, dtype="bool"),
            *(np.diag(a, k) for a in (row, x[0]) for k in (-2, 0, 30)),
            np.tril(x, 1),
            np.triu(x, -1),
        ]

    assert_as_numpy(create, X, eager=False)
    assert np.linspace(0, 0.7, 8)[-1] == numpy.float32(0.7)
    assert np.linspace(0, 1, 3).dtype == np.eye(2).dtype == "float32"


def rearranged(np: Any, x: Any) -> list[Any]:
    return [
        np.swapaxes(x, 0, -1),
        *np.broadcast_arrays(x[:, :1], x[0, :, :1]),
        np.repeat(x, 3, 1),
        np.tile(x[0], (2, 1, 3)),
        *np.split(x, 3, -1),
        np.stack([x, -x], -2),
        np.diagonal(x, -1, 2, 1),
        np.pad(x, ((0, 1), (9, 2), (3, 3)), "reflect"),
    ]


def test_shapes() -> None:
    def more(np: Any, x: Any) -> list[Any]:
        return [
            np.repeat(x, 2),
            np.repeat(x, 0, 2),
            np.repeat(x, [2, 0, 1], 0),
            *np.split(x, [5, 3, -1, 99], 2),
            *np.array_split(x, 4, 2),
            np.hstack([x, x]),
            np.vstack([x[0], x[0, 0]]),
            np.column_stack([x[0, :, 0], x[0]]),
            np.roll(x, (1, -5), (0, 2)),
            *(np.pad(x[0, :, :1], (7, 9), m) for m in ("edge", "reflect", "symmetric", "wrap")),
            np.pad(x[0], ((1,), (2,)), constant_values=((1, 2), (3, 4))),
        ]

    assert_as_numpy(rearranged, X)
    assert_as_numpy(more, X, eager=False)


def test_dynamic_extents() -> None:
    def sized(np: Any, x: Any) -> list[Any]:
        n = x.shape[0]
        return [
            x[: n // 2],
            np.linspace(x[0], 1, n),
            np.eye(n, dtype=x.dtype),
            np.roll(x, n - 1, 0),
        ]

    compiled = ct.jit(lambda x: sized(np, x) + rearranged(np, x), dynamic_axes={0: 0})
    for x in (X, normal(7, 4, 18)):
        assert_close(compiled(x), sized(numpy, x) + rearranged(numpy, x))


def test_traced_amounts() -> None:
    def moved(x: Any, n: Any) -> list[Any]:
        return [np.roll(x, n[2] - 30, 2), np.repeat(x, n, 0, total_repeat_length=6)]

    counts = numpy.array([2, 0, 4])
    assert_close(ct.jit(moved)(X, counts), [numpy.roll(X, -26, 2), numpy.repeat(X, counts, 0)])


def test_many_parts() -> None:
    rows = list(normal(300, 5))
    assert_close(np.stack(rows), numpy.stack(rows))


def test_shape_ops() -> None:
    assert ct.ops.shape(X).tolist() == [3, 4, 18]
    assert_close(ct.ops.replicate(X, count=2), numpy.stack([X, X], -1))
    assert ct.ops.one_hot(numpy.array([1, -1, 2]), count=2, dtype=int).tolist() == [
        [0, 1],
        [0, 0],
        [0, 0],
    ]
    promised = ct.jit(lambda x: ct.ops.cast_shape(x, shape=(3, -1, -1)), dynamic_axes={0: 0})
    assert_close(promised(X), X)
    with pytest.raises((ValueError, IndexError), match="3"):
        promised(X[:2])


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda x: np.split(x, 4, 2), "does not divide into 4 equal parts"),
        (lambda x: np.split(x, 0), "parts, not 0"),
        (lambda x: np.stack([x, x[1:]]), "must have one shape"),
        (lambda x: np.repeat(x, -1), "negative"),
        (lambda x: np.repeat(x, 2**58, 2), "cannot repeat"),
        (lambda x: np.tile(x, -2), "cannot repeat"),
        (lambda x: np.pad(x, 1, "mean"), "the mode must be"),
        (lambda x: np.pad(x[:0], 1, "edge"), "empty axis"),
        (lambda x: np.pad(x, ((1, 2), (3, 4))), "a pair for each"),
        (lambda x: np.diagonal(x, 0, 1, -2), "repeated"),
        (lambda x: np.diag(x), "a vector or a matrix"),
        (lambda x: np.tril(x[0, 0]), "two axes"),
        (lambda x: np.meshgrid(x), "must be a vector"),
        (lambda x: np.diff(x, -1), "negative"),
    ],
)
def test_errors(use: Callable[[Any], Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        ct.jit(use)(X)


def test_results_too_large_for_the_cache() -> None:
    def each(np: Any, x: Any) -> list[Any]:
        return [x.T, np.stack([x, -x, x], -1), np.cumsum(x[:, ::-1], 1, "int32"), x + 1]

    dynamic = ct.jit(lambda x: each(np, x), dynamic_axes={0: (0, 1)})
    for rows, columns in (1024, 2048), (1031, 2051):
        x = numpy.arange(rows * columns, dtype="int32").reshape(rows, columns)
        expected = each(numpy, x)
        assert_close(dynamic(x), expected)
        assert_close(ct.jit(lambda x: each(np, x))(x), expected)
