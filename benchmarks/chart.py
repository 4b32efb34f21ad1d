"""Draws the speed of the GPU's sorts against their size."""

import statistics
from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .cases import COPY, OURS
from .results import PEER, Result
from .suites.sorts import WIDTHS
from .tables import among, count_text

STYLE = {"svg.fonttype": "none", "svg.hashsalt": "stridewise", "font.size": 9}
LINES = {COPY: ("plain copy", "0.5"), PEER: ("CUB", "C1"), OURS: ("Stridewise", "C0")}


def draw_panel(axes: Axes, results: Sequence[Result]) -> None:
    """A line is the geometric mean of the distributions, and a band covers their middle half."""
    sizes = sorted({result.labels["shape"][0] for result in results})
    for side, (label, colour) in LINES.items():
        speeds = [
            [size / t / 1e9 for r in among(results, {"shape": (size,)}) if (t := r.time(side))]
            for size in sizes
        ]
        means = [statistics.geometric_mean(own) for own in speeds]
        axes.plot(sizes, means, ":" if side == COPY else ".-", color=colour, label=label)
        if side != COPY:
            low, _, high = zip(*map(statistics.quantiles, speeds), strict=True)
            axes.fill_between(sizes, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set_xscale("log", base=2)
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    largest = max(result.labels["shape"][0] for result in results)
    ticks = [2**power for power in range(10, largest.bit_length(), 6)]
    axes.set_xticks(ticks, [count_text(tick) for tick in ticks])
    axes.set_xlabel("keys")
    axes.grid(alpha=0.3)


def draw(results: Sequence[Result], path: Path) -> None:
    panels = [(call, bits) for bits in WIDTHS for call in ("argsort", "sort")]
    with rc_context(STYLE):
        figure = Figure((10, 3.6), layout="constrained")
        all_axes = figure.subplots(1, len(panels), sharey=True)
        for axes, (call, bits) in zip(all_axes, panels, strict=True):
            draw_panel(axes, among(results, {"call": call, "dtype": WIDTHS[bits]}))
            axes.set_title(f"{call}, {bits}-bit keys")
        all_axes[0].set_ylabel("billion keys a second")
        all_axes[0].legend(loc="lower right")
        figure.supxlabel(results[0].machine, fontsize=8)
        figure.savefig(path, metadata={"Date": None})
