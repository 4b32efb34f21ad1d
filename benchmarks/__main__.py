"""Times Stridewise beside its peers, checks each result against theirs, and prints the tables."""

import argparse
import math
import re
import sys
from pathlib import Path

from . import manual, results
from .keys import WEIGHTS, Model, load_model
from .native import Build
from .results import Labels, Result, identity
from .running import Runner, note, title
from .suite import Suite
from .suites import SUITES, TABLES
from .tables import Table


def counts(text: str) -> list[int]:
    numbers = [int(part) for part in text.split(",")]
    if not all(1 <= number <= 2**30 for number in numbers):
        raise argparse.ArgumentTypeError("a size must be from 1 to 2^30")
    return numbers


def powers(text: str) -> list[int]:
    return counts(",".join(str(2 ** min(int(part), 31)) for part in text.split(",")))


def setting(text: str) -> tuple[str, int | str]:
    name, value = text.split("=")
    return name, int(value) if value.isdigit() else value


def make_parser() -> argparse.ArgumentParser:
    names = ", ".join(table.name for table in TABLES)
    parser = argparse.ArgumentParser("./dev bench", description=__doc__, epilog=f"tables: {names}")
    add = parser.add_argument
    add("names", nargs="*", metavar="TABLE|FILE.npy", help="tables, by whole words of their names"
        " such as sort, cpu or sort-gpu (default: all); and files of keys to sort")  # fmt: skip
    add("--log2", type=powers, default=[], metavar="N,...", help="use 2^N elements")
    add("--sizes", type=counts, default=[], metavar="N,...", help="use N elements")
    add("--only", default="", metavar="REGEX", help="only the rows that match, as --list has them")
    add("--set", type=setting, action="append", default=[], metavar="LABEL=VALUE",
        help="change a label in the rows that have it, such as ranks=8")  # fmt: skip
    add("--weights", type=Path, metavar="FILE", help="a .npy file of float32, whose first"
        f" numbers are the keys '{WEIGHTS}' at each size that it covers")  # fmt: skip
    add("--logits", type=Path, metavar="FILE", help="a .npy file with rows of float32, which are"
        " repeated to fill each batch of select-gpu-logits")  # fmt: skip
    add("--repeats", type=int, metavar="N", help="timed runs of a side (default: by its time)")
    add("--list", action="store_true", help="print the rows, and run nothing")
    add("--save", type=Path, metavar="FILE", help="(default: results.jsonl in the build folder)")
    add("--load", type=Path, action="append", metavar="FILE",
        help="take saved results, the latest for each row, and run nothing")  # fmt: skip
    add("--write", action="store_true", help="also rewrite the tables and the charts in the manual")
    add("--build", type=Path, default=Path("build/dev"), help=argparse.SUPPRESS)
    return parser


def tables_named(names: list[str]) -> list[Table]:
    def named(name: str) -> list[Table]:
        if found := [table for table in TABLES if f"-{name}-" in f"-{table.name}-"]:
            return found
        raise ValueError(f"there is no table '{name}'; --help lists them")

    wanted = [table for name in names for table in named(name)]
    return [table for table in TABLES if table in wanted or not names]


def plan(
    options: argparse.Namespace, tables: list[Table], model: Model
) -> list[tuple[Suite, list[Labels]]]:
    files = [Path(name) for name in options.names if name.endswith(".npy")]
    planned = []
    for suite in SUITES:
        rows: dict[str, Labels] = {}
        for row in suite.labels(options.log2 + options.sizes, files, model.logits.shape[1]):
            row = {**row, **{name: value for name, value in options.set if name in row}}
            if row.get("keys") == WEIGHTS and math.prod(row["shape"]) > len(model.weights):
                continue
            if any(table.shows(row) for table in tables) and re.search(options.only, title(row)):
                rows[identity(row)] = row
        if rows:
            planned.append((suite, list(rows.values())))
    if not planned:
        raise ValueError("no row is left to run; --list shows those of a table")
    return planned


def report(tables: list[Table], found: list[Result], write: bool) -> None:
    for table in tables:
        if any(table.shows(result.labels) for result in found):
            print(f"## {table.name}\n\n{table.markdown(found)}\n")
    for outcome in manual.write(Path(__file__).parents[1], tables, found) if write else ():
        note(outcome)


def run(options: argparse.Namespace) -> int:
    if options.repeats is not None and options.repeats < 1:
        raise ValueError("--repeats must be at least 1")
    tables = tables_named([name for name in options.names if not name.endswith(".npy")])
    if options.load:
        loaded = {identity(r.labels): r for path in options.load for r in results.read(path)}
        report(tables, list(loaded.values()), options.write)
        return 0
    model = load_model(options.weights, options.logits)
    planned = plan(options, tables, model)
    if options.list:
        print(*(title(row) for _, rows in planned for row in rows), sep="\n")
        return 0

    build = Build(options.build)
    build.module("library")
    path = options.save or options.build / "results.jsonl"
    with path.open("w", encoding="utf-8") as saved:
        runner = Runner(build, options.repeats, saved, model)
        for suite, rows in planned:
            runner.run(suite, rows)
    report(tables, runner.results, options.write)
    note(f"{len(runner.results)} rows are saved in {path}, and {runner.failures} failed")
    return 1 if runner.failures or not runner.results else 0


if __name__ == "__main__":
    parser = make_parser()
    try:
        sys.exit(run(parser.parse_intermixed_args()))
    except (EOFError, OSError, ValueError, re.error) as problem:
        parser.error(str(problem))
