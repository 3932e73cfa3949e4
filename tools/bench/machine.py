"""What the machine can do, on all its cores."""

import ctypes
import functools
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy
from timing import time_calls
from workloads import Workload

CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Machine:
    flops_per_ms: float  # in f32; f64 has half the lanes
    bytes_per_ms: float

    def least_ms(self, workload: Workload, size: int = 0) -> float:
        """The time of a workload's arithmetic or of moving `size` bytes, whichever is longer."""
        peak = self.flops_per_ms * 4 / numpy.dtype(workload.dtype).itemsize
        return max(workload.flops / peak, size / self.bytes_per_ms)

    def __str__(self) -> str:
        names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        return (
            f"{CORES} cores of {names[0] if names else os.uname().machine}, "
            f"{self.flops_per_ms / 1e6:.0f} GFLOP/s in f32, {self.bytes_per_ms / 1e6:.0f} GB/s"
        )


def best_rate(work: Callable[[int], float]) -> float:
    """The amount that all cores do in a millisecond. `work` takes a core, and gives its amount."""

    def pinned(core: int) -> float:
        os.sched_setaffinity(0, [cores[core]])  # of this thread alone
        return work(core)

    cores = sorted(os.sched_getaffinity(0))
    with ThreadPoolExecutor(CORES) as pool:

        def on_all() -> float:
            return sum(pool.map(pinned, range(CORES)))

        return on_all() / min(time_calls(on_all, 5, 0.5))


@functools.cache
def measure() -> Machine:
    with tempfile.TemporaryDirectory() as folder:
        flags = "-O2", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC"
        source, library = Path(__file__).with_name("peak.c"), f"{folder}/peak.so"
        subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", library], check=True)
        multiply_add = ctypes.CDLL(library).multiply_add
    multiply_add.restype = ctypes.c_double
    # Far more than a cache holds.
    sources, targets = numpy.ones((2, CORES, (1 << 28) // CORES), numpy.uint8)

    def compute(_: int) -> float:
        return float(multiply_add(ctypes.c_long(1 << 23), ctypes.byref(ctypes.c_float(0.5))))

    def copy(core: int) -> float:
        targets[core] = sources[core]
        return float(2 * sources[core].nbytes)

    return Machine(best_rate(compute), best_rate(copy))
