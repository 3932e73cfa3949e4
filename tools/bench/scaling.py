"""How Cotan's time and memory follow a program's size."""

from argparse import Namespace
from functools import partial
from typing import Any

from report import Report
from suites import MIB
from timing import Worker, check, start
from workloads import SUITE, Recipe, attention, gpt_block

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


def warm_ms(cotan: Worker, recipe: Recipe, options: Namespace, **jit_options: Any) -> float:
    cotan.ask("load", recipe, "", jit_options)
    return float(cotan.ask("time", options.rounds * options.seconds))


def run(report: Report, options: Namespace) -> None:
    with start(["Cotan"]) as (cotan,):
        report.setting([cotan])
        report.table("program", "dynamic leading extent", "a unit of work at ten times that extent")
        for name, recipe in SUITE.items():
            static, dynamic = warm_ms(cotan, recipe, options), ""
            if name in BATCHED:
                expected, axes = cotan.ask("results"), dict.fromkeys(BATCHED[name], 0)
                dynamic = f"{warm_ms(cotan, recipe, options, dynamic_axes=axes) / static:.2f}"
                check(f"{name} with a dynamic extent", cotan.ask("results"), expected)
            larger = partial(recipe.func, 10 * recipe.args[0], *recipe.args[1:])
            work = larger().flops / recipe().flops
            report.row(name, dynamic, f"{warm_ms(cotan, larger, options) / static / work:.2f}")

        report.table("attention's length", "warm call", "temporary MiB")
        for length in 1024, 4096, 16384:
            time = warm_ms(cotan, partial(attention, 1, 2, length, 64), options)
            report.row(f"{length:,}", time, cotan.ask("memory")[0] / MIB)

        report.table("transformer layers", "first call")
        for layers in 12, 48:
            report.row(str(layers), cotan.ask("load", partial(gpt_block, 1, 64, 128, 4, layers)))
