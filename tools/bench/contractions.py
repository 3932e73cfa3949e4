"""Matrix products beside OpenBLAS and JAX, in both float types and all four transpositions."""

from argparse import Namespace
from functools import partial

import machine
from report import Report, means
from timing import ask_all, brief, check, race, start
from workloads import Array, Module, Program, Sampler, Workload

# Rows, contracted extent and columns.
SHAPES = [
    *((n, n, n) for n in (8, 16, 32, 64, 128, 256, 512, 1024, 2048)),
    *((n, n, n) for n in (13, 31, 67, 127, 257, 509, 1021)),
    *((8, 2048, 2048), (2048, 8, 2048), (2048, 2048, 8)),
    *((2048, 16, 16), (16, 2048, 16), (16, 16, 2048)),
    *((64, 1024, 1024), (1024, 64, 1024), (1024, 1024, 64)),
    *((17, 333, 1009), (1009, 17, 333), (333, 1009, 17)),
    *((100, 784, 10), (197, 768, 192), (701, 515, 383)),
]
DTYPES = {"f32": "float32", "f64": "float64"}
# "T" marks an operand that is stored transposed.
LAYOUTS = "NN", "NT", "TN", "TT"


def product(rows: int, inner: int, columns: int, dtype: str, layout: str) -> Workload:
    turns_a, turns_b = (letter == "T" for letter in layout)

    def build(t: Module, np: Module, r: Sampler) -> Program:
        def multiply(a: Array, b: Array) -> list[Array]:
            return [(a.T if turns_a else a) @ (b.T if turns_b else b)]

        a = r(inner, rows) if turns_a else r(rows, inner)
        return multiply, (a, r(columns, inner) if turns_b else r(inner, columns))

    return Workload(build, 2 * rows * inner * columns, dtype)


def run(report: Report, options: Namespace) -> None:
    ratios: list[float] = []
    with start(["Cotan", "JAX", "OpenBLAS"]) as workers:
        report.setting(workers)
        columns = [f"{dtype} {column}" for dtype in DTYPES for column in (*LAYOUTS, "peak")]
        report.table("shape", *columns)
        for shape in SHAPES:
            cells = []
            for dtype in DTYPES.values():
                shares = []
                for layout in LAYOUTS:
                    recipe = partial(product, *shape, dtype, layout)
                    ask_all(workers, "load", recipe)
                    check(str(recipe.args), workers[0].ask("results"), workers[-1].ask("results"))
                    times = race(workers, *brief(options))
                    ours = times.pop("Cotan")
                    ratios.append(min(times.values()) / ours)
                    shares.append(machine.measure().least_ms(recipe()) / workers[0].ask("fastest"))
                    cells.append(f"{ratios[-1]:.2f}x")
                cells.append(f"{min(shares):.0%}")
            report.row(" x ".join(map(str, shape)), *cells)
    report.say("", f"Over the better peer: {means(ratios)}.")
