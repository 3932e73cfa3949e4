"""Branches and loops, in every mode."""

import functools
import math
import re
from typing import Any

import numpy
import pytest
from checks import assert_close, normal

import cotan as ct
import cotan.numpy as np
from cotan import lax
from cotan.test_util import check_grads

F64 = "float64"


def newton_root(a: Any) -> Any:
    return lax.while_loop(lambda x: np.abs(x * x - a) > 1e-14, lambda x: (x + a / x) / 2, a)


def test_a_while_loop_reverses_twice() -> None:
    first = ct.grad(newton_root)
    all_three = ct.jit(lambda a: (newton_root(a), first(a), ct.grad(first)(a)))
    for a in 2.0, 9.0:
        numpy.testing.assert_allclose(all_three(a), [a**0.5, 0.5 * a**-0.5, -0.25 * a**-1.5], 1e-10)


def test_each_lane_takes_its_own_steps() -> None:
    a = numpy.array([1.0, 2.0, 1e6])
    roots, slopes = ct.jit(ct.vmap(lambda x: ct.jvp(newton_root, (x,), (1.0,))))(a)
    numpy.testing.assert_allclose(roots, a**0.5)
    numpy.testing.assert_allclose(slopes[1:], 0.5 * a[1:] ** -0.5)


def simulate(x: Any, k: Any, forces: Any, snapshots: int | None, reverse: bool = False) -> Any:
    def step(u: Any, force: Any) -> tuple[Any, Any]:
        u = np.tanh(u + k * np.roll(u, 1)) + force
        return u, np.sum(u * u)

    last, energies = lax.scan(step, x, forces, reverse=reverse, snapshots=snapshots)
    return np.sum(last) + np.sum(energies * np.arange(energies.shape[0]))


@pytest.mark.parametrize(("snapshots", "reverse"), [(1, False), (3, True)])
def test_snapshots_change_no_gradient(snapshots: int, reverse: bool) -> None:
    def both(*args: Any) -> Any:
        gradient = ct.value_and_grad(simulate, (0, 1, 2))
        return gradient(*args, snapshots, reverse), gradient(*args, None, reverse)

    compiled = ct.jit(both, dynamic_axes={2: 0})
    for steps in 0, 1, 2, 4, 23:
        assert_close(*compiled(normal(5, dtype=F64), 0.5, normal(steps, 5, dtype=F64)))


def test_memory_limit_chooses_snapshots() -> None:
    gradient = ct.grad(functools.partial(simulate, snapshots=None))
    args = normal(256, dtype=F64), 0.1, normal(400, 1, dtype=F64)
    assert_close(ct.jit(gradient, memory_limit=60_000)(*args), ct.jit(gradient)(*args))
    with pytest.raises(MemoryError, match=r"limit is 100 bytes, .* at least \d{4,5}\b"):
        ct.jit(gradient, memory_limit=100)(*args)


def test_a_memory_limit_inside_another_transform_is_refused() -> None:
    limited = ct.jit(np.sin, memory_limit=1000)
    for transform in ct.jit, ct.grad:
        with pytest.raises(ValueError, match="around the outermost transform"):
            transform(limited)(1.0)


def workspace(function: Any, *args: Any) -> int:
    return int(function.lower(*args).compile().memory_analysis().temp_size_in_bytes)


def test_memory_limit_is_used() -> None:
    gradient = ct.grad(functools.partial(simulate, snapshots=None))
    args = normal(256, dtype=F64), 0.1, normal(400, 1, dtype=F64)
    assert 290_000 < workspace(ct.jit(gradient, memory_limit=3e5), *args) <= 300_000


def test_a_long_simulation_needs_only_its_snapshots() -> None:
    gradient = ct.jit(ct.grad(functools.partial(simulate, snapshots=50)))
    assert workspace(gradient, numpy.zeros(10_000), 0.1, numpy.zeros((100_000, 1))) < 10e6


