"""Reading and updating by keys, against NumPy."""

from collections.abc import Callable
from typing import Any

import numpy
import pytest
from checks import assert_as_numpy, assert_close, normal

import cotan as ct
import cotan.numpy as np

X = normal(4, 5, 19, dtype="float64")
ROWS, PAIRS = numpy.array([3, -1, 0, 0, 2]), numpy.array([[1], [-2]], "int8")
UFUNCS = {"add": numpy.add, "mul": numpy.multiply, "min": numpy.minimum, "max": numpy.maximum}
KEYS: list[Any] = [
    (),
    -1,
    numpy.s_[1:, ::-2, None, 3],
    numpy.s_[3:1],
    ROWS,
    numpy.s_[:, ROWS, 2:-3],
    numpy.s_[PAIRS, ::2, ROWS],
    numpy.s_[None, ..., PAIRS, ROWS],
    numpy.s_[1, :, ROWS],
    numpy.s_[:, 1, None, ROWS],
    numpy.s_[:, PAIRS, ..., ROWS],
    numpy.s_[1:3, [], ::-1],
    X[:, :, 0] > 0,
    numpy.s_[1:, ..., X[0, 0] > 0],
]


def updated(x: Any, key: Any, how: str, values: Any) -> Any:
    result = numpy.array(x)
    if how == "set":
        result[key] = values
    else:
        UFUNCS[how].at(result, key, values)
    return result


def test_reads() -> None:
    assert_as_numpy(lambda _, x: [x[key] for key in KEYS], X)


@pytest.mark.parametrize("how", ["set", *UFUNCS])
def test_updates(how: str) -> None:
    values = [normal(*X[key].shape, dtype="float64") for key in KEYS]
    pairs = list(zip(KEYS, values, strict=True))
    got = ct.jit(lambda x: [getattr(x.at[key], how)(v) for key, v in pairs])(X)
    assert_close(got, [updated(X, key, how, v) for key, v in pairs])


def test_updates_at_once() -> None:
    x = np.array(X)
    assert_close(x.at[1:, 2].set(7), updated(X, numpy.s_[1:, 2], "set", 7))
    assert_close(x.at[ROWS].divide(2), X / updated(numpy.ones_like(X), ROWS, "mul", 2))
    assert_close(x.at[0, 0, :2].set([0.1, 0.2]), updated(X, numpy.s_[0, 0, :2], "set", [0.1, 0.2]))
    assert_close(x, X)


def test_repeated_indices_on_many_threads() -> None:
    ids = numpy.random.default_rng(0).integers(-3, 40, 20_000)
    rows = numpy.random.default_rng(1).integers(0, 99, (20_000, 33), "int32")
    kept, zeros = (ids >= 0) & (ids < 37), numpy.zeros((40, 33), "int32")
    got = ct.jit(lambda x, i, v: (x.at[i].set(v), x.at[i].add(v), ct.ops.segment_sum(v, i, 37)))
    sums = updated(zeros[:37], ids[kept], "add", rows[kept])
    expected = updated(zeros, ids, "set", rows), updated(zeros, ids, "add", rows), sums
    assert_close(got(zeros, ids, rows), expected)


def test_modes() -> None:
    x, far = numpy.arange(1.0, 5), numpy.array([-5, -1, 3, 4, 2**62, -(2**63)])

    def modes(x: Any, i: Any) -> list[Any]:
        return [
            x.at[i].get(mode="clip"),
            x.at[i].get(mode="fill"),
            x.astype("uint8").at[i].get(mode="fill"),
            x.at[i].get(fill_value=-7),
            x.at[i].set(np.arange(10, 16), mode="drop"),
            x.at[i].add(1, mode="clip"),
            x.at[9].mul(2, mode="drop"),
            np.take(x, i, mode="clip"),
            np.take(x, i, mode="wrap"),
            np.take_along_axis(x, i, 0, fill_value=0),
        ]

    nan = numpy.nan
    assert [a.tolist() for a in ct.jit(modes)(x, far)] == [
        [1, 4, 4, 4, 4, 1],
        pytest.approx([nan, 4, 4, nan, nan, nan], nan_ok=True),
        [255, 4, 4, 255, 255, 255],
        [-7, 4, 4, -7, -7, -7],
        [1, 2, 3, 12],
        [3, 2, 3, 8],
        [1, 2, 3, 4],
        [1, 1, 4, 4, 4, 1],
        [4, 4, 4, 1, 1, 1],
        [0, 4, 4, 0, 0, 0],
    ]


