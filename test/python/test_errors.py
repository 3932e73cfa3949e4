"""Errors are of the usual types, name the user's line, and leave the package usable."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy
import pytest
from checks import assert_close, normal

import cotan as ct
import cotan.numpy as np

MISTAKES: list[tuple[Callable[[Any], Any], type[Exception], str]] = [
    (lambda x: x + normal(4), ValueError, r"ct.add: .*2x3xf32.*4xf32"),
    (lambda x: x @ x, TypeError, "ct.matmul: "),
    (lambda x: x.reshape(4), TypeError, "cannot reshape"),
    (lambda x: x + np.zeros((2, -1)), ValueError, "cannot infer an extent"),
    (lambda x: np.sum(x, axis=2), IndexError, "axis 2"),
    (lambda x: x[2], IndexError, "2 is out of range"),
    (lambda x: x[np.asarray([0, 5]) + (x[0, 0] > 9)], IndexError, "5 is out of range"),
    (lambda x: x.astype("int32") + 2**40, ValueError, "does not fit in i32"),
    (lambda x: np.tanh([x]), TypeError, "got list"),
]


@pytest.mark.parametrize(("mistake", "kind", "message"), MISTAKES)
@pytest.mark.parametrize("mode", [ct.jit, lambda f: f], ids=["jit", "eager"])
def test_an_error_names_the_line(
    mode: Callable[..., Any], mistake: Callable[[Any], Any], kind: type[Exception], message: str
) -> None:
    with pytest.raises(
        kind, match=rf"test_errors.py:{mistake.__code__.co_firstlineno}: .*{message}"
    ):
        mode(mistake)(np.asarray(normal(2, 3)))


def test_a_cached_eager_kernel_still_checks() -> None:
    x = np.asarray(numpy.arange(3, dtype="int32"))
    assert_close(
        (x + 1, x + x), (numpy.arange(1, 4, dtype="int32"), numpy.arange(3, dtype="int32") * 2)
    )
    with pytest.raises(ValueError, match="does not fit"):
        x + 2**31
    with pytest.raises(ValueError, match=r"test_errors.py:\d+: .*3xi32.*2xi32"):
        x + x[1:]


def test_an_adjoint_names_the_line_of_its_op() -> None:
    def loss(x: Any, i: Any) -> Any:
        return np.sum(np.take_along_axis(x, i, 0))

    with pytest.raises(IndexError, match=rf":{inspect.getsourcelines(loss)[1] + 1}: .*7"):
        ct.jit(ct.grad(loss))(normal(3), numpy.array([7]))


@pytest.mark.parametrize("use", [bool, int, float, numpy.asarray, range])
def test_python_cannot_see_a_value_under_jit(use: Callable[[Any], Any]) -> None:
    with pytest.raises(ct.errors.ConcretizationTypeError, match=r"test_errors.py:\d+.*lax.cond"):
        ct.jit(lambda x: use(x))(1)


def test_jit_hides_values_from_grad_on_either_side() -> None:
    def branching(x: Any) -> Any:
        return x if x > 0 else -x

    for f in (ct.jit(ct.grad(branching)), ct.grad(ct.jit(branching))):
        with pytest.raises(ct.errors.ConcretizationTypeError):
            f(1.0)


def test_a_tracer_cannot_leave_its_call() -> None:
    kept: list[Any] = []
    ct.jit(kept.append)(1.0)
    uses: list[Callable[[], object]] = [
        lambda: kept[0] + 1,
        lambda: ct.jit(lambda x: x + kept[0])(1.0),
        lambda: kept[0].shape,
    ]
    for use in uses:
        with pytest.raises(ct.errors.UnexpectedTracerError, match=r"traced in append\(\)"):
            use()


def test_a_trace_goes_on_after_an_error_is_caught() -> None:
    def f(x: Any) -> Any:
        try:
            return x @ x
        except TypeError:
            return x @ x.T

    assert_close(ct.jit(f)(normal(2, 3)), normal(2, 3) @ normal(2, 3).T)


def test_the_users_own_exception_comes_through() -> None:
    def f(x: Any) -> Any:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ct.jit(ct.grad(f))(1.0)
    assert np.add(1, 2).item() == 3


def test_too_large_an_array_is_a_memory_error() -> None:
    with pytest.raises(MemoryError):
        np.zeros((2**25, 2**25))
