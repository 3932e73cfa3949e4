"""Math functions: their names, their derivatives to the third order, and their edges."""

from collections.abc import Callable
from typing import Any

import mpmath
import numpy
import pytest
from checks import assert_as_numpy, assert_close, normal
from numpy.testing import assert_allclose, assert_array_equal

import cotan as ct
import cotan.numpy as np
from cotan.scipy import special

Function = Callable[..., Any]
inf, nan = numpy.inf, numpy.nan
EDGES = numpy.array([0.0, -0.0, 0.5, -0.5, 1, -1, 2.5, -2.5, 3, -3, 0.1, 1e300, inf, -inf, nan])

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def assert_identical(got: Any, expected: Any) -> None:
    for x, y in zip(ct.device_get(got), expected, strict=True):
        assert_array_equal(x, y, strict=True)
        assert_array_equal(numpy.signbit(x) & (x == x), numpy.signbit(y) & (y == y))


def slopes(function: Function, *points: Any) -> Any:
    """The derivatives of an elementwise function by each argument."""
    arguments = [numpy.asarray(point, "float64") for point in points]
    gradient = ct.grad(lambda *xs: np.sum(function(*xs)), tuple(range(len(points))))
    return [x.tolist() for x in ct.device_get(ct.jit(gradient)(*arguments))]


def test_numpy_names() -> None:
    unary = """exp2 expm1 log2 log10 log1p sin cos tan sinh cosh arcsin arccos arctan arcsinh
        arctanh fabs deg2rad rad2deg""".split()  # noqa: SIM905
    binary = ["arctan2", "hypot", "logaddexp", "power"]

    def each(np: Any, x: Any, y: Any) -> Any:
        results = [getattr(np, name)(x) for name in unary]
        return [*results, *(getattr(np, name)(x, y) for name in binary), np.arccosh(x + 1)]

    assert_as_numpy(each, numpy.linspace(0.1, 0.9, 5, dtype="float32"), normal(5), eager=False)


def test_exact_functions_at_the_edges() -> None:
    def each(np: Any, x: Any, y: Any) -> Any:
        unary = [np.floor, np.ceil, np.trunc, np.rint, np.round, np.nan_to_num]
        tests = [np.isnan, np.isinf, np.isfinite, np.isposinf, np.isneginf, np.signbit]
        binary = [np.fmod, np.mod, np.floor_divide, np.copysign, np.isclose]
        return [f(x) for f in unary + tests] + [f(x, y) for f in binary]

    x, y = numpy.meshgrid(EDGES, EDGES)
    assert_identical(ct.jit(lambda x, y: each(np, x, y))(x, y), each(numpy, x, y))
    assert_identical([np.sign(EDGES)], [numpy.copysign(numpy.sign(EDGES), EDGES)])


def test_rounding_and_choosing() -> None:
    def each(np: Any, x: Any, n: Any) -> Any:
        chosen = np.select([x > 1, x > 0], [x, 2 * x], -1)
        clipped = np.clip(x, -1, 1), np.clip(x, None, 0), np.clip(n, 0, None)
        whole = np.sign(n), np.round(n), np.fmod(n, 3), np.fmod(n, -3), np.divmod(n, 3), np.isinf(n)
        return chosen, clipped, whole, np.round(x, 1), (x * 99).round(-1), np.allclose(x, x + 1e-9)

    assert_as_numpy(each, 2 * normal(9), numpy.arange(-7, 8, dtype="int32"))
    ties = numpy.array([0.5, -0.5, 2.5, 0.49999999999999994, 2.0**52 + 1])
    assert ct.jit(ct.lax.round)(ties).tolist() == [1, -1, 3, 0, 2**52 + 1]


