"""The benchmark harness's logic. No test depends on how long anything takes."""

import math
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

from benchmarks import groups, keys, manual, results, sides, timing
from benchmarks.cases import OURS, Case, Side
from benchmarks.checking import WrongResultError
from benchmarks.devices import Cuda, Device, open_device
from benchmarks.native import Build
from benchmarks.results import Result
from benchmarks.suite import Suite
from benchmarks.suites import SUITES, TABLES, selection
from benchmarks.tables import (
    Column,
    Table,
    between_markers,
    chart_description,
    number_text,
    ratio,
    read_columns,
    rewritten,
    time,
)

ROOT = Path(__file__).parents[2]
BUILD = Build(Path(os.environ.get("STRIDEWISE_BUILD", ROOT / "build/dev")))
needs_modules = pytest.mark.skipif(not BUILD.has("library"), reason="no benchmarks are built")

HOST: Any = SimpleNamespace(id="cpu", clock="wall", finish=lambda: None, comparable=lambda x: x)


def table_named(name: str) -> Table:
    return next(table for table in TABLES if table.name == name)


def suite_named(name: str) -> Suite:
    return next(suite for suite in SUITES if suite.name == name)


def made_up(suite_name: str, seconds: dict[str, float]) -> list[Result]:
    return [Result(labels, "Machine", seconds, {}) for labels in suite_named(suite_name).labels()]


def giving(*outputs: Sequence[float]) -> Side:
    return Side(lambda: tuple(map(np.array, outputs)))


def test_a_table_has_the_fastest_peer_a_geometric_mean_and_a_caption() -> None:
    seconds = {"ours": 0.001, "copy": 0.0001, "CUB 3.0.1, int32": 0.009}
    rows = [
        Result({"shape": (4096,)}, "GPU", seconds | {"CUB 3.6.0, int32": 0.002}, {}),
        Result({"shape": (5000,)}, "GPU", seconds | {"CUB 3.6.0, int32": 0.008}, {}),
    ]
    columns = [Column("ms", time("ms")), Column("ratio", ratio())]
    assert Table("t", {}, {"keys": "{size}"}, columns, {"mean": {}}).markdown(rows) == (
        "| keys | ms | ratio |\n"
        "|---|--:|--:|\n"
        "| 2¹² | 1.00 | 2.00 |\n"
        "| 5,000 | 1.00 | 8.00 |\n"
        "| mean |  | 4.00 |\n\n"
        "<sub>GPU. Beside CUB 3.0.1, CUB 3.6.0.</sub>"
    )


@pytest.mark.parametrize("name", ["sort-gpu-sizes", "headline"])
def test_ordered_and_hostile_keys_are_in_no_mean(name: str) -> None:
    rows = made_up("sort-gpu", {"ours": 1, "CUB": 2})
    for i, row in enumerate(rows):
        if row.labels["keys"] in keys.ORDERED | keys.HOSTILE:
            rows[i] = Result(row.labels, row.machine, {"ours": 1, "CUB": 9}, {})
    assert set(re.findall(r"\d\.\d\d", table_named(name).markdown(rows))) == {"2.00"}
    assert set(re.findall(r"\d\.\d\d", table_named("sort-gpu-apart").markdown(rows))) == {"9.00"}


def test_top_k_is_beside_the_fastest_exact_peer_and_the_fastest_of_any_kind() -> None:
    peers = {"CUB 3.6.0, exact": 10, "FlashInfer 0.7.8, exact": 8, "CUB 3.6.0, batched": 6}
    rows = made_up("select-gpu-top-k", {"ours": 2, "read": 1, "PyTorch 2.11.0": 14, **peers})
    text = table_named("select-gpu-top-k").markdown(rows)
    assert (
        "| 32 × 128,256 | 50 | 2,000,000 | FlashInfer | 4.00 | CUB | 3.00 | 7.00 | 2.00 |" in text
    )


def test_sums_by_key_are_beside_each_of_pytorchs_ways() -> None:
    ways = {groups.ATOMICS: 4, groups.DETERMINISTIC: 16, groups.BINCOUNT: 6}
    rows = made_up("group-gpu", {"ours": 2} | {f"PyTorch 2.11.0{w}": t for w, t in ways.items()})
    text = table_named("group-gpu-sums").markdown(rows)
    assert "| bincount with weights | 2²⁴ keys, Zipf | 2,000 | 2.00 | 8.00 | 3.00 |" in text


def test_cub_is_compiled_for_each_shape_of_top_k_that_it_takes() -> None:
    source = (ROOT / "benchmarks/native/cub_top_k.cu").read_text("utf-8")
    compiled = {(int(n), int(k)) for n, k in re.findall(r"bounds<(\d+), (\d+)>", source)}
    assert compiled == {(n, k) for _, n, k in selection.TOP_K_SHAPES if n <= 2**21}


