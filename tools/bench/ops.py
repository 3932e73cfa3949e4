"""Single ops and their gradients beside JAX and PyTorch, and at dynamic shapes beside static."""

import fnmatch
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from statistics import geometric_mean

from op_cases import CASES, single_op
from report import Report, means
from timing import Worker, ask_all, brief, check, race, slowdown, start
from workloads import Recipe

# A shorter extent stays static, as a window's or a colour's does in practice.
LEAST_DYNAMIC = 8


def compare(workers: Sequence[Worker], recipe: Recipe, options: Namespace) -> tuple[float, float]:
    """Cotan's microseconds, and the better peer's over those."""
    ask_all(workers, "load", recipe)
    results = workers[0].ask("results")
    for system, worker in {worker.system: worker for worker in workers[1:]}.items():
        if system == "JAX" or not CASES[recipe.args[0]].is_random:  # PyTorch draws other bits
            check(f"{recipe.args} beside {system}", results, worker.ask("results"))
    times = race(workers, *brief(options))
    ours = times.pop("Cotan")
    return 1e3 * ours, min(times.values()) / ours


def dynamic_cost(static: Worker, dynamic: Worker, recipe: Recipe, options: Namespace) -> float:
    """The time with dynamic extents over that of the static kernel, which is loaded."""
    axes = {
        position: [axis for axis, extent in enumerate(shape) if extent >= LEAST_DYNAMIC]
        for position, shape in enumerate(static.ask("shapes"))
    }
    dynamic.ask("load", recipe, "", {"dynamic_axes": axes})
    check(f"{recipe.args} with dynamic extents", dynamic.ask("results"), static.ask("results"))
    return slowdown(static, dynamic, *brief(options))


def run(report: Report, options: Namespace) -> None:
    names = [name for name in CASES if any(fnmatch.fnmatch(name, p) for p in options.ops)]
    small: list[float] = []
    large: list[float] = []
    dynamic = []
    systems = ["Cotan", "Cotan", "JAX", *["PyTorch"] * bool(options.torch)]
    with start(systems, options.torch) as (spare, *workers):
        report.setting(workers)
        report.table("op", "small, µs", "ratio", "large, µs", "ratio", "dynamic / static")
        for name in names:
            for gradient in (False, True)[: 1 + CASES[name].has_gradient]:
                cells: list[str | float] = []
                for size, ratios in ("small", small), ("large", large):
                    recipe = partial(single_op, name, size, gradient)
                    time, ratio = compare(workers, recipe, options)
                    ratios.append(ratio)
                    cells += time, f"{ratio:.2f}x"
                dynamic.append(dynamic_cost(workers[0], spare, recipe, options))
                report.row(name + ", gradient" * gradient, *cells, f"{dynamic[-1]:.2f}")
    if names:
        report.say("", f"Over the better peer when small: {means(small)}.")
        report.say(f"When large: {means(large)}.")
        report.say(f"Dynamic over static: {geometric_mean(dynamic):.2f} as a geometric mean.")
