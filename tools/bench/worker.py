"""One system's process: it reads pickled calls of a Session, and writes their pickled results."""

import os
import pickle
import statistics
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray
from systems import SYSTEMS
from timing import time_calls
from workloads import Recipe, Sampler

WARM_UP_SHARE = 0.25
# Cold caches and sleeping threads are a small part of so long a call.
LONG_CALL_MS = 250


class Session:
    def __init__(self, system: str) -> None:
        self.system = SYSTEMS[system]()

    def version(self) -> str:
        return self.system.version

    def load(self, recipe: Recipe, dtype: str = "", options: dict[str, Any] | None = None) -> float:
        """Gives the milliseconds of the first call. `options` are jit's."""
        workload = recipe()
        dtype = dtype or workload.dtype
        self.system.reset(dtype)
        function, arguments = workload.build(self.system.t, self.system.np, Sampler(dtype))
        self.function = self.system.compile(function, **options or {})
        self.arguments = self.system.put(arguments)
        self.call = partial(self.system.waiting(self.function), *self.arguments)
        self.least = time_calls(self.call, 1, 0)[0]
        return self.least

    def results(self) -> list[NDArray[Any]]:
        return [numpy.asarray(x) for x in self.call()]

    def shapes(self) -> list[tuple[int, ...]]:
        return [tuple(x.shape) for x in self.arguments]

    def time(self, seconds: float) -> float:
        """The milliseconds of the median warm call."""
        warm_up = min(time_calls(self.call, 1, WARM_UP_SHARE * seconds))
        times = [warm_up] if warm_up > LONG_CALL_MS else time_calls(self.call, 1, seconds)
        self.least = min(self.least, *times)
        return statistics.median(times)

    def fastest(self) -> float:
        """The milliseconds of the fastest call that has been timed since the load."""
        return self.least

    def memory(self) -> tuple[int, int]:
        """By the compiler's plan: the bytes of temporaries, and of arguments and results."""
        plan = self.function.lower(*self.arguments).compile().memory_analysis()
        return plan.temp_size_in_bytes, plan.argument_size_in_bytes + plan.output_size_in_bytes

    def export(self, folder: Path) -> list[str]:
        """Saves the program and its inputs, and gives tensor-run's arguments for them."""
        (folder / "program.mlir").write_text(self.function.lower(*self.arguments).as_text())
        command = [str(folder / "program.mlir")]
        for number, x in enumerate(self.system.t.tree.leaves(self.arguments)):
            command += "--input", str(folder / f"{number}.npy")
            numpy.save(command[-1], x)
        return command


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the answers
    session = Session(sys.argv[1])
    while True:
        method, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(getattr(session, method)(*arguments), answers)
        answers.flush()


if __name__ == "__main__":
    main()
