"""A suite of programs beside the peers: warm calls, first calls and memory."""

import re
import statistics
import subprocess
import tempfile
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

import machine
from report import Report, figure, means
from timing import Worker, ask_all, check, environment, race, start
from workloads import Recipe

MIB = 1 << 20


@dataclass(frozen=True)
class Costs:
    """What a program takes besides its warm calls."""

    first_ms: float
    cached_ms: float
    jax_first_ms: float
    temporary_mib: float
    jax_temporary_mib: float


def from_c(cotan: Worker, tensor_run: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [tensor_run, *cotan.ask("export", Path(folder)), "--bench"]
        printed = subprocess.check_output(command, env=environment(), text=True)
    return float(re.findall(r"run: (\S+) ms", printed)[0])


def print_costs(report: Report, costs: dict[str, Costs]) -> None:
    report.table("program", "first call", "cached", "JAX's", "temporary MiB", "JAX's")
    for name, each in costs.items():
        report.row(name, *vars(each).values())
    first = statistics.geometric_mean(x.first_ms / x.jax_first_ms for x in costs.values())
    cached = statistics.geometric_mean(x.cached_ms / x.jax_first_ms for x in costs.values())
    ours = sum(x.temporary_mib for x in costs.values())
    theirs = sum(x.jax_temporary_mib for x in costs.values())
    report.say(
        "",
        f"The first call takes {first:.2f} of JAX's time, and {cached:.2f} from the cache "
        "(geometric means).",
        f"Temporaries come to {figure(ours)} MiB, and JAX's to {figure(theirs)} MiB.",
    )


def run(report: Report, suite: dict[str, Recipe], options: Namespace) -> dict[str, float]:
    """Gives each program's speed over its best peer's."""
    ratios, costs = {}, {}
    with (
        tempfile.TemporaryDirectory() as cache,
        start(["Cotan", "Cotan"], COTAN_CACHE_DIR=cache) as (filler, reader),
        start(["Cotan", *options.peers], options.torch) as everyone,
    ):
        cotan, cold_jax, jax = everyone[:3]
        report.setting(everyone)
        report.table("program", "Cotan", "from C", *options.peers, "ratio", "roofline")
        for name, recipe in suite.items():
            first, jax_first = cotan.ask("load", recipe), jax.ask("load", recipe)
            cold_jax.ask("load", recipe, "float64")
            expected = cold_jax.ask("results")
            # torch.compile unrolls a loop, and takes minutes over it.
            workers = [w for w in everyone if w.system != "torch.compile" or not recipe().has_loop]
            ask_all([filler, *(w for w in workers if w not in (cotan, jax))], "load", recipe)
            cached = reader.ask("load", recipe)
            for worker in {worker.system: worker for worker in workers}.values():
                check(f"{name} on {worker.system}", worker.ask("results"), expected)

            times = race(workers, options.rounds, options.seconds)
            ours = times.pop("Cotan")
            ratios[name] = min(times.values()) / ours
            temporary, moved = reader.ask("memory")
            report.row(
                name,
                ours,
                from_c(cotan, options.tensor_run),
                *(times.get(peer, "") for peer in options.peers),
                f"{ratios[name]:.2f}x",
                f"{machine.measure().least_ms(recipe(), moved) / ours:.0%}",
            )
            jax_temporary = jax.ask("memory")[0]
            costs[name] = Costs(first, cached, jax_first, temporary / MIB, jax_temporary / MIB)
    report.say("", f"Over the best peer: {means(ratios.values())}.")
    print_costs(report, costs)
    return ratios
