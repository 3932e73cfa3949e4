"""Timing calls, and running a measurement in a process of its own."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Without these, a peer spends much of a call faulting in the pages that the last call gave back.
WARM_ALLOCATOR = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
    "MALLOC_TOP_PAD_": "268435456",
    "MALLOC_ARENA_MAX": "1",
}
UNSET = {*WARM_ALLOCATOR, "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "JAX_COMPILATION_CACHE_DIR"}
SETTINGS = {
    "JAX_PLATFORMS": "cpu",
    "COTAN_CACHE_DIR": "",
    "TORCHINDUCTOR_FORCE_DISABLE_CACHES": "1",
}


def execute(command: list[str], settings: dict[str, str] | None = None) -> Any:
    """What a command prints, as JSON."""
    inherited = {name: value for name, value in os.environ.items() if name not in UNSET}
    environment = inherited | SETTINGS | (settings or {})
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"bench: failed with status {done.returncode}: {' '.join(command)}")
    return json.loads(done.stdout)


def time_calls(call: Callable[[], object], fewest: int, seconds: float) -> list[float]:
    """The milliseconds of each call."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < fewest or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(1e3 * (time.perf_counter() - start))
    return times


def peak_memory_mib() -> float:
    """getrusage would count the parent's memory from before the exec."""
    return int(re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) / 1024