def test_numbers_keep_three_digits() -> None:
    texts = [number_text(value) for value in (0.012345, 0.9996, 12.34, 12345.6)]
    assert texts == ["0.0123", "1.00", "12.3", "12,346"]


def test_only_the_text_between_a_tables_markers_is_rewritten() -> None:
    page = "a\n<!-- table x -->\nold\n<!-- end -->\nb\n<!-- table x-y -->\n<!-- end -->\n"
    assert rewritten(page, "x", r"\1") == page.replace("old", "\n\\1\n")
    assert rewritten(page, "y", "new") is None
    assert rewritten(page.replace("<!-- end -->\nb", "b"), "x", "new") is None


def test_the_manual_names_only_tables_that_exist() -> None:
    text = "".join((ROOT / page).read_text("utf-8") for page in manual.PAGES)
    marked = set(re.findall(r"<!-- table (\S+) -->", text))
    assert {"headline"} < marked <= {table.name for table in TABLES}
    for name in re.findall(r"`(\w+-[cg]pu[\w-]*)`", text):
        assert any(table.name.startswith(name) for table in TABLES), name


def test_saved_results_rewrite_a_table_only_if_it_has_all_its_rows(tmp_path: Path) -> None:
    (tmp_path / "docs").mkdir()
    (tmp_path / "README.md").touch()
    page = tmp_path / "docs/performance.md"
    page.write_text("<!-- table files-cpu -->\nold\n<!-- end -->\n")
    rows = made_up("files-cpu", {"ours": 2, "NumPy 2.0": 3})
    (tmp_path / "saved").write_text("".join(f"{row.line()}\n" for row in rows))
    loaded = list(results.read(tmp_path / "saved"))
    assert loaded == rows

    assert "lacks 1 of its rows" in next(manual.write(tmp_path, TABLES, loaded[1:]))
    assert "old" in page.read_text("utf-8")
    assert "is written" in next(manual.write(tmp_path, TABLES, loaded))
    assert page.read_text("utf-8").count("| 2.00 | 1.50 |") == len(rows)


def test_a_table_of_means_is_rewritten_in_the_lines_that_have_all_their_rows(
    tmp_path: Path,
) -> None:
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/performance.md").touch()
    page = tmp_path / "README.md"
    page.write_text("<!-- table t -->\n<!-- end -->\n")
    means = {name: {"suite": f"select-gpu-{name}"} for name in ("short", "argmax", "median")}
    table = Table("t", {}, {"work": ""}, [Column("ratio", ratio())], means)

    def write(rows: list[Result]) -> str:
        return next(manual.write(tmp_path, [table], rows))

    old = {"ours": 1, "CUB 3.0.1": 2}
    write(made_up("select-gpu-short", old) + made_up("select-gpu-median", old))
    new = {"ours": 1, "PyTorch 2.11.0": 3}
    whole = [replace(row, machine="Other") for row in made_up("select-gpu-argmax", new)]
    partial = [replace(row, machine="Unused") for row in made_up("select-gpu-median", new)[1:]]
    assert "is not written" in write(partial)
    assert "in 1 of its lines" in write(whole + partial)
    assert page.read_text("utf-8") == (
        "<!-- table t -->\n\n"
        "| work | ratio |\n|---|--:|\n| short | 2.00 |\n| argmax | 3.00 |\n| median | 2.00 |\n\n"
        "<sub>Machine; Other. Beside CUB 3.0.1, PyTorch 2.11.0.</sub>\n\n"
        "<!-- end -->\n"
    )


@pytest.mark.parametrize(
    ("peer", "tolerance"),
    [
        (giving([1, 2], [3, 5]), 0),
        (giving([1, 2], [3, 4.1]), 0.01),
        (giving([1, 2], [3, np.nan]), 0.01),
        (giving([1, 2], [[3, 4]]), 0),
        (giving([1, 2]), 0),
    ],
    ids=["another value", "beyond the tolerance", "NaN", "another shape", "not compared"],
)
def test_a_wrong_result_is_caught(peer: Side, tolerance: float) -> None:
    with pytest.raises(WrongResultError):
        timing.measure(HOST, Case({"ours": giving([1, 2], [3, 4]), "peer": peer}, tolerance), 1)


def test_a_side_that_is_not_timed_is_still_checked() -> None:
    def measure(reference: Side) -> dict[str, float]:
        sides = {"ours": giving([1, np.nan]), "peer": replace(reference, is_timed=False)}
        return timing.measure(HOST, Case(sides, tolerance=0.01), 1)

    assert list(measure(giving([1, np.nan]))) == ["ours"]
    with pytest.raises(WrongResultError):
        measure(giving([2, np.nan]))


