"""Threads, forks and signals."""

import multiprocessing
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from checks import assert_close, normal

import cotan as ct
import cotan.numpy as np


@ct.jit
def energy(x: Any) -> Any:
    return np.sum(x * x, axis=-1)


def spin(steps: int) -> Any:
    return ct.jit(lambda x: ct.lax.scan(lambda c, _: (np.tanh(c) + x, None), x, length=steps)[0])


def test_threads_trace_compile_and_call_at_once() -> None:
    def work(number: int) -> None:
        x = normal(300 + number % 2, 500, seed=number)
        for _ in range(20):
            assert_close(energy(x), (x * x).sum(-1))
            assert_close(ct.grad(lambda y: np.sum(y * y) * number)(x[0]), 2 * number * x[0])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)


def test_another_thread_is_outside_this_ones_trace() -> None:
    def f(x: Any) -> Any:
        with ThreadPoolExecutor(1) as pool:
            with pytest.raises(ct.errors.UnexpectedTracerError):
                pool.submit(np.add, x, 1).result()
            return x * pool.submit(lambda: np.add(1, 2).item()).result()

    assert ct.jit(f)(2) == 6


def test_a_call_releases_the_gil_and_survives_the_deletion_of_its_input() -> None:
    f, x = spin(2000), np.array(normal(20_000))
    expected = f(x)
    started = threading.Event()

    def delete() -> None:
        started.wait()
        x.delete()  # type: ignore[attr-defined]

    # With so long an interval, the other thread runs only when this one lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    other = threading.Thread(target=delete)
    try:
        other.start()
        started.set()
        while not x.is_deleted():  # type: ignore[attr-defined]
            result = f(x)
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert_close(result, expected)


def in_child(x: Any) -> Any:
    return energy(x), ct.jit(lambda x: x + 1)(x)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_runs_old_kernels_and_compiles_new_ones() -> None:
    x = normal(600, 700)
    energy(x)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map_async(in_child, [np.asarray(x)] * 2).get(60)
    assert_close(results, [((x * x).sum(-1), x + 1)] * 2)


def test_functions_pickle() -> None:
    assert pickle.loads(pickle.dumps(energy)) is energy
    assert pickle.loads(pickle.dumps(np.tanh)) is np.tanh
    assert pickle.loads(pickle.dumps(ct.jit(max, static_argnums=(0, 1))))(1, 2) == 2


def test_ctrl_c_stops_a_loop_of_calls() -> None:
    f, x = spin(100), np.array(normal(20_000))
    expected = f(x)
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        while True:
            f(x)
    assert_close(f(x), expected)


@pytest.mark.parametrize("oracle", [False, True])
def test_ctrl_c_stops_a_loop_inside_a_call(
    oracle: bool, capsys: pytest.CaptureFixture[str]
) -> None:
    def halve(x: Any, floor: Any) -> Any:
        x = ct.lax.while_loop(lambda x: np.sum(x) > floor, lambda x: x / 2, x)
        ct.debug.print("ended at {}", x)
        return x

    f, x = ct.jit(halve), np.ones(3)
    ct.config.update("cotan_oracle", oracle)
    try:
        assert_close(f(x, 1.0), x / 4)
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            f(x, -1.0)
        assert_close(f(x, 1.0), x / 4)
    finally:
        ct.config.update("cotan_oracle", False)
    assert capsys.readouterr().out.count("ended") == 2


def test_a_handler_of_the_programs_own_lets_a_call_finish() -> None:
    def interrupt(x: Any) -> Any:
        signal.raise_signal(signal.SIGINT)
        return x

    def step(_: Any, x: Any) -> Any:
        return ct.pure_callback(interrupt, ct.ShapeDtypeStruct((), x.dtype), x) + 1

    seen = []
    before = signal.signal(signal.SIGINT, lambda number, _: seen.append(number))
    try:
        assert ct.jit(lambda x: ct.lax.fori_loop(0, 3, step, x))(np.zeros(())) == 3
    finally:
        signal.signal(signal.SIGINT, before)
    assert seen == [signal.SIGINT] * 3


def test_ctrl_c_stops_a_loop_that_came_from_text() -> None:
    x = np.ones(3)
    endless = ct.compile(spin(1 << 60).lower(x).as_text())
    f = ct.jit(lambda x: endless(x) + 1).lower(x).compile()
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        f(x)
