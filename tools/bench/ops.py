"""Single ops and their gradients beside JAX and PyTorch, and at dynamic shapes beside static."""

import fnmatch
from argparse import Namespace
from collections.abc import Sequence
from functools import partial

from op_cases import CASES, single_op
from report import Report, means
from timing import Worker, ask_all, check, race, start
from workloads import Recipe

# Of a suite's turn: there are hundreds of cases, and most calls are short.
TURN_SHARE = 0.08
# A shorter extent stays static, as a window's or a colour's does in practice.
LEAST_DYNAMIC = 8


def compare(workers: Sequence[Worker], recipe: Recipe, options: Namespace) -> tuple[float, float]:
    """Cotan's microseconds, and the better peer's over those."""
    ask_all(workers, "load", recipe)
    results = workers[0].ask("results")
    for system, worker in {worker.system: worker for worker in workers[1:]}.items():
        if system == "JAX" or not CASES[recipe.args[0]].is_random:  # PyTorch draws other bits
            check(f"{recipe.args} beside {system}", results, worker.ask("results"))
    times = race(workers, options.rounds, TURN_SHARE * options.seconds)
    ours = times.pop("Cotan")
    return 1e3 * ours, min(times.values()) / ours


def dynamic_cost(cotan: Worker, recipe: Recipe, options: Namespace) -> float:
    """The time with dynamic extents over that of the static kernel, which is loaded."""

    def warm_ms() -> float:
        return race([cotan], options.rounds, TURN_SHARE * options.seconds)["Cotan"]

    static, expected = warm_ms(), cotan.ask("results")
    axes = {
        position: [axis for axis, extent in enumerate(shape) if extent >= LEAST_DYNAMIC]
        for position, shape in enumerate(cotan.ask("shapes"))
    }
    cotan.ask("load", recipe, "", {"dynamic_axes": axes})
    check(f"{recipe.args} with dynamic extents", cotan.ask("results"), expected)
    return warm_ms() / static


def run(report: Report, options: Namespace) -> None:
    names = [name for name in CASES if any(fnmatch.fnmatch(name, p) for p in options.ops)]
    small: list[float] = []
    large: list[float] = []
    dynamic = []
    with start(["Cotan", "JAX", *["PyTorch"] * bool(options.torch)], options.torch) as workers:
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
                dynamic.append(dynamic_cost(workers[0], recipe, options))
                report.row(name + ", gradient" * gradient, *cells, f"{dynamic[-1]:.2f}")
    if names:
        report.say("", f"Over the better peer when small: {means(small)}.")
        report.say(f"When large: {means(large)}.")
