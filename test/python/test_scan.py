"""lax.scan: trees, closures, promotion and misuse."""

from collections.abc import Callable
from typing import Any

import numpy
import pytest
from checks import assert_close, normal

import cotan as ct


@pytest.mark.parametrize("reverse", [False, True])
def test_trees_are_carried_and_stacked(reverse: bool) -> None:
    w, xs, order = normal(200), normal(5, 200), slice(None, None, -1 if reverse else 1)

    def step(carry: dict[str, Any], x: Any) -> Any:
        total = carry["total"] + x[0] * w
        return {"total": total, "count": carry["count"] + 1}, (total, None)

    def run(xs: Any) -> Any:
        return ct.lax.scan(step, {"total": 0 * w, "count": 0}, [xs], reverse=reverse)

    totals = numpy.cumsum(xs[order] * w, 0)
    for got in (run(xs), ct.jit(run)(xs)):
        assert_close(got, ({"total": totals[-1], "count": 5}, totals[order]))


def test_a_weak_carry_takes_the_dtype_of_its_step() -> None:
    xs = normal(4)
    assert_close(ct.lax.scan(lambda c, x: (c + x, c), 0, xs), (xs.sum(), xs.cumsum() - xs))


def test_loops_nest_and_may_be_empty() -> None:
    def power(x: Any, length: int) -> Any:
        def outer(c: Any, _: None) -> Any:
            return ct.lax.scan(lambda d, _: (d * x, None), c, length=3)

        return ct.lax.scan(outer, 1.0, length=length)[0]

    f = ct.jit(ct.value_and_grad(power), static_argnums=1)
    assert (f(2.0, 2), f(2.0, 0)) == ((64, 192), (1, 0))
    assert ct.lax.scan(lambda c, _: (c, None), None, length=3) == (None, None)


@pytest.mark.parametrize(
    ("step", "xs", "message"),
    [
        (lambda c, x: c, normal(3), "must return a pair"),
        (lambda c, x: ([c], None), normal(3), r"starts as PyTreeDef\(\*\).*PyTreeDef\(\[\*\]\)"),
        (lambda c, x: (c + x, None), normal(3, 2), "carry 0 starts as"),
        (lambda c, x: (c, None), (normal(3), normal(4)), "takes 3 steps"),
        (lambda c, x: (c, None), 1.0, "scalar"),
        (lambda c, x: (c, None), None, "needs `xs` or a `length`"),
        (lambda c, x: (c if c > 0 else x, None), normal(3), "cond"),
    ],
)
def test_misuse_is_explained(step: Callable[..., Any], xs: Any, message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=rf"test_scan.py:\d+: .*{message}"):
        ct.lax.scan(step, 0.0, xs)


def test_an_exception_in_a_second_tracing_of_the_step_comes_through() -> None:
    def step(c: Any, x: Any) -> Any:
        if not c.weak_type:
            raise KeyError("mine")
        return c + x, None

    with pytest.raises(KeyError, match="mine"):
        ct.lax.scan(step, 0.0, normal(3))
