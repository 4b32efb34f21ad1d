"""Tables as data, and their Markdown."""

import itertools
import math
import re
import statistics
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .cases import OURS, is_peer
from .keys import is_file
from .results import PEER, Labels, Result

# Picks rows. For each label it has a value, a set of values, or a test.
Where = Mapping[str, Any]
# The text of a cell, from the results that fall in it, of which there is at least one.
Figure = Callable[[Sequence[Result]], str]

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def matches(labels: Labels, where: Where) -> bool:
    def fits(value: Any, wanted: Any) -> bool:
        if callable(wanted):
            return value is not None and wanted(value)
        return value in wanted if isinstance(wanted, set) else value == wanted

    return all(fits(labels.get(name), wanted) for name, wanted in where.items())


def among(results: Iterable[Result], where: Where) -> list[Result]:
    return [result for result in results if matches(result.labels, where)]


def count_text(count: int) -> str:
    if count < 1024 or count.bit_count() > 1:
        return f"{count:,}"
    return "2" + str(count.bit_length() - 1).translate(SUPERSCRIPTS)


def number_text(value: float) -> str:
    """Three significant digits, or all that come before the point."""
    return f"{value:,.{max(2 - math.floor(math.log10(float(f'{value:.3g}'))), 0)}f}"


def ratio_text(value: float) -> str:
    return f"{value:.2f}" if value < 10 else number_text(value)


class Texts(dict[str, str]):
    """A row's labels as a table shows them. `size`, `extents` and `layout` come from the shape."""

    def __init__(self, labels: Labels) -> None:
        super().__init__({name: str(value) for name, value in labels.items()})
        if is_file(labels.get("keys")):
            self["keys"] = Path(labels["keys"]).stem
        if "to" in labels:
            self["dtype"] = f"{labels.get('dtype')} to {labels['to']}"
        self["k"] = f"{labels['k']:,}" if "k" in labels else ""
        if shape := labels.get("shape"):
            self["size"] = count_text(math.prod(shape))
            self["extents"] = " × ".join(f"{extent:,}" for extent in shape)
            how = f"to axes {labels['axes']}" if "axes" in labels else f"axis {labels.get('axis')}"
            self["layout"] = self["size"] if len(shape) == 1 else f"{shape} {how}"


def ratios(summary: Callable[[list[float]], float], side: str = PEER, over: str = OURS) -> Figure:
    def figure(results: Sequence[Result]) -> str:
        values = [value for result in results if (value := result.ratio(side, over))]
        return ratio_text(summary(values)) if values else ""

    return figure


def ratio(side: str = PEER, over: str = OURS) -> Figure:
    """One side's time over another's; for several rows, the geometric mean."""
    return ratios(statistics.geometric_mean, side, over)


def of_one(text: Callable[[Result], str]) -> Figure:
    """A figure that has no mean, and so is left out where a cell has several rows."""
    return lambda results: text(results[0]) if len(results) == 1 else ""


def time(unit: str, side: str = OURS) -> Figure:
    """The unit is "s", "ms", "µs" or "ns a key"."""

    def text(result: Result) -> str:
        if unit == "ns a key":
            factor = 1e9 / math.prod(result.labels["shape"])
        else:
            factor = {"s": 1, "ms": 1e3, "µs": 1e6}[unit]
        seconds = result.time(side)
        return number_text(factor * seconds) if seconds else ""

    return of_one(text)


def fact(name: str, style: str = ".2f") -> Figure:
    return of_one(lambda result: format(result.facts[name], style))


def fastest(side: str = PEER) -> Figure:
    """Its name, without the version."""
    return of_one(lambda result: (result.fastest(side) or "").split(" ")[0])


class Column:
    def __init__(self, heading: str, figure: Figure, **where: Any) -> None:
        self.heading, self.figure, self.where = heading, figure, where


