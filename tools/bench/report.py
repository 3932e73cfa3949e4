"""Tables in Markdown, printed as they are measured, and their place in docs/performance.md."""

import math
import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

import machine
from timing import Worker

DOCS = Path(__file__).resolve().parents[2] / "docs"


def figure(x: float) -> str:
    """At least three digits, and no exponent."""
    return f"{x:,.{max(0, 2 - math.floor(math.log10(x)))}f}" if x else "0"


def means(ratios: Iterable[float]) -> str:
    ordered = sorted(ratios)
    text = f"a geometric mean of {statistics.geometric_mean(ordered):.2f}x"
    if len(ordered) > 2:
        text += f", {statistics.geometric_mean(ordered[:-2]):.2f}x without the two best"
    return f"{text}, and at least {ordered[0]:.2f}x"


class Report:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.widths: list[int] = []

    def say(self, *lines: str) -> None:
        self.lines += lines
        print(*lines, sep="\n", flush=True)

    def setting(self, workers: Sequence[Worker]) -> None:
        versions = {
            f"{w.system} {w.ask('version')}": 0 for w in workers if w.system != "torch.compile"
        }
        self.say(f"{machine.measure()}. {', '.join(versions)}.")

    def table(self, *headings: str) -> None:
        self.widths = [max(len(heading), 7) for heading in headings]
        self.widths[0] = max(self.widths[0], 26)
        self.say("")
        self.row(*headings)
        self.row("-" * self.widths[0], *("-" * (width - 1) + ":" for width in self.widths[1:]))

    def row(self, name: str, *cells: str | float) -> None:
        texts = [name.ljust(self.widths[0])]
        for cell, width in zip(cells, self.widths[1:], strict=True):
            texts.append((cell if isinstance(cell, str) else figure(cell)).rjust(width))
        self.say(f"| {' | '.join(texts)} |")

    def write(self, section: str) -> None:
        """Replaces what stands between the section's two marks."""
        page, mark = DOCS / "performance.md", f"<!-- {section} -->\n"
        before, _, after = re.split(mark, page.read_text())
        page.write_text(mark.join([before, "\n".join([*self.lines, "", ""]), after]))


def draw_chart(section: str, ratios: dict[str, float]) -> None:
    """A bar for each ratio, from 1 on a logarithmic axis."""
    low = math.floor(math.log2(min(1, *ratios.values())))
    high = math.ceil(math.log2(max(2, *ratios.values())))
    left, width, pitch = 130, 480, 22
    bottom = 34 + pitch * len(ratios)

    def place(ratio: float) -> int:
        return left + round(width * (math.log2(ratio) - low) / (high - low))

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + width + 60}" '
        f'height="{bottom + 28}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="20">Cotan\'s speed over the best peer\'s</text>',
    ]
    for tick in (2**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{place(tick)} 30V{bottom}" stroke="#ccc"/>')
        parts.append(
            f'<text x="{place(tick)}" y="{bottom + 18}" text-anchor="middle">{tick}x</text>'
        )
    for row, name in enumerate(sorted(ratios, key=ratios.__getitem__, reverse=True)):
        y, (start, end) = 42 + pitch * row, sorted([place(1), place(ratios[name])])
        parts.append(f'<text x="{left - 8}" y="{y + 4}" text-anchor="end">{name}</text>')
        parts.append(f'<path d="M{start} {y}H{end}" stroke="#2b6cb0" stroke-width="14"/>')
        parts.append(f'<text x="{end + 5}" y="{y + 4}">{ratios[name]:.1f}x</text>')
    (DOCS / f"performance-{section}.svg").write_text("\n".join([*parts, "</svg>\n"]))
