"""Times single ops in one system: reads a request a line, and answers each with a line of JSON."""

import json
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
from numpy.typing import NDArray
from op_cases import CASES, Argument, Indices, Positive
from op_systems import SYSTEMS, Torch, Traced

FEWEST_CALLS = 3
WARM_UP_SHARE = 0.25
SAMPLES = 257

# Drawing millions of numbers for each row would take longer than timing it.
NORMALS = numpy.random.default_rng(0).standard_normal(1 << 23, numpy.float32)


def draw(argument: Argument, position: int) -> NDArray[Any]:
    if isinstance(argument, Indices):
        sampler = numpy.random.default_rng(position)
        return sampler.integers(0, argument.bound, argument.shape, numpy.int32)
    if isinstance(argument, Positive):
        return numpy.abs(draw(argument.shape, position)) + numpy.float32(0.5)
    return NORMALS[position << 20 :][: math.prod(argument)].reshape(argument)


def time_calls(call: Callable[[], object], fewest: int, seconds: float) -> list[float]:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < fewest or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return times


def sample(array: NDArray[Any]) -> list[float]:
    places = numpy.random.default_rng(0).integers(0, array.size, SAMPLES)
    return [float(x) for x in array.reshape(-1)[places]]


def measure(
    system: Traced | Torch, name: str, size: str, gradient: bool, seconds: float
) -> dict[str, Any]:
    case = CASES[name]
    described = getattr(case, size)
    arguments = [system.put(draw(argument, i)) for i, argument in enumerate(described)]
    function = partial(case.function, system)
    call = partial(system.forward(function), *arguments)
    if gradient:
        floats = [i for i, argument in enumerate(described) if not isinstance(argument, Indices)]
        cotangent = system.put(draw(tuple(call()[0].shape), len(arguments)))
        call = partial(system.backward(function, floats), cotangent, *arguments)
    results = [(x.shape, sample(x)) for x in map(system.get, call())]
    time_calls(call, 1, WARM_UP_SHARE * seconds)
    times = sorted(time_calls(call, FEWEST_CALLS, seconds))
    return {"best": times[0], "median": times[len(times) // 2], "results": results}


def main() -> None:
    system = SYSTEMS[sys.argv[1]]()
    print(json.dumps(system.package.__version__), flush=True)
    for line in sys.stdin:
        print(json.dumps(measure(system, **json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
