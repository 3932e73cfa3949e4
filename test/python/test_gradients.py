"""grad, value_and_grad, jvp and vjp, inside jit and outside it."""

from collections.abc import Callable
from typing import Any

import numpy
import pytest
from checks import assert_close, normal

import cotan as ct
import cotan.numpy as np

MODES = pytest.mark.parametrize("mode", [ct.jit, lambda f: f], ids=["jit", "eager"])


@MODES
def test_argnums_trees_and_aux(mode: Callable[..., Any]) -> None:
    def loss(p: dict[str, Any], x: Any, scale: Any, *, shift: Any) -> Any:
        y = p["w"] @ x + shift
        return scale * np.sum(y), {"y": y, "positive": y > 0, "seven": 7}

    p, x = {"w": normal(2, 3), "unused": normal(4)}, normal(3)
    f = mode(ct.value_and_grad(loss, argnums=(2, 0), has_aux=True))
    (value, aux), (by_scale, by_p) = f(p, x, 3.0, shift=1)
    y = p["w"] @ x + 1
    assert_close((value, aux), (3 * y.sum(), {"y": y, "positive": y > 0, "seven": 7}))
    assert_close(by_p, {"w": 3 * numpy.stack([x, x]), "unused": numpy.zeros(4, "float32")})
    assert (by_scale.weak_type, float(by_scale)) == (True, pytest.approx(y.sum()))
    gradient, aux = mode(ct.grad(loss, 1, has_aux=True))(p, x, 1.0, shift=1)
    assert_close((gradient, aux["y"]), (p["w"].sum(0), y))


@MODES
def test_a_closure_is_differentiated_at_its_own_level(mode: Callable[..., Any]) -> None:
    assert mode(ct.grad(lambda x: x * ct.grad(lambda y: x + y)(1.0)))(1.0) == 1
    assert mode(ct.grad(lambda x: ct.grad(lambda y: x * x * y * y)(x)))(2.0) == 24
    assert mode(ct.grad(ct.grad(ct.grad(lambda x: x**4))))(2.0) == 48


@MODES
def test_jvp_and_vjp(mode: Callable[..., Any]) -> None:
    def f(x: Any, y: Any) -> Any:
        return {"product": x * y, "sign": x > 0}, np.sum(y)

    def both(x: Any, y: Any, v: Any) -> Any:
        out, pullback, aux = ct.vjp(f, x, y, has_aux=True)
        tangent = ct.jvp(f, (x, y), (v, 2 * v), has_aux=True)[1]
        return out["product"], aux, pullback({"product": v, "sign": False}), tangent["product"]

    x, y, v = (normal(3, seed=i) for i in range(3))
    assert_close(mode(both)(x, y, v), (x * y, y.sum(), (v * y, v * x), v * y + 2 * v * x))


def test_a_pullback_outlives_its_call() -> None:
    x, w = normal(3), normal(3, seed=1)
    _, pullback = ct.vjp(lambda x: x * x * w, x)
    expected = 2 * x * w
    x[:], w[:] = 0, 0
    ones = numpy.ones(3, "float32")
    assert_close((pullback(ones), ct.jit(pullback)(ones)), (expected, expected))
    assert_close(ct.grad(lambda v: np.sum(pullback(v)[0] + pullback(v)[0]))(ones), 2 * expected)


def test_python_branches_on_values_outside_jit() -> None:
    def root(a: Any) -> Any:
        x = a if a > 1 else 1.0
        while abs(x * x - a) > 1e-14:
            x = (x + a / x) / 2
        return x

    for a in (4.0, 0.25):
        assert ct.grad(root)(a) == pytest.approx(0.5 * a**-0.5)
    assert ct.grad(ct.grad(root))(4.0) == pytest.approx(-1 / 32)


def test_python_branches_on_loops_and_jitted_calls() -> None:
    def f(x: Any) -> Any:
        y = ct.jit(lambda a: a * x)(x)
        z, _ = ct.lax.scan(lambda c, _: (c * y, None), 1.0, length=2)
        return z if z > 10 else [z, -z][int(x)]

    assert [ct.grad(f)(x) for x in (2.0, 1.5, 0.5)] == [32, -13.5, 0.5]


def test_a_long_python_loop_needs_no_recursion() -> None:
    def f(x: Any) -> Any:
        y = x
        for _ in range(1500):
            y = y + x
        return y if y > 0 else -y

    assert ct.grad(f)(-1.0) == -1501


def test_an_array_counts_as_it_was_when_used() -> None:
    def f(x: Any) -> Any:
        row, total = numpy.zeros(200), 0
        for i in range(3):
            row[:] = i + 1
            total = total + np.sum(x * row)
        return total

    assert ct.grad(f)(1.0) == 200 * 6


def test_a_derivative_is_never_lost_silently() -> None:
    conversions: list[Callable[[Any], Any]] = [float, numpy.asarray, lambda x: x.item()]
    for convert in conversions:
        with pytest.raises(TypeError, match="lose its derivative"):
            ct.grad(lambda x, convert=convert: x * convert(2 * x))(1.0)
    assert ct.grad(lambda x: x * float(ct.lax.stop_gradient(2 * x)))(3.0) == 6


def test_a_branch_not_taken_adds_zero_outside_jit_too() -> None:
    assert ct.grad(lambda x: np.where(x < 1, x, np.sqrt(x)))(0.0) == 1


def test_a_value_can_be_printed_and_kept(capsys: pytest.CaptureFixture[str]) -> None:
    kept = []

    def f(x: Any) -> Any:
        kept.append(x * 2)
        print(f"{x * 2:.1f}", x > 0)
        return x

    ct.grad(f)(1.5)
    assert capsys.readouterr().out == "3.0 Traced(Array(True, dtype=bool))\n"
    assert kept[0] + 1 == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ct.grad(lambda x: x)(normal(3)), r"float scalar.*float32 of shape \(3,\)"),
        (lambda: ct.grad(lambda x: (x, x))(1.0), r"float scalar.*\(\*, \*\)"),
        (lambda: ct.grad(lambda x: x > 0)(1.0), "float scalar.*bool"),
        (lambda: ct.grad(lambda x: x * 1.0)(1), "int64, which holds no floats"),
        (lambda: ct.grad(lambda x: x, 1)(1.0), "argnums is 1, but the call has 1"),
        (lambda: ct.grad(lambda x: x, (0, 0))(1.0), "repeats"),
        (lambda: ct.grad(lambda x: x, has_aux=True)(1.0), "must return a pair"),
        (lambda: ct.vjp(np.exp, 1.0)[1]((1.0,)), r"cotangents must be PyTreeDef\(\*\)"),
        (lambda: ct.jvp(np.exp, (normal(3),), (normal(4),)), r"shape \(3,\), and is .*\(4,\)"),
    ],
)
def test_misuse_is_explained(call: Callable[[], object], message: str) -> None:
    with pytest.raises(TypeError, match=message):
        call()