def test_a_time_is_the_median_for_a_call_after_a_warm_up(monkeypatch: pytest.MonkeyPatch) -> None:
    now, durations = [0], iter([1000, 10, 80, 20])

    def advance(seconds: int) -> Any:
        now[0] += seconds
        return np.array([np.nan])

    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    sides = {
        "ours": Side(lambda: advance(next(durations)), reset=lambda: advance(500)),
        "peer": Side(lambda: advance(6)),
    }
    assert timing.measure(HOST, Case(sides, calls=2), repeats=3) == {"ours": 10, "peer": 3}


@needs_modules
def test_the_generator_has_every_distribution() -> None:
    cpu = open_device(BUILD, "cpu")
    kinds = keys.USUAL | keys.ORDERED | keys.FEW_RUNS | keys.HOSTILE
    del kinds[keys.WEIGHTS]
    made = {name: cpu.keys(name, [50000], dtypes[-1]) for name, dtypes in kinds.items()}
    assert len({x.tobytes() for x in made.values()}) == len(kinds)
    assert len(np.unique(made["1,000 distinct"])) == 1000
    assert np.array_equal(made["sorted"], np.sort(made["sorted"]))
    assert np.count_nonzero(made["8 sorted runs"][1:] < made["8 sorted runs"][:-1]) == 7
    assert made["normal"].std() == pytest.approx(1, abs=0.02)
    assert int(made["tile and depth"].max()).bit_length() == keys.BITS["tile and depth"]
    with pytest.raises(RuntimeError, match="no distribution"):
        cpu.keys("lumpy", [1], "uint32")


@needs_modules
@pytest.mark.parametrize("dtype", keys.FLOATS)
def test_hostile_floats_are_what_their_names_say(dtype: str) -> None:
    cpu = open_device(BUILD, "cpu")
    made = {name: cpu.keys(name, [50000], dtype) for name in keys.AGAINST_SELECTION}
    assert np.isnan(made.pop("some NaN")).mean() == pytest.approx(0.1, abs=0.01)
    assert np.isnan(made.pop("mostly NaN")).mean() == pytest.approx(0.9, abs=0.01)
    assert all(np.isfinite(x).all() for x in made.values())
    assert [len(np.unique(made[name])) for name in ("all equal", "2 distinct")] == [1, 2]
    assert (made["sorted"][1:] >= made["sorted"][:-1]).all()
    assert len(np.unique(made["sorted"])) > 49000


def bench(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-B", "-m", "benchmarks", "--build", BUILD.folder, *arguments]
    return subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True, encoding="utf-8")


def test_weights_have_rows_only_at_the_sizes_that_their_file_covers(tmp_path: Path) -> None:
    def shapes(*options: object) -> set[str]:
        listed = bench("sort-gpu", "--list", *options).stdout
        return set(re.findall(rf"keys={keys.WEIGHTS} .*shape=\((\d+),", listed))

    np.save(tmp_path / "narrow.npy", np.zeros((64, 64), np.float32))
    np.save(tmp_path / "wide.npy", np.zeros(4096))
    assert shapes() == set()
    assert shapes("--weights", tmp_path / "narrow.npy") == {"1024", "4096"}
    assert "file of float32" in bench("--list", "--weights", tmp_path / "wide.npy").stderr


@needs_modules
def test_weights_are_the_first_of_their_file(monkeypatch: pytest.MonkeyPatch) -> None:
    cpu = open_device(BUILD, "cpu")
    monkeypatch.setattr(cpu, "model", keys.Model(np.array([0.5, -2, 3], np.float32), None))
    for dtype in keys.USUAL[keys.WEIGHTS]:
        made = cpu.keys(keys.WEIGHTS, [2], dtype)
        assert (made.dtype, made.tolist()) == (dtype, [0.5, -2])


def test_logits_have_rows_only_with_a_file_of_them(tmp_path: Path) -> None:
    np.save(tmp_path / "rows.npy", np.zeros((4, 777), np.float32))
    np.save(tmp_path / "flat.npy", np.zeros(777, np.float32))
    assert "shape=(32, 777)" in bench("logits", "--list", "--logits", tmp_path / "rows.npy").stdout
    assert "no row is left" in bench("logits", "--list").stderr
    assert "needs rows of logits" in bench("--list", "--logits", tmp_path / "flat.npy").stderr


@needs_modules
def test_rows_of_logits_are_repeated_to_fill_a_batch(monkeypatch: pytest.MonkeyPatch) -> None:
    cpu = open_device(BUILD, "cpu")
    monkeypatch.setattr(cpu, "model", keys.Model(None, np.array([[1, 2], [3, 4]], np.float32)))
    assert cpu.keys(keys.LOGITS, [3, 2], "float32").tolist() == [[1, 2], [3, 4], [1, 2]]