def test_empty_axes() -> None:
    x = np.zeros((0, 3))
    assert x.at[ROWS].get(fill_value=2).tolist() == [[2] * 3] * 5
    assert np.zeros(0).at[np.array(0)].get(fill_value=2).tolist() == 2
    assert x.at[ROWS].set(1, mode="drop").shape == x[ROWS[:0]].shape == (0, 3)
    for mode in (None, "clip"):
        with pytest.raises(IndexError, match="empty axis"):
            x.at[ROWS].get(mode=mode)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda x, i: x[i], "index 4 is out of range for axis 0, of extent 4"),
        (lambda x, i: x.at[:, -2 * i].add(1), "index -6 is out of range for axis 1, of extent 5"),
        (lambda x, i: x[(-i).astype("uint64")], "is out of range"),
        (lambda x, i: ct.grad(lambda y: y[i].sum())(x), "index 4 is out of range"),
        (lambda x, _: x.at[-5].set(0), "index -5 is out of range"),
        (lambda x, _: x[0, 0, 0, 0], "too many indices"),
        (lambda x, _: x[..., 0, ...], "only one ellipsis"),
        (lambda x, i: x[i, ::0], "step"),
        (lambda x, i: x[i[0] :], "dynamic_slice"),
        (lambda x, i: x[i, ROWS], "cannot broadcast"),
        (lambda x, _: x[1.0], "integers or bools"),
        (lambda x, _: x[numpy.ones(5, bool)], "does not match"),
        (lambda x, i: x.at[i].get(mode="nearest"), "the mode must be"),
    ],
)
def test_bad_keys(use: Callable[[Any, Any], Any], message: str) -> None:
    with pytest.raises(IndexError, match=message):
        ct.jit(use)(X, numpy.array([3, 4]))


def test_traced_mask_is_refused() -> None:
    with pytest.raises(ct.errors.ConcretizationTypeError, match="where"):
        ct.jit(lambda x: x[x > 0])(X)
    assert ct.grad(lambda x: x[x > 0].sum())(np.array([1.0, -1.0])).tolist() == [1, 0]


def test_dynamic_slices_clamp() -> None:
    x = X[0]

    @ct.jit
    def window(x: Any, i: Any, j: Any) -> Any:
        zeros = np.zeros((2, 17), x.dtype)
        return ct.lax.dynamic_slice(x, (i, j), (2, 17)), ct.lax.dynamic_update_slice(
            x, zeros, (i, j)
        )

    for i, j, key in [(1, 1, numpy.s_[1:3, 1:18]), (-1, -99, numpy.s_[3:, :17])]:
        assert_close(window(x, i, j), (x[key], updated(x, key, "set", 0)))


def test_searches() -> None:
    def search(np: Any, knots: Any, x: Any) -> list[Any]:
        xs = knots[:-1]
        return [
            *(np.searchsorted(knots[:n], x, side) for n in (0, 8, 9) for side in ("left", "right")),
            np.interp(x, xs, xs * xs),
            np.interp(x, xs, xs * xs, -1, 1),
            np.interp(x[:-2], xs[3:6], xs[:3], period=3),
        ]

    knots = numpy.array([-3, -1, -1, 0, 0.5, 2, 4, 4, numpy.nan])
    x = numpy.array([-9, -3, -1, -0.0, 0.25, 3, 4, 5, numpy.nan, numpy.inf])
    assert_as_numpy(search, knots, x, eager=False)
    assert np.searchsorted(knots, x).tolist() == numpy.searchsorted(knots, x).tolist()