@pytest.mark.parametrize("reverse", [False, True])
def test_a_large_cheap_loop_takes_two_levels(reverse: bool) -> None:
    def loss(u: Any, rates: Any, snapshots: int | None) -> Any:
        def step(u: Any, rate: Any) -> tuple[Any, Any]:
            return u + rate * u * (np.roll(u, 1) - u), u[0]

        last, firsts = lax.scan(step, u, rates, reverse=reverse, snapshots=snapshots)
        return np.sum(last**2) + np.sum(firsts * np.arange(70))

    gradient = ct.jit(ct.value_and_grad(loss, (0, 1)), static_argnums=2)
    args = normal(40_000, dtype=F64), normal(70, dtype=F64) / 100
    assert workspace(gradient, *args, None) < 25 * args[0].nbytes
    assert_close(gradient(*args, None), gradient(*args, 9))


def counting(calls: list[None]) -> Any:
    """The identity, which notes each time that it runs."""

    def note(x: Any) -> Any:
        calls.append(None)
        return x

    same = ct.custom_jvp(lambda x: ct.pure_callback(note, x, x))
    same.defjvp(lambda xs, ts: (same(xs[0]), ts[0]))
    return same


@pytest.mark.parametrize(("steps", "snapshots"), [(10, 1), (100, 3), (1000, 10)])
def test_snapshots_meet_the_binomial_bound(steps: int, snapshots: int) -> None:
    calls: list[None] = []
    same = counting(calls)

    def run(x: Any) -> Any:
        return lax.fori_loop(0, steps, lambda _, u: same(np.sin(u)), x, snapshots=snapshots)

    ct.jit(ct.grad(run))(numpy.float64(1))
    sweeps = next(r for r in range(steps) if math.comb(snapshots + r, r) >= steps)
    assert len(calls) == sweeps * steps - math.comb(snapshots + sweeps, sweeps - 1)


def while_below(count: Any, step: Any, first: Any) -> Any:
    return lax.while_loop(lambda s: s[0] < count, lambda s: (s[0] + 1, step(*s)), (0, first))[1]


def test_chunks_change_no_gradient() -> None:
    def step(i: Any, x: Any) -> Any:
        at = i % 7
        return lax.cond(
            i % 3 == 0, lambda: x.at[at].add(0.01 * np.sin(x[at - 1])), lambda: x.at[at].mul(0.999)
        )

    def gradients(x: Any, count: Any) -> Any:
        def stored(x: Any) -> Any:
            return lax.fori_loop(0, 700, lambda i, x: lax.cond(i < count, step, keep, i, x), x)

        loops = stored, lambda x: while_below(count, step, x)
        return [ct.value_and_grad(lambda x, f=f: np.sum(f(x) ** 2))(x) for f in loops]

    def keep(_: Any, x: Any) -> Any:
        return x

    compiled = ct.jit(gradients)
    for count in 0, 1, 699:
        assert_close(*compiled(normal(7, dtype=F64), count))


def test_a_while_loop_over_elements_saves_few_states() -> None:
    def run(x: Any, count: Any) -> Any:
        return np.sum(while_below(count, lambda i, x: x.at[i].set(np.sin(x[i - 1])), x))

    # Each step would copy its state, were there not a loop of many steps inside the snapshots'.
    text = ct.jit(ct.grad(run)).lower(numpy.zeros(5000), 9).graph().dot
    assert max(map(int, re.findall(r"length = (\d+)", text))) > 1000


def test_a_while_loop_counts_its_snapshots_from_a_dynamic_size() -> None:
    def run(x: Any) -> Any:
        return np.sum(while_below(3, lambda _, x: np.sin(x), x))

    x = normal(1_000_000)
    assert any("9x1000000xf32" in line for line in saved(run, x))
    compiled = ct.jit(ct.grad(run), dynamic_axes={0: 0})
    compiled(x[:5])
    assert_close(compiled(x), ct.jit(ct.grad(run))(x))


