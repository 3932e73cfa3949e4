"""Times Cotan beside its peers, by the method of docs/performance.md."""

import argparse
import signal
import sys
from pathlib import Path

import contractions
import derivatives
import machine
import ops
import overheads
import scaling
import suites
from programs import PROGRAMS
from report import Report, draw_chart
from timing import TORCH_SYSTEMS
from workloads import SUITE

BUILD = Path(__file__).resolve().parents[2] / "build"
SUITES = {"suite": SUITE, "programs": PROGRAMS}
TABLES = {
    "contractions": contractions.run,
    "ops": ops.run,
    "derivatives": derivatives.run,
    "scaling": scaling.run,
    "overheads": overheads.run,
}


def parse() -> argparse.Namespace:
    known = [*SUITES, *TABLES, *SUITE, *PROGRAMS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each system (default: 3)")
    parser.add_argument("--seconds", type=float, default=0.15, help="of a turn (default: 0.15)")
    parser.add_argument("--ops", nargs="+", default=["*"], metavar="PATTERN", help="such as 'sum*'")
    parser.add_argument("--torch", metavar="PYTHON", help="a Python with PyTorch, to time it too")
    parser.add_argument("--tensor-run", type=Path, default=BUILD / "bin/tensor-run", metavar="PATH")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"there is no benchmark '{unknown[0]}'; there are {', '.join(known)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    options.names = options.names or [*SUITES, *TABLES]
    options.peers = ["JAX", *(TORCH_SYSTEMS if options.torch else ())]
    return options


def main() -> None:
    options = parse()
    # Stopped workers would outlive a plain termination.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    recipes = SUITE | PROGRAMS
    if chosen := {name: recipes[name] for name in options.names if name in recipes}:
        suites.run(Report(), chosen, options)
    for section in (name for name in options.names if name not in recipes):
        print(f"\n## {section}\n")
        machine.measure.cache_clear()  # clocks drift over a long run
        report = Report()
        if section in TABLES:
            TABLES[section](report, options)
        else:
            ratios = suites.run(report, SUITES[section], options)
            if options.write:
                draw_chart(section, ratios)
        if options.write:
            report.write(section)


if __name__ == "__main__":
    main()
