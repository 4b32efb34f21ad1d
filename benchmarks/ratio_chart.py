"""Draws a table's ratios from the manual's text, since a run may renew only some of its lines."""

import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from .chart import STYLE
from .tables import chart_description, read_columns


def draw(markdown: str, headings: Sequence[str], path: Path) -> None:
    """Each line of the table gets a mark for each column in `headings`."""
    labels, columns = read_columns(markdown, headings)
    places = range(len(labels))
    with rc_context(STYLE):
        figure = Figure((10, 1.1 + 0.24 * len(labels)), layout="constrained")
        axes = figure.subplots()
        for place, *ratios in zip(places, *columns, strict=True):
            known = [ratio for ratio in ratios if not math.isnan(ratio)]
            axes.plot(known, [place] * len(known), color="0.8")
        for heading, ratios, marker in zip(headings, columns, "osD", strict=False):
            axes.plot(ratios, places, marker, markersize=5, label=heading)
        axes.set_yticks(places, labels)
        axes.invert_yaxis()
        axes.axvline(1, color="black", linewidth=1)
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_xlabel("the peer's time divided by ours; to the left of 1, we are slower")
        axes.grid(axis="x", alpha=0.3)
        figure.legend(loc="outside upper right", ncols=len(headings), frameon=False)
        description = chart_description(labels, columns)
        figure.savefig(path, metadata={"Date": None, "Description": description})
