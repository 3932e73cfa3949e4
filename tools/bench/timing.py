"""Timing calls, and racing systems that each live in a process of their own."""

import contextlib
import os
import pickle
import signal
import statistics
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

# Without these, a peer spends much of a call faulting in the pages that the last call gave back.
WARM_ALLOCATOR = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
    "MALLOC_TOP_PAD_": "268435456",
    "MALLOC_ARENA_MAX": "1",
}
UNSET = {*WARM_ALLOCATOR, "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "JAX_COMPILATION_CACHE_DIR"}
SETTINGS = {"JAX_PLATFORMS": "cpu", "COTAN_CACHE_DIR": "", "TORCHINDUCTOR_COMPILE_THREADS": "1"}
TORCH_SYSTEMS = "PyTorch", "torch.compile"

# The largest error allowed in a result, as a share of its largest element.
TOLERANCE = 1e-3
# A peer that takes this many times as long as another gets no further turn.
OUT_OF_THE_RACE = 1.5
# A table of hundreds of short calls has turns this much shorter, and this many times the rounds.
BRIEF_TURN, BRIEF_ROUNDS = 0.1, 3


def environment(**settings: str) -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k not in UNSET} | SETTINGS | settings


def brief(options: Namespace) -> tuple[int, float]:
    """The rounds, and the seconds of a turn."""
    return BRIEF_ROUNDS * options.rounds, BRIEF_TURN * options.seconds


def time_calls(call: Callable[[], object], fewest: int, seconds: float) -> list[float]:
    """The milliseconds of each call."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < fewest or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(1e3 * (time.perf_counter() - start))
    return times


class Worker:
    """A process with a Session of worker.py. Between requests it is stopped, so that its idle
    threads cannot spin."""

    def __init__(self, system: str, python: str = sys.executable, **settings: str) -> None:
        self.system = system
        self.process = subprocess.Popen(
            [python, Path(__file__).with_name("worker.py"), system],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(**settings),
        )

    def ask(self, method: str, *arguments: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        try:
            pickle.dump((method, arguments), self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (EOFError, BrokenPipeError):
            sys.exit(f"bench: {self.system} failed to {method} {arguments}")
        finally:
            self.process.send_signal(signal.SIGSTOP)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def ask_all(workers: Sequence[Worker], method: str, *arguments: Any) -> list[Any]:
    """At once, so only for what is not timed."""
    with ThreadPoolExecutor(len(workers)) as pool:
        return list(pool.map(lambda worker: worker.ask(method, *arguments), workers))


@contextlib.contextmanager
def start(
    systems: Sequence[str], torch_python: str = "", **settings: str
) -> Iterator[list[Worker]]:
    """A worker for each system, and a second, with a warm allocator, for each but Cotan."""
    with contextlib.ExitStack() as stack:
        workers = []
        for system in systems:
            python = torch_python if system in TORCH_SYSTEMS else sys.executable
            for allocator in [{}] if system == "Cotan" else [{}, WARM_ALLOCATOR]:
                worker = Worker(system, python, **settings, **allocator)
                workers.append(stack.enter_context(contextlib.closing(worker)))
        ask_all(workers, "version")  # by which all have started
        yield workers


def check(subject: str, results: Sequence[NDArray[Any]], expected: Sequence[NDArray[Any]]) -> None:
    for number, (got, right) in enumerate(zip(results, expected, strict=True)):
        if got.shape != right.shape:
            sys.exit(f"bench: {subject}: result {number} is {got.shape}, not {right.shape}")
        error, largest = numpy.max(numpy.abs(got - right)), numpy.max(numpy.abs(right))
        if not error <= TOLERANCE * largest:
            sys.exit(f"bench: {subject}: result {number} errs by {error:.2g} in {largest:.2g}")


def race(workers: Sequence[Worker], rounds: int, seconds: float) -> dict[str, float]:
    """Each system's milliseconds for a warm call of what its workers have loaded."""
    turns = {worker: [worker.ask("time", seconds)] for worker in workers}
    lead = min((turns[w][0] for w in workers if w.system != "Cotan"), default=0)
    racing = [w for w in workers if w.system == "Cotan" or turns[w][0] < OUT_OF_THE_RACE * lead]
    for worker in racing * (rounds - 1):
        turns[worker].append(worker.ask("time", seconds))
    return {
        worker.system: min(
            statistics.median(turns[w]) for w in workers if w.system == worker.system
        )
        for worker in workers
    }


def slowdown(base: Worker, other: Worker, rounds: int, seconds: float) -> float:
    """The time of what `other` has loaded over that of what `base` has, as they take turns."""
    return statistics.median(
        float(other.ask("time", seconds) / base.ask("time", seconds)) for _ in range(rounds)
    )
