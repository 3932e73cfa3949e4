"""Times single ops and their gradients beside JAX and PyTorch, as docs/benchmarks.md describes."""

import argparse
import contextlib
import fnmatch
import json
import os
import signal
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
from environment import WARM_ALLOCATOR, environment
from op_cases import CASES

HERE = Path(__file__).resolve().parent
TITLES = {"cotan": "Cotan", "jax": "JAX", "torch": "PyTorch"}
SIZES = ("small", "large")

# The largest difference allowed between two systems, as a share of a result's largest element.
TOLERANCE = 1e-3
# PyTorch draws other bits.
UNCOMPARED = {("torch", "random")}
# A row this far behind the better peer is listed again at the end.
SLOW_RATIO = 0.5


class Worker:
    """A system's process. It is stopped between turns, so that its idle threads cannot spin."""

    def __init__(self, system: str, python: Path, settings: dict[str, str]) -> None:
        self.system = system
        self.process = subprocess.Popen(
            [python, HERE / "op_worker.py", system],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(settings),
            text=True,
        )

    def answer(self, subject: str) -> Any:  # noqa: ANN401
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            sys.exit(f"bench: {TITLES[self.system]} failed on {subject}")
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(line)

    def measure(self, request: dict[str, Any]) -> dict[str, Any]:
        self.process.send_signal(signal.SIGCONT)
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return dict(self.answer(request["name"]))

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def start(systems: list[str], torch_python: Path) -> Iterator[list[Worker]]:
    with contextlib.ExitStack() as stack:
        workers = []
        for system in systems:
            python = torch_python if system == "torch" else Path(sys.executable)
            for settings in [{}] if system == "cotan" else [{}, WARM_ALLOCATOR]:
                workers.append(Worker(system, python, settings))
                stack.callback(workers[-1].close)
        yield workers


def check(name: str, answers: list[tuple[str, dict[str, Any]]]) -> None:
    """Holds a sample of every result to the first system's."""
    first, expected = answers[0]
    for system, answer in answers[1:]:
        if {(s, CASES[name].family) for s in (first, system)} & UNCOMPARED:
            continue
        pairs = zip(expected["results"], answer["results"], strict=True)
        for number, ((shape, x), (other_shape, y)) in enumerate(pairs):
            error = numpy.max(numpy.abs(numpy.subtract(x, y)))
            if shape != other_shape or not error <= TOLERANCE * numpy.max(numpy.abs(y)):
                sys.exit(f"bench: {name}: {first} and {system} differ in result {number}")


def time_cell(workers: list[Worker], request: dict[str, Any], statistic: str) -> dict[str, float]:
    """Each system's better time, in microseconds."""
    answers = [(worker.system, worker.measure(request)) for worker in workers]
    check(request["name"], answers)
    return {
        system: 1e6 * min(answer[statistic] for own, answer in answers if own == system)
        for system, _ in answers
    }


def ratio_of(times: dict[str, float]) -> float | None:
    peers = [time for system, time in times.items() if system != "cotan"]
    return min(peers) / times["cotan"] if peers and "cotan" in times else None


def print_summary(ratios: dict[tuple[str, str], float]) -> None:
    for size in SIZES:
        found = sorted(ratio for (_, own), ratio in ratios.items() if own == size)
        if len(found) > 2:
            print(
                f"{size}: geometric mean {statistics.geometric_mean(found):.2f}x, and "
                f"{statistics.geometric_mean(found[:-2]):.2f}x without the two best"
            )
    slow = [f"{row} ({size})" for (row, size), ratio in ratios.items() if ratio < SLOW_RATIO]
    if ratios:
        print(f"under half the better peer's speed: {', '.join(slow) or 'none'}")


def print_table(workers: list[Worker], names: list[str], options: argparse.Namespace) -> None:
    versions = {worker.system: worker.answer("import") for worker in workers}
    statistic = "best" if options.best else "median"
    print(", ".join(f"{TITLES[system]} {version}" for system, version in versions.items()), end="")
    print(f"; {len(os.sched_getaffinity(0))} cores; the {statistic} call, in microseconds")
    columns = "".join(f"{TITLES[system]:>10}" for system in versions)
    columns += "   ratio" if ratio_of(dict.fromkeys(versions, 1.0)) else ""
    print(" " * 24 + "".join(f"{size:>{len(columns)}}" for size in options.sizes))
    print(" " * 24 + columns * len(options.sizes))
    ratios = {}
    for name in names:
        for gradient in (False, True)[: 1 + CASES[name].has_gradient]:
            row = name + " grad" * gradient
            line = f"{row:24}"
            for size in options.sizes:
                request = dict(name=name, size=size, gradient=gradient, seconds=options.seconds)
                times = time_cell(workers, request, statistic)
                line += "".join(f"{time:10.1f}" for time in times.values())
                if ratio := ratio_of(times):
                    ratios[row, size] = ratio
                    line += f"{ratio:7.2f}x"
            print(line, flush=True)
    print_summary(ratios)


def matching(pattern: str) -> list[str]:
    return [
        name
        for name, case in CASES.items()
        if fnmatch.fnmatch(name, pattern) or case.family == pattern
    ]


def main() -> None:
    families = ", ".join(dict.fromkeys(case.family for case in CASES.values()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "patterns", nargs="*", metavar="OP", help=f"a name, a pattern such as 'sum*', or: {families}"
    )
    parser.add_argument("--system", action="append", choices=TITLES, help="default: all three")
    parser.add_argument("--size", action="append", choices=SIZES, dest="sizes", help="default: both")
    parser.add_argument("--best", action="store_true", help="the best call, for a busy machine")
    parser.add_argument("--seconds", type=float, default=0.03, help="of each turn (default: 0.03)")
    parser.add_argument("--torch", type=Path, default=HERE.parents[1] / "build/torch/bin/python")
    options = parser.parse_args()
    options.sizes = options.sizes or SIZES
    systems = [system for system in TITLES if system in (options.system or TITLES)]
    if unknown := [pattern for pattern in options.patterns if not matching(pattern)]:
        parser.error(f"no op matches '{unknown[0]}'; there are {', '.join(CASES)}")
    if "torch" in systems and not options.torch.is_file():
        if options.system:
            parser.error(f"{options.torch} is missing; `make bench` installs it with micromamba")
        print(f"PyTorch is left out: {options.torch} is missing.")
        systems.remove("torch")

    # Stopped workers would outlive a plain termination.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    names = [name for pattern in options.patterns or ["*"] for name in matching(pattern)]
    with start(systems, options.torch) as workers:
        print_table(workers, list(dict.fromkeys(names)), options)


if __name__ == "__main__":
    main()
