"""Writes tables into the manual."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from .keys import WEIGHTS
from .results import Result, identity
from .suites import SUITES
from .suites.sorts import BY_SIZE
from .tables import Table, rewritten

PAGES = ("README.md", "docs/performance.md")
CHART = "docs/sort-speed.svg"


def write(root: Path, tables: Sequence[Table], results: Sequence[Result]) -> Iterator[str]:
    """Says what became of each table. One that lacks any of its usual rows is left as it is."""
    measured = {identity(result.labels) for result in results}
    # No file of weights need cover every size.
    needed = [row for suite in SUITES for row in suite.labels() if row.get("keys") != WEIGHTS]
    missing = [row for row in needed if identity(row) not in measured]
    for table in tables:
        shown = [result for result in results if table.shows(result.labels)]
        if not shown:
            continue
        if lacking := sum(map(table.shows, missing)):
            yield f"{table.name} is not written, since it lacks {lacking} of its rows"
            continue
        outcome = f"{table.name} is not written, since no page has its markers"
        for path in (root / page for page in PAGES):
            if text := rewritten(path.read_text("utf-8"), table.name, table.markdown(shown)):
                path.write_text(text, "utf-8")
                outcome = f"{table.name} is written to {path.name}"
        yield outcome
        if table is BY_SIZE:
            from . import chart  # Nothing else needs Matplotlib.

            chart.draw(shown, root / CHART)
            yield f"its chart is drawn in {CHART}"
