"""Writes tables into the manual."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from .keys import WEIGHTS
from .results import Result, identity
from .suites import SUITES
from .suites.sorts import BY_SIZE
from .tables import Table, between_markers, rewritten

PAGES = ("README.md", "docs/performance.md")
CHART = "docs/sort-speed.svg"


def write(root: Path, tables: Sequence[Table], results: Sequence[Result]) -> Iterator[str]:
    """Says what became of each table. One that lacks any of its usual rows is left as it is, but
    in a table of means alone, each line that has all its rows is written."""
    measured = {identity(result.labels) for result in results}
    # No file of weights need cover every size.
    needed = [row for suite in SUITES for row in suite.labels() if row.get("keys") != WEIGHTS]
    missing = [row for row in needed if identity(row) not in measured]
    for table in tables:
        shown = [result for result in results if table.shows(result.labels)]
        if not shown:
            continue
        lacking = sum(map(table.shows, missing))
        part = table.complete_part(missing)
        shown = [result for result in shown if part.shows(result.labels)]
        if lacking and not (table.has_only_means and shown):
            yield f"{table.name} is not written, since it lacks {lacking} of its rows"
            continue
        text, outcome = "", f"{table.name} is not written, since no page has its markers"
        for path in (root / page for page in PAGES):
            page = path.read_text("utf-8")
            if earlier := between_markers(table.name).search(page):
                text = table.updated(earlier[0], part, shown) if lacking else table.markdown(shown)
                path.write_text(rewritten(page, table.name, text) or page, "utf-8")
                outcome = f"{table.name} is written to {path.name}"
                outcome += f", in {len(part.means)} of its lines" if lacking else ""
        yield outcome
        if text and table.charted:
            from . import ratio_chart  # Only the charts need Matplotlib.

            ratio_chart.draw(text, table.charted, root / f"docs/{table.name}.svg")
            yield f"its chart is drawn in docs/{table.name}.svg"
        if table is BY_SIZE:
            from . import chart

            chart.draw(shown, root / CHART)
            yield f"its chart is drawn in {CHART}"
