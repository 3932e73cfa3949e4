"""Runs one workload on one system, and prints its timing as JSON."""

import argparse
import json
import statistics

import numpy
from systems import SYSTEMS
from timing import peak_memory_mib, time_calls
from workloads import SUITE, Sampler

WARM_UP_SECONDS = 0.1
TIMED_SECONDS = 0.5
FEWEST_CALLS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=SYSTEMS)
    parser.add_argument("name", choices=SUITE)
    parser.add_argument("--save", metavar="FILE.npz", help="where to write the results")
    request = parser.parse_args()

    workload = SUITE[request.name]
    system = SYSTEMS[request.system](workload.dtype == "float64")
    function, arguments = workload.build(system.t, system.np, Sampler(workload.dtype))
    function, arguments = system.compile(function), system.put(arguments)
    first = time_calls(lambda: function(*arguments), 1, 0)[0]
    time_calls(lambda: function(*arguments), 1, WARM_UP_SECONDS)
    times = time_calls(lambda: function(*arguments), FEWEST_CALLS, TIMED_SECONDS)
    print(json.dumps([statistics.median(times), first, peak_memory_mib()]))
    if request.save:
        numpy.savez(request.save, *map(numpy.asarray, function(*arguments)))


if __name__ == "__main__":
    main()
