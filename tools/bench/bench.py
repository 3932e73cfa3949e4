"""Times Cotan beside its peers, by the method of docs/benchmarks.md."""

import argparse
import os
import statistics
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from machine import Roofline, measure_roofline
from numpy.typing import NDArray
from timing import WARM_ALLOCATOR, execute
from workloads import SUITE, Sampler

WORKER = str(Path(__file__).with_name("worker.py"))

# The largest error allowed in a result, as a share of its largest element.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Timing:
    run_ms: float
    first_call_ms: float  # With compilation.
    peak_mib: float


@dataclass(frozen=True)
class Row:
    name: str
    cotan: Timing
    peer: Timing
    peer_name: str
    least_ms: float

    @property
    def ratio(self) -> float:
        return self.peer.run_ms / self.cotan.run_ms


def median(timings: list[Timing]) -> Timing:
    return Timing(*map(statistics.median, zip(*map(astuple, timings), strict=True)))


def reference(name: str) -> tuple[list[NDArray[Any]], int]:
    """JAX's results in float64, and how many elements the inputs and results have."""
    with jax.enable_x64():
        function, arguments = SUITE[name].build(jax, jnp, Sampler("float64"))
        results = [np.asarray(x) for x in jax.tree.leaves(jax.jit(function)(*arguments))]
    return results, sum(x.size for x in results + jax.tree.leaves(arguments))


def check(who: str, path: Path, results: list[NDArray[Any]]) -> None:
    with np.load(path) as saved:
        for number, (got, expected) in enumerate(zip(saved.values(), results, strict=True)):
            if got.shape != expected.shape:
                sys.exit(f"bench: {who}: result {number} is {got.shape}, not {expected.shape}")
            error = np.max(np.abs(got - expected)) / np.max(np.abs(expected))
            if not error <= TOLERANCE:
                sys.exit(f"bench: {who}: result {number} errs by {error:.2g} of its largest element")


def compare(name: str, torch: str | None, rounds: int, roofline: Roofline, saved: Path) -> Row:
    workload = SUITE[name]
    results, elements = reference(name)
    # torch.compile unrolls a loop, and takes minutes over it.
    torches = ["PyTorch"] + ["torch.compile"] * (not workload.has_loop) if torch else []
    turns: list[tuple[str, dict[str, str]]] = [("Cotan", {})]
    turns += [(peer, settings) for peer in ["JAX", *torches] for settings in ({}, WARM_ALLOCATOR)]

    def take(system: str, settings: dict[str, str], checks: bool) -> Timing:
        python = torch if torch and system in torches else sys.executable
        timing = execute([python, WORKER, system, name, *["--save", str(saved)] * checks], settings)
        if checks:
            check(f"{name} on {system}", saved, results)
        return Timing(*timing)

    timings = [[take(*turn, checks=not number) for turn in turns] for number in range(rounds)]
    ours, *theirs = (median(list(column)) for column in zip(*timings, strict=True))
    best = min(theirs, key=lambda timing: timing.run_ms)
    least_ms = roofline.least_ms(workload.flops, elements * np.dtype(workload.dtype).itemsize)
    return Row(name, ours, best, turns[1 + theirs.index(best)][0], least_ms)


def print_heading(roofline: Roofline) -> None:
    print(
        f"JAX {jax.__version__}; {len(os.sched_getaffinity(0))} cores, "
        f"{roofline.flops_per_ms / 1e6:.0f} GFLOP/s, {roofline.bytes_per_ms / 1e6:.0f} GB/s\n"
        "                     warm call, ms            first call, ms         peak MiB   share of\n"
        "                   Cotan      peer    ratio     Cotan   peer     Cotan   peer   roofline"
        "  best peer",
        flush=True,
    )


def print_row(row: Row) -> None:
    print(
        f"{row.name:14}{row.cotan.run_ms:10.3f}{row.peer.run_ms:10.3f}{row.ratio:8.2f}x"
        f"{row.cotan.first_call_ms:10.0f}{row.peer.first_call_ms:7.0f}"
        f"{row.cotan.peak_mib:10.0f}{row.peer.peak_mib:7.0f}"
        f"{row.least_ms / row.cotan.run_ms:11.0%}  {row.peer_name}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(SUITE)}")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each system (default: 3)")
    parser.add_argument("--torch", metavar="PYTHON", help="a Python with PyTorch, to time it too")
    request = parser.parse_args()
    if unknown := [name for name in request.names if name not in SUITE]:
        parser.error(f"there is no program '{unknown[0]}'; there are {', '.join(SUITE)}")
    if request.rounds < 1:
        parser.error("--rounds must be at least 1")

    roofline = measure_roofline()
    print_heading(roofline)
    ratios = []
    for name in request.names or SUITE:
        with tempfile.TemporaryDirectory() as folder:
            row = compare(name, request.torch, request.rounds, roofline, Path(folder, "x.npz"))
        print_row(row)
        ratios.append(row.ratio)
    if len(ratios) > 2:
        print(
            f"geometric mean {statistics.geometric_mean(ratios):.2f}x, and "
            f"{statistics.geometric_mean(sorted(ratios)[:-2]):.2f}x without the two best"
        )


if __name__ == "__main__":
    main()