def test_lanes_that_have_stopped_add_nothing() -> None:
    def descend(k: Any, x: Any) -> Any:
        return lax.while_loop(lambda y: y > 0, lambda y: k * np.sqrt(y) - 1, x)

    def repeat(k: Any, x: Any) -> Any:
        return lax.fori_loop(0, x.astype(int), lambda _, y: k * np.sqrt(y), x)

    def gradients(k: Any, xs: Any) -> Any:
        def total(over: Any, f: Any) -> Any:
            return ct.grad(lambda k, xs: np.sum(over(functools.partial(f, k), xs)), (0, 1))(k, xs)

        ways = lambda f, xs: ct.vmap(f)(xs), lax.map
        return [[total(over, f) for f in (descend, repeat)] for over in ways]

    together, in_turn = ct.jit(gradients)(numpy.float64(1.1), numpy.array([-2.0, 0, 0.5, 9]))
    assert all(numpy.isfinite(x).all() for x in ct.tree.leaves(in_turn))
    assert_close(together, in_turn)


@pytest.mark.parametrize("reverse", [False, True])
def test_contractions_leave_a_loop_unchanged(reverse: bool) -> None:
    def loss(w: Any, table: Any, ids: Any, snapshots: int | None) -> Any:
        def step(h: Any, row: Any) -> tuple[Any, Any]:
            z = np.concatenate([h, np.sin(table[row])], axis=1) @ w
            gate, update = np.split(z, 2, axis=1)
            return np.tanh(update @ w[:8, :8]) * gate, h

        first = np.ones((2, 8), F64)
        last, states = lax.scan(step, first, ids, reverse=reverse, snapshots=snapshots)
        return np.sum(last) + np.sum(states**2)

    # Nothing moves out of a loop that keeps snapshots.
    def both(w: Any, table: Any, ids: Any) -> Any:
        def derivatives(snapshots: int | None) -> Any:
            gradient = ct.value_and_grad(lambda w, t: loss(w, t, ids, snapshots), (0, 1))
            return ct.jvp(gradient, (w, table), (w * w, table))

        return derivatives(None), derivatives(2)

    compiled = ct.jit(both, dynamic_axes={2: 0} if reverse else None)
    for steps in (0, 5) if reverse else (5,):
        ids = numpy.arange(2 * steps).reshape(steps, 2) % 3
        assert_close(*compiled(normal(10, 16, dtype=F64) / 4, normal(3, 2, dtype=F64), ids))


def test_a_pullback_shares_only_loops_that_agree() -> None:
    def run(x: Any, k: Any) -> Any:
        return lax.fori_loop(0, 5, lambda _, u: np.sin(k * u), x)

    def results(x: Any, j: Any, k: Any) -> Any:
        y, pullback = ct.vjp(lambda x: run(x, j), x)
        return y, pullback(y)[0], run(x, k), run(x, 2 * j)

    x = normal(3, dtype=F64)
    slope = ct.grad(lambda x: np.sum(run(x, 0.5) ** 2) / 2)(x)
    assert_close(ct.jit(results)(x, 0.5, 3.0), (run(x, 0.5), slope, run(x, 3.0), run(x, 1.0)))


def test_a_loop_over_elements_saves_elements() -> None:
    def sweep(x: Any) -> Any:
        def relax(i: Any, x: Any) -> Any:
            return lax.cond(i % 2 == 0, lambda: x.at[i].set(x[i - 1] * x[i]), lambda: x)

        return np.sum(lax.fori_loop(1, 100, relax, x))

    x = normal(100, dtype=F64)
    assert not any("100x100" in line or "100x1x100" in line for line in saved(sweep, x))
    expected = numpy.ones(100)
    expected[2::2], expected[1:-1:2] = x[1:-1:2], 1 + x[2::2]
    assert_close(ct.jit(ct.grad(sweep))(x), expected)


def saved(function: Any, *args: Any) -> list[str]:
    return ct.ad_checkpoint.saved_residuals(function, *args)


def test_fori_takes_bounds_from_data() -> None:
    def power(x: Any, n: Any) -> Any:
        return lax.fori_loop(1, n, lambda i, y: y * x * i, x)

    compiled = ct.jit(ct.value_and_grad(power))
    for n in 1, 5, 70:
        scale = math.factorial(n - 1)
        numpy.testing.assert_allclose(
            compiled(1.5, n), [scale * 1.5**n, scale * n * 1.5 ** (n - 1)]
        )
    assert compiled(1.5, -3) == (1.5, 1)


