"""Turns the output of sort_benchmark into the tables and the chart of docs/performance.md."""

import argparse
import re
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

LARGE = range(2**24, 2**28 + 1)
LOSS = 0.95
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
Key = TypeVar("Key")


@dataclass(frozen=True)
class Cell:
    call: str
    type: str
    keys: str
    count: int
    ours: float
    peer: float
    copy: float

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def work(self) -> str:
        if self.keys.startswith("stride"):
            return self.keys
        call = "pairs" if self.call == "sort_by_key" else self.call
        return f"{call} {re.sub(r'[a-z]', '', self.type) or 8}"

    @property
    def hostile(self) -> bool:
        return self.keys.startswith("hostile")

    @property
    def from_file(self) -> bool:
        return self.keys.endswith(".npy")


def read_cells(path: Path) -> Iterator[Cell]:
    for line in path.read_text().splitlines():
        match [field.strip() for field in line.split("|")]:
            case ["", call, dtype, keys, count, ours, peer, copy, _, ""] if count.isdigit():
                yield Cell(call, dtype, keys, int(count), float(ours), float(peer), float(copy))


def group(cells: Iterable[Cell], key: Callable[[Cell], Key]) -> dict[Key, list[Cell]]:
    groups: dict[Key, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(key(cell), []).append(cell)
    return groups


def size_name(count: int) -> str:
    if count.bit_count() > 1:
        return f"{count:,}"
    return "2" + str(count.bit_length() - 1).translate(SUPERSCRIPTS)


def mean_ratio(cells: Sequence[Cell]) -> str:
    return f"{statistics.geometric_mean(cell.ratio for cell in cells):.2f}" if cells else ""


def print_table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"{title}\n\n| {' | '.join(head)} |\n|---|{'--:|' * (len(head) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print()


def print_ratios(title: str, corner: str, rows: dict[str, list[Cell]]) -> None:
    """Prints a column for each kind of work, and then each row's mean and least ratio."""
    works = list(dict.fromkeys(cell.work for cells in rows.values() for cell in cells))

    def row(name: str, cells: list[Cell]) -> list[str]:
        means = [mean_ratio([cell for cell in cells if cell.work == work]) for work in works]
        return [name, *means, mean_ratio(cells), f"{min(cell.ratio for cell in cells):.2f}"]

    if rows:
        print_table(title, [corner, *works, "all", "least"], map(row, rows, rows.values()))


def print_cells(title: str, cells: Sequence[Cell]) -> None:
    def row(cell: Cell) -> list[str]:
        figures = [f"{value:#.3g}" for value in (cell.ours, cell.peer, cell.copy)]
        name = f"`{cell.call}` {cell.type}, {cell.keys}"
        return [name, size_name(cell.count), *figures, f"{cell.ratio:.2f}"]

    head = ["call and keys", "count", "ours, ms", "peer, ms", "copy, ms", "peer / ours"]
    if cells:
        print_table(title, head, map(row, cells))


def print_losses(cells: Sequence[Cell]) -> None:
    rows = []
    for work, own in group(cells, lambda cell: cell.work).items():
        worst = min(own, key=lambda cell: cell.ratio)
        lost = sum(cell.ratio < LOSS for cell in own)
        case = f"{size_name(worst.count)} {worst.type}, {worst.keys}"
        if lost:
            rows.append([work, f"{lost} of {len(own)}", case, f"{worst.ratio:.2f}"])
    if rows:
        print_table("Losses:", ["work", f"cells below {LOSS}", "the worst", "peer / ours"], rows)


def print_tables(cells: Sequence[Cell]) -> None:
    generated = [cell for cell in cells if not cell.from_file]
    usual = [cell for cell in generated if not cell.hostile]
    large = [cell for cell in usual if cell.count in LARGE]
    by_size = group(usual, lambda cell: size_name(cell.count))
    spans = {"below 2²⁴": [cell for cell in usual if cell.count < LARGE.start], "2²⁴ to 2²⁸": large}
    print_ratios("By size:", "keys", by_size | {name: own for name, own in spans.items() if own})
    print_ratios("From 2²⁴ to 2²⁸ keys:", "keys", group(large, lambda cell: cell.keys))
    hostile = [cell for cell in generated if cell.hostile]
    print_ratios("Hostile keys, at all sizes:", "keys", group(hostile, lambda cell: cell.keys))
    print_cells("Uniform keys:", [c for c in usual if (c.keys, c.count) == ("uniform", LARGE[-1])])
    print_cells("Files:", [cell for cell in cells if cell.from_file])
    print_losses(usual)


def draw_panel(axes: Axes, cells: Sequence[Cell]) -> None:
    """Lines are for uniform keys. A band covers the middle half of all distributions."""
    by_size = dict(sorted(group(cells, lambda cell: cell.count).items()))
    uniform = [cell for own in by_size.values() for cell in own if cell.keys == "uniform"]
    lines = ("copy", "plain copy", "0.5"), ("peer", "CUB", "C1"), ("ours", "Stridewise", "C0")
    for field, label, colour in lines:

        def speed(cell: Cell, field: str = field) -> float:
            return cell.count / float(getattr(cell, field)) / 1e6

        counts = [cell.count for cell in uniform]
        style = ":" if field == "copy" else ".-"
        axes.plot(counts, [speed(cell) for cell in uniform], style, color=colour, label=label)
        if field != "copy" and all(len(own) > 1 for own in by_size.values()):
            low, _, high = zip(
                *(statistics.quantiles(map(speed, own)) for own in by_size.values()), strict=True
            )
            axes.fill_between(list(by_size), low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set_xscale("log", base=2)
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    ticks = [2**power for power in range(10, 31, 5)]
    axes.set_xticks(ticks, [size_name(tick) for tick in ticks])
    axes.set_xlabel("keys")
    axes.grid(alpha=0.3)


def draw_chart(cells: Sequence[Cell], path: Path) -> None:
    titles = {
        "sort 32": "32-bit keys",
        "sort 64": "64-bit keys",
        "pairs 32": "32-bit keys with values",
        "pairs 64": "64-bit keys with values",
    }
    works = group((c for c in cells if not c.hostile and not c.from_file), lambda cell: cell.work)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "stridewise", "font.size": 9}):
        figure = Figure((10, 3.6), layout="constrained")
        panels = figure.subplots(1, len(titles), sharey=True)
        for axes, (work, title) in zip(panels, titles.items(), strict=True):
            draw_panel(axes, works.get(work, []))
            axes.set_title(title)
        panels[0].set_ylabel("billion keys a second")
        panels[0].legend(loc="lower right")
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="what sort_benchmark printed")
    parser.add_argument("--chart", type=Path, help="the .svg or .png file to draw")
    arguments = parser.parse_args()
    try:
        cells = [cell for path in arguments.results for cell in read_cells(path)]
    except (OSError, ValueError) as problem:
        parser.error(str(problem))
    if not cells:
        parser.error("the files hold no rows of sort_benchmark")
    print_tables(cells)
    if arguments.chart:
        draw_chart(cells, arguments.chart)


if __name__ == "__main__":
    main()
