"""Runs one workload in JAX, in a process of its own, and reports as `tensor-run --bench` does."""

import argparse
import statistics

import jax
import numpy as np
from machine import peak_memory_mib, time_calls
from workloads import SUITE

WARM_UP_SECONDS = 0.1
TIMED_SECONDS = 0.5
FEWEST_CALLS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SUITE)
    parser.add_argument("--input", action="append", default=[])
    request = parser.parse_args()

    workload = SUITE[request.name]
    inputs = [jax.device_put(np.load(path)) for path in request.input]
    function = jax.jit(jax.value_and_grad(workload.loss, workload.wrt))
    first = time_calls(lambda: function(*inputs), 1, 0)[0]
    time_calls(lambda: function(*inputs), 1, WARM_UP_SECONDS)
    times = time_calls(lambda: function(*inputs), FEWEST_CALLS, TIMED_SECONDS)
    print(f"first call: {first} ms\nrun: {statistics.median(times)} ms")
    print(f"peak memory: {peak_memory_mib()} MiB")


if __name__ == "__main__":
    main()
