"""How Cotan's time and memory follow a program's size."""

from argparse import Namespace
from functools import partial

from report import Report
from suites import MIB
from timing import check, slowdown, start
from workloads import SUITE, attention, gpt_block

# The arguments whose leading extent is the first of a program's sizes.
BATCHED = {
    "mlp_large": (1, 2),
    "norm_gelu": (0, 3),
    "cross_entropy": (0, 1),
    "attention": (0, 1, 2, 3),
    "lstm": (2,),
    "pair_forces": (0,),
    "hvp": (2,),
}


def run(report: Report, options: Namespace) -> None:
    turns = options.rounds, options.seconds
    with start(["Cotan", "Cotan"]) as (cotan, other):
        report.setting([cotan])
        report.table("program", "dynamic leading extent", "a unit of work at ten times that extent")
        for name, recipe in SUITE.items():
            cotan.ask("load", recipe)
            dynamic = ""
            if name in BATCHED:
                other.ask("load", recipe, "", {"dynamic_axes": dict.fromkeys(BATCHED[name], 0)})
                check(f"{name} with a dynamic extent", other.ask("results"), cotan.ask("results"))
                dynamic = f"{slowdown(cotan, other, *turns):.2f}"
            larger = partial(recipe.func, 10 * recipe.args[0], *recipe.args[1:])
            work = larger().flops / recipe().flops
            other.ask("load", larger)
            report.row(name, dynamic, f"{slowdown(cotan, other, *turns) / work:.2f}")

        report.table("attention's length", "warm call", "temporary MiB")
        for length in 1024, 4096, 16384:
            cotan.ask("load", partial(attention, 1, 2, length, 64))
            time = cotan.ask("time", options.rounds * options.seconds)
            report.row(f"{length:,}", time, cotan.ask("memory")[0] / MIB)

        report.table("transformer layers", "first call")
        for layers in 12, 48:
            report.row(str(layers), cotan.ask("load", partial(gpt_block, 1, 64, 128, 4, layers)))
