"""The routines that Python builds from several ops, against NumPy and JAX."""

from collections.abc import Callable
from typing import Any

import jax
import numpy
import pytest
from checks import assert_as_numpy, assert_close, normal

import cotan as ct
import cotan.numpy as np

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

X = normal(4, 5, 6, dtype="float64")
GAPPY = numpy.where(X > 1, numpy.nan, X)
GAPPY[0, 0] = numpy.nan
IDS = numpy.array([3, 0, 3, 1, 7, 3])


def test_reductions_without_nan() -> None:
    def each(np: Any, x: Any) -> Any:
        reductions = np.nansum, np.nanprod, np.nanmean, np.nanvar, np.nanstd, np.nanmax, np.nanmin
        return [reduce(x, -1) for reduce in reductions], np.nanmax(IDS), np.nansum(IDS)

    assert_as_numpy(each, GAPPY, eager=False)


def test_quantiles() -> None:
    def each(np: Any, x: Any, gappy: Any) -> Any:
        methods = "linear", "lower", "higher", "midpoint", "nearest"
        return [
            *(np.quantile(x, [0, 0.3, 0.625, 1], 1, method=method) for method in methods),
            np.percentile(x, [10], (2, 0), keepdims=True),
            np.median(x),
            np.median(gappy, 0),
            np.median(np.array([1, numpy.inf, numpy.inf], "float64")),
        ]

    assert_as_numpy(each, X, GAPPY, eager=False)
    assert ct.grad(np.median)(np.array([4.0, 1, 9, 2])).tolist() == [0.5, 0, 0, 0.5]


def test_histograms() -> None:
    def each(np: Any, x: Any) -> Any:
        edges = numpy.array([-1, 0, 0.5, 2])
        counts, spread = np.histogram(x**3, 7)
        return [
            counts.astype(int),
            spread,
            np.histogram(x, edges, weights=x * x, density=True),
            np.histogram(x * 0, 2, weights=x),
            *(np.digitize(x, bins, right) for bins in (edges, edges[::-1]) for right in (0, 1)),
        ]

    assert_as_numpy(each, X.round(1), eager=False)
    assert_close(np.bincount(IDS, minlength=9), numpy.bincount(IDS, minlength=9))
    weighted = ct.jit(lambda ids, w: np.bincount(ids, w, length=4))(IDS, X[0, 0])
    assert_close(weighted, numpy.bincount(IDS, X[0, 0])[:4])


def test_moments_and_functions() -> None:
    def each(np: Any, x: Any, gappy: Any) -> Any:
        return [
            (np.cov(x[0]), np.cov(x[0], x[1], False, True), np.cov(x[0, 0], ddof=2)),
            (np.corrcoef(x[0]), np.trapezoid(x, x[0, :, 0], axis=1), np.trapezoid(x, dx=0.5)),
            (np.fmax(gappy, gappy[1]), np.fmin(gappy, 0), np.heaviside(gappy.round(), 0.5)),
            (np.sinc(x.round(1)), np.polyval(x[0, 0], x)),
            (np.array_equal(gappy, gappy), np.array_equal(gappy, gappy, True)),
            np.array_equal(x, x[:1]),
        ]

    assert_as_numpy(each, X, GAPPY, eager=False)
    assert float(ct.jit(ct.grad(ct.grad(np.sinc)))(0.0)) == pytest.approx(-(numpy.pi**2) / 3)


def test_shapes_and_positions() -> None:
    def each(np: Any, x: Any, ids: Any) -> Any:
        return [
            [np.rot90(x, k, (2, 0)) for k in range(-1, 3)],
            (np.block([[x[0], x[1, :, :2]], [x[2, 0], x[3, 0, :2]]]), np.dstack([x[0], x[1]])),
            (np.hsplit(x, [2]), np.vsplit(x, 2), x[np.ix_([0, 2], [1, 3, 4])]),
            (np.tril_indices(3, -1), np.triu_indices(2, 0, 4), np.diag_indices(2)),
            (np.unravel_index(ids, (2, 4)), np.ravel_multi_index((ids % 2, ids), (2, 8))),
            np.isin(ids, [7, 0, 5]),
        ]

    assert_as_numpy(each, X, IDS, eager=False)


def test_results_whose_size_depends_on_data() -> None:
    def each(np: Any, x: Any) -> Any:
        return np.unique(x, True, True, True), np.unique(x[:0]), np.argwhere(x > 0), np.where(x > 0)

    assert_close(each(np, np.array(GAPPY[0].round())), each(numpy, GAPPY[0].round()))
    padded = ct.jit(lambda x: np.unique(x, return_counts=True, size=5, fill_value=-1))(IDS)
    assert [x.tolist() for x in padded] == [[0, 1, 3, 7, -1], [1, 1, 3, 1, 0]]


def test_lax_and_random() -> None:
    def each(m: Any, x: Any, n: Any, key: Any) -> Any:
        def compose(f: Any, g: Any) -> Any:
            return f[0] * g[0], f[1] * g[0] + g[1]

        lax, samplers = m.lax, ("laplace", "logistic", "cauchy")
        return [
            lax.pad(x, 7.0, [(1, -2, 2), (-1, 2, 0)]),
            lax.broadcast_in_dim(x[:, :1], (3, 2, 4), (0, 2)),
            (lax.broadcast(x, (2,)), lax.slice(x, (1, 0), (3, 9), (1, 4))),
            lax.index_in_dim(x, -1, 1),
            (lax.div(n, n[::-1]), lax.select_n(abs(n) % 3, n, 2 * n, 3 * n)),
            (lax.cummax(x, 1), lax.cummin(x, 1, True)),
            lax.associative_scan(compose, (x, -x), axis=1),
            lax.associative_scan(compose, (x, -x), True),
            (m.ops.segment_max(x.T, n, 4), m.ops.segment_min(n, n, 4)),
            [getattr(m.random, name)(key, (5,)) for name in samplers],
            (m.random.lognormal(key, 0.5), m.random.rademacher(key, (9,), "int32")),
        ]

    n = numpy.array([-7, 3, 1, 3, -2, 9, 2, 1, -1, 4, 2], "int32")
    arguments = normal(3, 11), n, numpy.array([0, 5], "uint32")
    assert_close(*(m.jit(each, static_argnums=0)(m, *arguments) for m in (ct, jax)))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda x: np.quantile(x, 1.5), "between 0 and 1"),
        (lambda x: np.quantile(x, 0.5, method="closest"), "'closest' is not one of"),
        (lambda x: np.unravel_index(x, (2, 3)), "out of range"),
        (lambda x: np.block([[x], x]), "nested to one depth"),
        (lambda x: np.unique(x), "need a `size`"),
    ],
)
def test_errors(use: Callable[[Any], Any], message: str) -> None:
    with pytest.raises((ValueError, IndexError, TypeError), match=message):
        ct.jit(use)(IDS)