def test_a_branch_not_taken_adds_nothing() -> None:
    def light(w: Any, x: Any) -> Any:
        return lax.cond(x > 0, lambda: np.sqrt(x * w[0]), lambda: x * w[1])

    def heavy(w: Any, x: Any) -> Any:
        return lax.cond(x > 0, lambda: np.sqrt(x * w) @ np.array([1.0, 0]), lambda: x * w[1])

    def gradients(w: Any, x: Any) -> Any:
        return [
            (
                ct.grad(lambda w, f=f: np.sum(ct.vmap(f, (None, 0))(w, x)))(w),
                np.sum(ct.vmap(ct.grad(f), (None, 0))(w, x), axis=0),
            )
            for f in (light, heavy)
        ]

    for found in ct.tree.leaves(ct.jit(gradients)(numpy.ones(2), numpy.array([-3.0, 0, 4]))):
        assert_close(found, numpy.array([1.0, -3]))


def test_a_lane_raises_no_error_of_the_other_branch() -> None:
    table = numpy.arange(3.0)

    def look_up(i: Any) -> Any:
        return lax.cond(i < 3, lambda: np.asarray(table)[i], lambda: -1.0)

    compiled = ct.jit(ct.vmap(look_up))
    assert_close(compiled(numpy.array([2, 99])), numpy.array([2.0, -1]))
    with pytest.raises(IndexError, match="-9"):
        compiled(numpy.array([2, -9]))


def test_switch_clamps() -> None:
    branches = [np.exp, lambda x: x, lambda x: x * x]
    compiled = ct.jit(ct.value_and_grad(lambda x, i: lax.switch(i, branches, x)))
    found = [compiled(3.0, i) for i in (-5, 1, 2, 7)]
    numpy.testing.assert_allclose(found, [[math.exp(3)] * 2, [3, 1], [9, 6], [9, 6]])


def test_nested_control_flow_agrees_with_differences() -> None:
    def program(x: Any, w: Any) -> Any:
        def step(u: Any, row: Any) -> tuple[Any, Any]:
            u = lax.cond(row[0] > 0, lambda: np.tanh(u * row), lambda: u + np.sum(u * row))
            return u, u[0]

        return np.sum(lax.scan(step, x, w)[1] ** 2)

    check_grads(program, (normal(2, dtype=F64), normal(4, 2, dtype=F64)), order=2)


def test_a_checkpoint_saves_only_its_inputs() -> None:
    def layer(w: Any, x: Any) -> Any:
        return np.tanh(np.tanh(x @ w) @ w)

    def loss(block: Any, w: Any, x: Any) -> Any:
        return np.sum(block(w, x))

    plain, kept = (functools.partial(loss, f) for f in (layer, ct.checkpoint(layer)))
    args = normal(3, 3), normal(7, 3)
    assert any(
        "test_control.py" in line and "7x3xf32>, 84 bytes" in line for line in saved(plain, *args)
    )
    assert all(line.startswith("argument") for line in saved(kept, *args))
    assert_close(ct.grad(kept, (0, 1))(*args), ct.grad(plain, (0, 1))(*args))


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (lambda x: lax.cond(x[0] > 0, lambda: x, lambda: x[0]), "result 0 is tensor<2xf32> in"),
        (lambda x: lax.cond(x[0] > 0, lambda: x, lambda: (x,)), "one branch returns"),
        (lambda x: lax.cond(x > 0, lambda: x, lambda: x), "must be a bool scalar"),
        (lambda x: lax.switch(x[0], [lambda: x]), "must be an integer scalar"),
        (lambda x: lax.while_loop(lambda y: y[0] > 0, lambda y: y[:1], x), "carry 0 starts as"),
        (lambda x: lax.while_loop(lambda y: (), lambda y: y, x), "must return one bool"),
        (lambda x: lax.fori_loop(0, x[0], lambda _, y: y, x), "bounds must be integer scalars"),
        (lambda x: lax.scan(lambda c, y: (c, y), 0, x, snapshots=0), "snapshots must be 1 or more"),
    ],
)
def test_errors_name_their_cause(program: Any, message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        ct.jit(program)(normal(2))
