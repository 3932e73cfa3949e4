"""Contractions, against NumPy."""

from typing import Any

import numpy
import pytest
from checks import assert_as_numpy, assert_close, normal

import cotan as ct
import cotan.numpy as np

EQUATIONS = {
    "ij,jk": [(3, 5), (5, 4)],
    "bA,Ac": [(3, 5), (5, 4)],
    "ba": [(3, 5)],
    "ii": [(4, 4)],
    "ijiij->ji": [(2, 3, 2, 2, 3)],
    "ij->": [(3, 0)],
    "b...a, ...c": [(2, 1, 3, 4), (5, 3, 2)],
    "...ij,...jk->k...i": [(2, 1, 3, 4), (5, 4, 2)],
    ",i": [(), (3,)],
    "ij,ij->j": [(1, 3), (4, 3)],
    "ij,ij,ij->i": [(4, 3), (4, 3), (4, 3)],
    "kij,nkj->nki": [(3, 5, 6), (7, 3, 6)],
    "ab,cd,bc,e,d->ea": [(2, 3), (4, 5), (3, 4), (6,), (5,)],
    "ab,bc,cd,de,ef,fg,gh,hi,ij,jk,kl,la": [(2, 2)] * 12,
}


def test_einsum() -> None:
    def each(np: Any, operands: Any) -> Any:
        return [np.einsum(text, *xs) for text, xs in zip(EQUATIONS, operands, strict=True)]

    operands = [
        [normal(*shape, dtype="float64", seed=i) for i, shape in enumerate(shapes)]
        for shapes in EQUATIONS.values()
    ]
    assert_as_numpy(each, operands, eager=False)


def test_einsum_spellings_and_dtypes() -> None:
    def each(np: Any, x: Any, n: Any) -> Any:
        lists = np.einsum(x, [..., 27], x, [1, 27], [1, ...]), np.einsum(x, [30, 2])
        return [*lists, np.einsum("ij,k->k", n, n[0]), np.einsum("ij,kj", n > 50, n > 70)]

    assert_as_numpy(each, normal(3, 4), numpy.arange(0, 120, 10, "int8").reshape(3, 4))


def test_products() -> None:
    def each(np: Any, x: Any, y: Any, v: Any) -> Any:
        dots = [np.dot(x, y), np.dot(x, v), np.dot(v, y), np.dot(v[0], x), np.inner(x, x)]
        tensordots = [np.tensordot(x, y, axes) for axes in (0, (2, 1), ([2, 0], [1, 0]))]
        vectors = [np.vecdot(x, x, axis=1), np.matvec(x, v), np.vecmat(v, y)]
        others = [np.vdot(x, x.T), np.outer(x, v), np.kron(x, v), np.tensordot(x, x, 3)]
        return dots + tensordots + vectors + others

    assert_as_numpy(each, normal(2, 3, 4), normal(2, 4, 5), normal(4), eager=False)


def test_transposed_matmul() -> None:
    a, b = numpy.arange(1, 7).reshape(2, 3), numpy.arange(7, 13).reshape(3, 2)
    assert np.matmul(a, b).tolist() == [[58, 64], [139, 154]]
    both = np.matmul(a, b, transpose_a=True, transpose_b=True)
    assert both.tolist() == [[39, 49, 59], [54, 68, 82], [69, 87, 105]]


def test_a_wider_result_sums_in_its_dtype() -> None:
    x = numpy.full(3, 100, "int8")
    assert_close(np.dot(x, x, preferred_element_type="int32"), numpy.int32(30000))


def test_one_axis_contracts_with_several() -> None:
    x, y = normal(4, 2, 3), normal(6, 5)
    assert_close(np.tensordot(x, y, ([1, 2], [0])), x.reshape(4, 6) @ y)
    assert_close(np.tensordot(y, x, ([0], [2, 1])), y.T @ x.T.reshape(6, 4))
    with pytest.raises(ValueError, match="contracted extents differ: 2 in"):
        np.tensordot(x, normal(3, 2))


def test_cross() -> None:
    x, y = normal(3, 5), normal(3, 1)
    assert_as_numpy(lambda np, x, y: np.cross(x, y, axis=0), x, y)
    assert np.cross(np.array([1, 2]), np.array([4, 5])).tolist() == -3
    assert np.cross(np.array([1, 2]), np.array([4, 5, 6])).tolist() == [12, -6, -3]
    with pytest.raises(ValueError, match="must have extent 3"):
        np.cross(x, x)


def test_correlate_and_convolve() -> None:
    def each(np: Any, x: Any, y: Any) -> Any:
        pairs = [(x, y), (y, x), (y[1:], x[1:])]
        modes = "full", "same", "valid"
        return [f(*p, mode) for f in (np.correlate, np.convolve) for p in pairs for mode in modes]

    assert_as_numpy(each, normal(7), normal(4), eager=False)


def test_dot_general() -> None:
    x, y = normal(3, 2, 4, 6), normal(4, 5, 2)
    product = ct.lax.dot_general(x, y, (([2], [0]), ([1], [2])))
    assert_close(product, numpy.einsum("ibkj,klb->bijl", x, y))


def test_a_long_f32_contraction_errs_as_little_as_a_long_sum():
    x = numpy.full((3_000_000, 5), 0.1, "float32")
    exact = len(x) * float(x[0, 0]) ** 2
    for square in (lambda x: x.T @ x), (lambda x: (2 * x).T @ (x / 2)):
        numpy.testing.assert_allclose(ct.jit(square)(x), exact, rtol=1e-6)


@pytest.mark.parametrize("rows, inner, columns", [(9, 6, 5), (61, 602, 8), (20, 33, 7)])
def test_products_with_few_columns(rows: int, inner: int, columns: int) -> None:
    def each(np: Any, x: Any, y: Any) -> Any:
        padded = np.pad(x[:, 2:-1], ((0, 0), (1, 2)))
        return [x @ y, padded @ y, x @ y.T.reshape(columns, inner)[:, ::-1].T]

    # Small whole numbers multiply and add exactly.
    assert_as_numpy(each, normal(rows, inner).round(), normal(inner, columns).round(), eager=False)


@pytest.mark.parametrize("axes", [{0: 0}, {1: 1}, {0: 1, 1: 0}])
def test_products_with_one_dynamic_extent(axes: dict[int, int]) -> None:
    product = ct.jit(np.matmul, dynamic_axes=axes)
    for rows, inner, columns in (9, 6, 3), (9, 6, 70), (200, 600, 41):
        x, y = normal(rows, inner).round(), normal(inner, columns).round()
        assert_close(product(x, y), x @ y)