@dataclass(frozen=True)
class Table:
    # Also that of its markers in the manual.
    name: str
    where: Where
    # The first columns, as headings and formats of `Texts`. Rows that read alike share a line.
    lines: Mapping[str, str]
    columns: Sequence[Column]
    # Last lines, each of the rows that it picks. Without formats, a table has these alone.
    means: Mapping[str, Where] = field(default_factory=dict)
    # A format. The columns are repeated for each text that it gives, with formats as headings.
    across: str = ""
    # The headings of the ratios that the manual also draws, in docs/NAME.svg.
    charted: Sequence[str] = ()

    @property
    def has_only_means(self) -> bool:
        return not any(self.lines.values())

    def shows(self, labels: Labels) -> bool:
        return matches(labels, self.where) and (
            not self.has_only_means or any(matches(labels, w) for w in self.means.values())
        )

    def complete_part(self, missing: Sequence[Labels]) -> "Table":
        """A table of means alone, without those that need a missing row."""
        lacking = [row for row in missing if self.shows(row)]
        means = {t: w for t, w in self.means.items() if not any(matches(r, w) for r in lacking)}
        return replace(self, means=means)

    def updated(self, earlier: str, part: "Table", results: Sequence[Result]) -> str:
        """The earlier Markdown of a table of means, with new lines for those of `part`."""
        heading, rule, *fresh = part.markdown(results).splitlines()
        lines = {line.split(" | ")[0]: line for line in [*earlier.splitlines(), *fresh]}
        kept = [lines[start] for title in self.means if (start := f"| {title}") in lines]
        return "\n".join([heading, rule, *kept, "", caption(results, earlier)])

    def markdown(self, results: Iterable[Result]) -> str:
        shown = [result for result in results if self.shows(result.labels)]
        lines = {} if self.has_only_means else grouped(shown, self.lines.values())
        for title, where in self.means.items():
            if picked := among(shown, where):
                lines[(title, *[""] * (len(self.lines) - 1))] = picked

        rows = [list(self.lines), *map(list, lines)]
        parts = grouped(shown, [self.across])
        for (text, part), column in itertools.product(parts.items(), self.columns):
            rows[0].append(column.heading.format_map(Texts(part[0].labels)))
            for row, line in zip(rows[1:], lines.values(), strict=True):
                cell = among(grouped(line, [self.across]).get(text, []), column.where)
                row.append(column.figure(cell) if cell else "")
        text_lines = [f"| {' | '.join(row)} |" for row in rows]
        rule = "|" + "---|" * len(self.lines) + "--:|" * (len(parts) * len(self.columns))
        return "\n".join([text_lines[0], rule, *text_lines[1:], "", caption(shown)])


def grouped(
    results: Iterable[Result], formats: Collection[str]
) -> dict[tuple[str, ...], list[Result]]:
    groups: dict[tuple[str, ...], list[Result]] = {}
    for result in results:
        texts = Texts(result.labels)
        groups.setdefault(tuple(f.format_map(texts) for f in formats), []).append(result)
    return groups


def caption(results: Sequence[Result], earlier: str = "") -> str:
    """Names the hardware, and each peer with its version, with those of an earlier caption."""
    named = re.search(r"<sub>(.*?)\.(?: Beside (.*)\.)?</sub>", earlier)
    names = dict.fromkeys([*(named[1].split("; ") if named else ()), *(r.machine for r in results)])
    # OpenCL's name for a GPU is the start of CUDA's.
    machines = [name for name in names if not any(n.startswith(f"{name},") for n in names)]
    sides = {side.partition(",")[0] for r in results for side in r.seconds if is_peer(side)}
    sides |= set(named[2].split(", ") if named and named[2] else ())
    peers = ", ".join(sorted(side for side in sides if re.search(r" \d+\.\d", side)))
    return f"<sub>{'; '.join(machines)}.{f' Beside {peers}.' if peers else ''}</sub>"


def between_markers(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=<!-- table {re.escape(name)} -->\n)(?:(?!<!--).*\n)*(?=<!-- end -->)")


def rewritten(page: str, name: str, table: str) -> str | None:
    """The page with a table between its markers, or None if it has no markers of that name."""
    page, count = between_markers(name).subn(lambda _: f"\n{table}\n\n", page)
    return page if count else None


def chart_description(labels: Sequence[str], columns: Sequence[Sequence[float]]) -> str:
    """A chart's figures as text, for those who cannot see it."""
    lines = zip(labels, *columns, strict=True)
    return ". ".join(f"{label}: {', '.join(map(str, ratios))}" for label, *ratios in lines)


def read_columns(markdown: str, headings: Sequence[str]) -> tuple[list[str], list[list[float]]]:
    """The label of each line of a table, and the numbers under `headings`, with NaN for a gap."""
    rows = [line[1:-1].split("|") for line in markdown.splitlines() if line.startswith("|")]
    head, rule, *lines = [[cell.strip(" *").replace("`", "") for cell in row] for row in rows]
    labels = ["; ".join(filter(None, line[: rule.count("---")])) for line in lines]
    places = [head.index(heading) for heading in headings]
    return labels, [[float(line[place] or "nan") for line in lines] for place in places]
