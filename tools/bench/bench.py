"""Times Cotan beside JAX, by the method of docs/benchmarks.md."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
from machine import Roofline, measure_roofline
from numpy.typing import NDArray
from workloads import SUITE, Sampler

HERE = Path(__file__).resolve().parent

# Without these, JAX spends much of a call faulting in the pages that the last call gave back.
WARM_ALLOCATOR = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
    "MALLOC_TOP_PAD_": "268435456",
    "MALLOC_ARENA_MAX": "1",
}
UNSET = {*WARM_ALLOCATOR, "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "JAX_COMPILATION_CACHE_DIR"}
SETTINGS = {"JAX_PLATFORMS": "cpu", "COTAN_CACHE_DIR": ""}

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
    least_ms: float

    @property
    def ratio(self) -> float:
        return self.peer.run_ms / self.cotan.run_ms


def execute(command: list[str], settings: dict[str, str]) -> str:
    environment = {k: v for k, v in os.environ.items() if k not in UNSET} | SETTINGS | settings
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"bench: failed with status {done.returncode}: {' '.join(command)}")
    return done.stdout


def measure(command: list[str], settings: dict[str, str]) -> Timing:
    report = dict(re.findall(r"^([a-z ]+): ([0-9.e-]+)", execute(command, settings), re.MULTILINE))
    first_call = float(report.get("compile", 0)) + float(report["first call"])
    return Timing(float(report["run"]), first_call, float(report["peak memory"]))


def median(timings: list[Timing]) -> Timing:
    return Timing(*map(statistics.median, zip(*map(astuple, timings), strict=True)))


def flags(flag: str, paths: list[Path]) -> list[str]:
    return [word for path in paths for word in (flag, str(path))]


def check(name: str, inputs: list[NDArray[Any]], outputs: list[Path]) -> None:
    """Holds Cotan's results to JAX's in float64."""
    workload = SUITE[name]
    wide = [x.astype(np.float64) if x.dtype.kind == "f" else x for x in inputs]
    with jax.enable_x64():
        results = jax.jit(jax.value_and_grad(workload.loss, workload.wrt))(*wide)
    for number, (path, result) in enumerate(zip(outputs, jax.tree.leaves(results), strict=True)):
        got, expected = np.load(path), np.asarray(result)
        if got.shape != expected.shape:
            sys.exit(f"bench: {name}: result {number} has shape {got.shape}, not {expected.shape}")
        error = np.max(np.abs(got - expected)) / np.max(np.abs(expected))
        if not error <= TOLERANCE:
            sys.exit(f"bench: {name}: result {number} errs by {error:.2g} of its largest element")


def compare(name: str, tensor_run: Path, rounds: int, roofline: Roofline, folder: Path) -> Row:
    workload = SUITE[name]
    inputs = workload.inputs(Sampler())
    input_paths = [folder / f"{name}-input{i}.npy" for i in range(len(inputs))]
    output_paths = [folder / f"{name}-output{i}.npy" for i in range(1 + len(workload.wrt))]
    for path, array in zip(input_paths, inputs, strict=True):
        np.save(path, array)

    program = HERE / "programs" / f"{name}.mlir"
    cotan = [str(tensor_run), str(program), "--entry", "loss"]
    cotan += ["--grad", ",".join(map(str, workload.wrt)), *flags("--input", input_paths)]
    peer = [sys.executable, str(HERE / "peer.py"), name, *flags("--input", input_paths)]
    execute(cotan + flags("--output", output_paths), {})
    check(name, inputs, output_paths)

    turns = [([*cotan, "--bench"], {}), (peer, {}), (peer, WARM_ALLOCATOR)]
    timings = [[measure(*turn) for turn in turns] for _ in range(rounds)]
    ours, *theirs = (median(list(column)) for column in zip(*timings, strict=True))
    size = sum(path.stat().st_size for path in input_paths + output_paths)
    least_ms = roofline.least_ms(workload.flops, size)
    return Row(name, ours, min(theirs, key=lambda timing: timing.run_ms), least_ms)


def print_heading(roofline: Roofline) -> None:
    print(
        f"JAX {jax.__version__}; {len(os.sched_getaffinity(0))} cores, "
        f"{roofline.flops_per_ms / 1e6:.0f} GFLOP/s, {roofline.bytes_per_ms / 1e6:.0f} GB/s\n"
        "                     warm call, ms            first call, ms         peak MiB   share of\n"
        "                   Cotan       JAX    ratio     Cotan    JAX     Cotan    JAX   roofline",
        flush=True,
    )


def print_row(row: Row) -> None:
    print(
        f"{row.name:14}{row.cotan.run_ms:10.3f}{row.peer.run_ms:10.3f}{row.ratio:8.2f}x"
        f"{row.cotan.first_call_ms:10.0f}{row.peer.first_call_ms:7.0f}"
        f"{row.cotan.peak_mib:10.0f}{row.peer.peak_mib:7.0f}"
        f"{row.least_ms / row.cotan.run_ms:11.0%}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(SUITE)}")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each system (default: 3)")
    parser.add_argument("--tensor-run", type=Path, default=HERE.parents[1] / "build/bin/tensor-run")
    request = parser.parse_args()
    if unknown := [name for name in request.names if name not in SUITE]:
        parser.error(f"there is no program '{unknown[0]}'; there are {', '.join(SUITE)}")
    if request.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not request.tensor_run.is_file():
        parser.error(f"{request.tensor_run} is missing; `make` builds it")

    roofline = measure_roofline()
    print_heading(roofline)
    ratios = []
    for name in request.names or SUITE:
        with tempfile.TemporaryDirectory() as folder:
            row = compare(name, request.tensor_run, request.rounds, roofline, Path(folder))
        print_row(row)
        ratios.append(row.ratio)
    if len(ratios) > 2:
        print(
            f"geometric mean {statistics.geometric_mean(ratios):.2f}x, and "
            f"{statistics.geometric_mean(sorted(ratios)[:-2]):.2f}x without the two best"
        )


if __name__ == "__main__":
    main()