@needs_modules
def test_selections_on_the_cpu_agree_with_numpy(tmp_path: Path) -> None:
    run = bench("select-cpu", "--log2", 17, "--repeats", 1, "--save", tmp_path / "saved")
    assert run.returncode == 0, run.stderr
    assert "| `median` | (128, 1024) axis 1 |" in run.stdout


@needs_modules
def test_segments_are_what_their_names_say() -> None:
    cpu, whole = open_device(BUILD, "cpu"), 2**20
    made = {name: groups.floats_and_offsets(cpu, [whole], name)[1] for name in groups.LENGTHS}
    lengths = {name: np.diff(offsets) for name, offsets in made.items()}
    assert all((offsets[0], offsets[-1]) == (0, whole) for offsets in made.values())
    assert all(x.min() >= 0 for x in lengths.values())
    for name, mean in ("mean 4", 4), ("mean 64", 64), ("mostly empty", 4):
        assert lengths[name].mean() == pytest.approx(mean, rel=0.03)
    assert (lengths["mostly empty"] == 0).mean() == pytest.approx(15 / 16, abs=0.01)
    assert (lengths["power law"] >= 10).mean() == pytest.approx(0.1, abs=0.01)
    assert len(lengths["one segment"]) == 1


@needs_modules
def test_the_calls_that_follow_a_sort_agree_with_numpy(tmp_path: Path) -> None:
    run = bench("group-cpu", "--log2", 15, "--repeats", 1, "--save", tmp_path / "saved")
    assert run.returncode == 0, run.stderr
    assert all(f"| {call} |" in run.stdout for call in groups.CALLS)


class TensorsOnTheHost(Cuda):
    """Takes the paths of a CUDA device, with the CPU's queue and tensors."""

    clock = "wall"

    def __init__(self) -> None:
        self.framework = pytest.importorskip("torch")
        self.framework.set_num_threads(1)  # Its threads spin, which is slow on a busy machine.
        Device.__init__(self, BUILD, "cpu", "host")


@needs_modules
def test_the_calls_that_follow_a_sort_agree_with_pytorch(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sides, "each_cub", lambda _: {})
    device = TensorsOnTheHost()
    for row in suite_named("group-gpu").rows(2**15):
        assert OURS in timing.measure(device, groups.case(device, **row), 1)
    assert not device.framework.are_deterministic_algorithms_enabled()


@needs_modules
def test_a_run_on_the_cpu_prints_what_its_saved_results_do(tmp_path: Path) -> None:
    saved = tmp_path / "saved"
    run = bench("sort-cpu", "layouts-cpu-calls", "--log2", 15, "--repeats", 1, "--save", saved)
    assert run.returncode == 0, run.stderr
    assert "| product | float32 | 2¹⁵ |" in run.stdout
    assert bench("--load", saved).stdout == run.stdout


@needs_modules
def test_a_row_that_fails_loses_no_other(tmp_path: Path) -> None:
    np.save(tmp_path / "text.npy", ["b", "a"])
    np.save(tmp_path / "numbers.npy", [2.0, np.nan, 1.0])
    files = tmp_path / "text.npy", tmp_path / "numbers.npy"
    run = bench("sort-cpu", *files, "--repeats", 1, "--save", tmp_path / "saved")
    assert run.returncode == 1
    assert run.stderr.count("FAILED") == 2
    assert run.stdout.count("| numbers |") == 2


@pytest.mark.parametrize(
    "arguments", [["sorts"], ["--log2", 31], ["--repeats", 0], ["--only", "("], ["--load", "dev"]]
)
def test_bad_arguments_are_refused(arguments: list[object]) -> None:
    run = bench(*arguments)
    assert run.returncode == 2
    assert "./dev bench: error:" in run.stderr


def test_a_chart_reads_the_labels_and_ratios_of_a_table() -> None:
    table = """
| call | k | peer | peer / ours |
|---|---|--:|--:|
| `top_k` | 1,024 | CUB | 0.85 |
| **mean** |  |  |  |
"""
    labels, ((first, gap),) = read_columns(table, ["peer / ours"])
    assert (labels, first) == (["top_k; 1,024", "mean"], 0.85)
    assert math.isnan(gap)


@pytest.mark.parametrize("table", [t for t in TABLES if t.charted], ids=lambda table: table.name)
def test_each_chart_has_the_figures_of_its_table(table: Table) -> None:
    docs = Path(__file__).parents[2] / "docs"
    (text,) = between_markers(table.name).findall((docs / "performance.md").read_text("utf-8"))
    labels, columns = read_columns(text, table.charted)
    chart = (docs / f"{table.name}.svg").read_text("utf-8")
    assert labels
    assert all(f">{label}<" in chart for label in labels)
    assert chart_description(labels, columns) in chart
