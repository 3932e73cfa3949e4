"""What Cotan's derivatives cost: beside the value alone, in bounded memory, and to take."""

import importlib
import statistics
import subprocess
from argparse import Namespace
from functools import partial
from types import SimpleNamespace
from typing import Any

import machine
import numpy
from report import Report
from timing import time_calls
from workloads import SUITE, Sampler

ct: Any = importlib.import_module("cotan")

STEPS, CELLS, SNAPSHOTS = 100_000, 10_000, 50


def warm_ms(function: Any, arguments: Any, seconds: float) -> float:
    call = partial(ct.jit(function), *ct.device_put(arguments))
    call()
    return statistics.median(time_calls(call, 3, seconds))


def gradient_costs(report: Report, seconds: float) -> None:
    value_alone = SimpleNamespace(lax=ct.lax, value_and_grad=lambda function, *_: function)
    report.table("program", "value, ms", "with gradient", "ratio")
    ratios = []
    for name, recipe in SUITE.items():
        if name == "hvp":  # it is no value and gradient
            continue
        workload = recipe()
        value, both = (
            warm_ms(*workload.build(t, ct.numpy, Sampler(workload.dtype)), seconds)
            for t in (value_alone, ct)
        )
        ratios.append(both / value)
        report.row(name, value, both, ratios[-1])
    report.row("geometric mean", "", "", statistics.geometric_mean(ratios))


def simulate(u: Any) -> Any:
    np = ct.numpy

    def step(u: Any, _: None) -> tuple[Any, None]:
        return u + 1e-3 * (np.roll(u, 1) + np.roll(u, -1) - 2 * u) - 1e-5 * u * u * u, None

    return np.sum(ct.lax.scan(step, u, length=STEPS, snapshots=SNAPSHOTS)[0] ** 2)


def long_simulation(report: Report) -> None:
    u, direction = Sampler("float64")(2, CELLS)
    value = ct.jit(simulate).lower(u).compile()
    gradient = ct.jit(ct.grad(simulate)).lower(u).compile()
    results: list[Any] = []
    value_ms = time_calls(lambda: value(u), 1, 0)[0]
    gradient_ms = time_calls(lambda: results.append(gradient(u)), 1, 0)[0]
    slope = float(ct.jit(lambda u, v: ct.jvp(simulate, (u,), (v,))[1])(u, direction))
    error = abs(numpy.asarray(results[0]) @ direction / slope - 1)
    megabytes = gradient.memory_analysis().temp_size_in_bytes / 1e6
    report.table("simulation", "snapshots", "MB", "value, ms", "gradient, ms", "off forward mode")
    name = f"{STEPS:,} x {u.nbytes // 1000} KB"
    report.row(name, str(SNAPSHOTS), megabytes, value_ms, gradient_ms, f"{error:.0e}")


def chain(count: int) -> str:
    """A function of this many ops, in which each value has two readers."""
    lines = ["func.func @f(%v0: tensor<f32>, %v1: tensor<f32>) -> tensor<f32> {"]
    for i in range(2, count + 2):
        op = ("mul", "add", "div", "sub")[i % 4]
        lines.append(f"%v{i} = ct.{op} %v{i - 1}, %v{i - 2} : tensor<f32>")
    return "\n".join([*lines, f"return %v{count + 1} : tensor<f32>", "}"])


def differentiation_times(report: Report, options: Namespace) -> None:
    command = [options.tensor_run.with_name("tensor-opt"), "--ct-grad=func=f", "--mlir-timing"]
    report.table("ops", "--ct-grad, ms")
    for count in 10_000, 100_000:
        timings = []
        for _ in range(options.rounds):
            done = subprocess.run(
                command, input=chain(count), text=True, capture_output=True, check=True
            )
            line = next(line for line in done.stderr.splitlines() if "ct-grad" in line)
            timings.append(1e3 * float(line.split()[0]))
        report.row(f"{count:,}", min(timings))


def run(report: Report, options: Namespace) -> None:
    report.say(f"{machine.measure()}.")
    gradient_costs(report, options.seconds)
    long_simulation(report)
    differentiation_times(report, options)