def test_halves_keep_their_dtype() -> None:
    def each(np: Any, x: Any) -> Any:
        exact = [np.floor(x), x % 0.75, x // 0.75, np.sign(x), np.signbit(x), np.nan_to_num(x / 0)]
        return [*exact, np.sin(x), x**5, np.logaddexp(x, 0)]

    x = numpy.array([0.5, 2, -3], "float16")
    assert_identical(ct.jit(lambda x: each(np, x))(x), each(numpy, x))


def test_constant_exponents() -> None:
    exponents = [0, 1, 2, 3, -1, -2, -5, 16, 301, 0.5, -0.5, 1.5, -2.5, 0.3]
    got = ct.jit(lambda x: [x**y for y in exponents])(EDGES)
    for ours, y in zip(ct.device_get(got), exponents, strict=True):
        expected = numpy.power(EDGES, numpy.full_like(EDGES, y))
        assert_allclose(ours, expected, rtol=1e-15, err_msg=str(y))
        assert_identical([ours[expected == 0]], [expected[expected == 0]])


def test_exact_results_are_exact() -> None:
    for dtype in ["float32", "float64"]:
        k = numpy.arange(8, dtype=dtype)
        x, y = numpy.meshgrid(k + 3, k)
        powers = numpy.array([[b**n for b in range(3, 11)] for n in range(8)], dtype)

        def each(x: Any, y: Any, powers: Any, k: Any) -> Any:
            ends = special.gammaln(k[1:3]), special.erfc(k[:1])
            return x**y, np.log10(powers[:, -1]), np.log2(np.exp2(k)), np.concatenate(ends)

        expected = [powers, k, k, numpy.array([0, 0, 1], dtype)]
        assert_identical(ct.jit(each)(x, y, powers, k), expected)


def test_integer_powers() -> None:
    for dtype in ["uint8", "int64"]:
        x, y = numpy.meshgrid(numpy.arange(-3, 4).astype(dtype), numpy.arange(70, dtype=dtype))
        assert_as_numpy(lambda np, x, y: (x**y, x**41, 2**y), x, y, eager=False)
    bases = numpy.arange(-2, 3, dtype="int32")
    assert np.power(bases, numpy.full_like(bases, -3)).tolist() == [0, -1, 0, 1, 0]
    with pytest.raises((TypeError, ValueError), match="an integer has no power -1"):
        np.power(bases, -1)
    assert np.power(bases, 2).dtype == np.power(bases, 3).dtype == "int32"


def sigmoid(x: Any) -> Any:
    return 1 / (1 + mpmath.exp(-x))


SMOOTH: dict[str, tuple[Function, Function]] = {
    "sin": (np.sin, mpmath.sin),
    "tan": (np.tan, mpmath.tan),
    "acos": (np.arccos, mpmath.acos),
    "asinh": (np.arcsinh, mpmath.asinh),
    "atan2": (lambda x: np.arctan2(x + 1, x * x), lambda x: mpmath.atan2(x + 1, x * x)),
    "pow": (lambda x: (x + 1) ** x, lambda x: (x + 1) ** x),
    "rsqrt": (lambda x: ct.lax.rsqrt(x + 1), lambda x: 1 / mpmath.sqrt(x + 1)),
    "sigmoid": (special.expit, sigmoid),
    "softplus": (ct.ops.softplus, lambda x: mpmath.log1p(mpmath.exp(x))),
    "ndtr": (special.ndtr, mpmath.ncdf),
    "logit": (lambda x: special.logit(x / 2 + 0.5), lambda x: 2 * mpmath.atanh(x)),
    "erfinv": (special.erfinv, mpmath.erfinv),
    "lgamma": (
        lambda x: special.gammaln(3 * x + 0.5),
        lambda x: mpmath.log(abs(mpmath.gamma(3 * x + 0.5))),
    ),
}


@pytest.mark.parametrize("name", SMOOTH)
def test_derivatives_to_the_third_order(name: str) -> None:
    ours, exact = SMOOTH[name]

    def derivative(function: Function) -> Function:
        return ct.grad(lambda x: np.sum(function(x)))

    orders = [ours]
    for _ in range(3):
        orders.append(derivative(orders[-1]))
    points = [-0.75, 0.0, 0.625]
    got = ct.jit(lambda x: [f(x) for f in orders])(numpy.array(points))
    with mpmath.workdps(30):
        expected = [[float(mpmath.diff(exact, x, n)) for x in points] for n in range(4)]
    assert_allclose(ct.device_get(got), expected, rtol=1e-13, atol=1e-14)


def test_declared_derivatives() -> None:
    assert slopes(np.mod, -7, 3) == [1, 3]
    assert slopes(np.power, [0, 0, 0, 2], [1, 0, 2, 0]) == [[1, 0, 0, 0], [0, 0, 0, numpy.log(2)]]
    assert slopes(lambda x: x**0 + x**3 + x**-2, [-1, 0]) == [[5, -inf]]
    assert slopes(np.hypot, [0, 3], [0, 4]) == [[0, 0.6], [0, 0.8]]
    assert slopes(ct.ops.softplus, [-inf, 0, inf]) == [[0, 0.5, 1]]
    assert slopes(special.expit, 37.43) == [pytest.approx(5.55e-17, rel=1e-3, abs=0)]
    assert slopes(lambda a, b, c: np.logaddexp(np.logaddexp(a, b), c), -inf, -inf, 2) == [0, 0, 1]
    assert slopes(np.logaddexp, -inf, -inf) == [0.5, 0.5]
    steps: list[Function] = [np.floor, np.ceil, np.trunc, np.round, np.sign, lambda x: x // 2]
    assert slopes(lambda x: sum(step(x) for step in steps), [0, 1.5]) == [[0, 0]]


def test_a_branch_not_taken_adds_zero() -> None:
    def pieces(x: Any) -> Any:
        return np.select([x < 0, x > 1], [np.sqrt(-x), np.log(x - 1)], np.arcsin(x) * 0 + x * x)

    points = [-4, 0, 3]
    assert slopes(pieces, points) == [[-0.25, 0, 0.5]]
    assert slopes(ct.grad(lambda x: np.sum(pieces(x))), points) == [[-1 / 32, 2, -0.25]]
    assert slopes(lambda x: np.clip(np.sqrt(x), 1, 3), [0, 4, 16]) == [[0, 0.25, 0]]
    assert slopes(special.xlogy, [0, 0], [0, 2]) == [[0, numpy.log(2)], [0, 0]]


def test_special_functions() -> None:
    x = numpy.array([-2.25, 0.5, 40.0])
    for n in [0, 3, 32]:
        expected = numpy.array([float(mpmath.polygamma(n, point)) for point in x])
        assert_allclose(special.polygamma(n, x), expected, rtol=4e-15)
    assert_close(special.xlog1py(x, x * x), x * numpy.log1p(x * x))
    assert special.erf(numpy.arange(2, dtype="int32")).dtype == "float32"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: special.polygamma(33, x), "the order must be from 0 to 32, and is 33"),
        (lambda x: ct.ops.case(x > 0, x), "then a default, and has 2 operands"),
        (lambda x: ct.ops.case(x > 0, x, x, x, x), "operand 2 must hold bools"),
        (lambda x: np.select([x > 0], [x, x]), "1 conditions and 2 choices"),
    ],
)
def test_errors(call: Function, message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        ct.jit(call)(normal(3))
