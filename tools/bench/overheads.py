"""Times what Python costs in Cotan and in JAX: a call, an eager op, tracing and importing."""

import importlib
import json
import statistics
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from typing import Any

import machine
from report import Report
from timing import environment, time_calls

TRACED_OPS = 10_000
CALLS_TIMED_TOGETHER = 1000


def microseconds(call: Callable[[], Any]) -> float:
    """JAX may return before it has run a call, so only the last of a batch is waited for."""

    def batch() -> None:
        for _ in range(CALLS_TIMED_TOGETHER - 1):
            call()
        call().block_until_ready()

    return statistics.median(time_calls(batch, 20, 0.2)) * 1e3 / CALLS_TIMED_TOGETHER


def measure(package: str) -> dict[str, float]:
    start = time.perf_counter()  # NumPy, which both need, is already loaded
    t, np = importlib.import_module(package), importlib.import_module(f"{package}.numpy")
    importing = time.perf_counter() - start

    def chain(x: Any) -> Any:
        for _ in range(TRACED_OPS // 4):
            x = np.tanh(x * x + x) - x
        return x

    x = np.ones(4)
    tiny = t.jit(lambda x, y: x * y + 1)
    return {
        "warm jit call, µs": microseconds(lambda: tiny(x, x)),
        "eager x + y, µs": microseconds(lambda: x + x),
        "eager sum, µs": microseconds(lambda: np.sum(x, axis=0)),
        "eager x[1:3], µs": microseconds(lambda: x[1:3]),
        # A new function each time, so that no cache answers. JAX stops at a jaxpr, short of MLIR.
        f"tracing {TRACED_OPS:,} ops, ms": min(
            time_calls(lambda: t.eval_shape(lambda x: chain(x), x), 3, 0)
        ),
        "import, ms": 1e3 * importing,
    }


def run(report: Report, options: Namespace) -> None:
    def turn(package: str) -> Any:
        command = [sys.executable, __file__, package]
        return json.loads(subprocess.check_output(command, env=environment()))

    rounds = [(turn("cotan"), turn("jax")) for _ in range(options.rounds)]
    report.say(f"{machine.measure()}.")
    report.table("what", "Cotan", "JAX", "ratio")
    for row in rounds[0][0]:
        ours, theirs = (
            statistics.median(x[row] for x in side) for side in zip(*rounds, strict=True)
        )
        report.row(row, ours, theirs, f"{theirs / ours:.1f}x")


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