def test_nonzero() -> None:
    mask = X[0, :3, :4] > 0
    assert_close(np.nonzero(mask), numpy.nonzero(mask))
    padded = ct.jit(lambda m: np.nonzero(m, size=12, fill_value=-1))(mask)
    widths = (0, 12 - mask.sum())
    assert_close(padded, [numpy.pad(a, widths, constant_values=-1) for a in numpy.nonzero(mask)])


def test_derivatives_of_repeated_updates() -> None:
    at, weights = numpy.array([0, 0, 1, 1]), numpy.array([1.0, 10, 100])

    def gradients(x: Any, v: Any) -> list[Any]:
        def of(how: str) -> Any:
            return ct.grad(lambda x, v: getattr(x.at[at], how)(v) @ weights, (0, 1))(x, v)

        across = ct.grad(lambda v: ct.grad(lambda v: x.at[at].mul(v)[0])(v)[0])(v)
        return [*of("set"), *of("mul"), *of("max"), across]

    got = ct.jit(gradients)(numpy.array([2.0, 3, 4]), numpy.array([5.0, 0, 3, 2]))
    assert [g.tolist() for g in got] == [
        [0, 0, 100],
        [0, 1, 0, 10],
        [0, 60, 100],
        [0, 10, 60, 90],
        [0, 5, 100],
        [1, 0, 5, 0],
        [0, 2, 0, 0],
    ]


def test_assignment() -> None:
    x = np.array(X)
    expected = X.copy()
    for number, key in enumerate(KEYS):
        x[key] = expected[key] = number
    x[1:] = x[:-1]
    expected[1:] = expected[:-1].copy()
    with pytest.raises(IndexError):
        x[np.array([0, 4])] = 1
    assert_close(x, expected)


def test_assignment_writes_in_place() -> None:
    x = np.ones(100) * 2
    before = numpy.asarray(x).ctypes.data
    x[3] = 0
    assert numpy.asarray(x).ctypes.data == before


def test_assignment_leaves_others_alone() -> None:
    lender = numpy.ones(100, "float32")
    x = np.asarray(lender)
    x[0] = 2
    exported, twin = numpy.asarray(x), x.astype(x.dtype)
    x[0] = 3
    assert (lender[0], exported[0], twin[0], x[0]) == (1, 2, 2, 3)

    closure = ct.jit(lambda y: x * y)
    closure(1.0)
    _, pullback = ct.vjp(lambda y: y * y, x)
    x[0] = 4
    assert (closure(1.0)[0], pullback(np.ones(100))[0][0]) == (3, 6)

    alias = x
    x += 1
    assert (alias[0], x[0]) == (4, 5)
    alias.delete()
    with pytest.raises(RuntimeError, match="deleted"):
        alias[0] = 1


@pytest.mark.parametrize(
    "function",
    [
        np.squeeze,
        np.round,
        np.nan_to_num,
        np.clip,
        np.block,
        np.atleast_1d,
        np.atleast_3d,
        lambda x: np.roll(x, (), ()),
        lambda x: ct.nn.dropout(ct.random.key(0), x, 0.5, deterministic=True),
    ],
)
def test_a_result_that_equals_its_operand_is_another_array(function: Callable[..., Any]) -> None:
    x = np.ones((2, 2, 2), int)
    result = function(x)
    result[0] = 5
    result.delete()
    assert_close(x, numpy.ones((2, 2, 2), int))


def test_assignment_under_grad() -> None:
    def f(x: Any) -> Any:
        y = x.copy()
        squares = y * y
        y[0] = 3 * x[1]
        return (y + squares + x).sum()

    assert ct.grad(f)(np.array([1.0, 2.0])).tolist() == [3, 9]
    with pytest.raises(TypeError, match=r"x\.at\[i\]\.set"):
        ct.jit(f)(np.array([1.0, 2.0]))
