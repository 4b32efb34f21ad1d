"""The includes in src follow docs/architecture.md."""

import re
from functools import cache
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src"
CORE = [f"core/{name}" for name in ("numbers", "layout", "jobs", "host", "runtime", "launch")]
# What each folder may include, beside itself.
ALLOWED = {folder: CORE[:place] for place, folder in enumerate(CORE)}
ALLOWED |= {folder: CORE for folder in ("cpu", "cuda", "opencl", "algorithms", "run_merge")}
ALLOWED["npy"] = []
ALLOWED["mpi"] = [*CORE, "algorithms", "run_merge"]
ALLOWED["file_sort"] = [*ALLOWED["mpi"], "mpi", "npy"]
FILES = sorted(str(path.relative_to(SOURCE)) for path in SOURCE.glob("*/**/*.*"))


def folder_of(file):
    return next(folder for folder in ALLOWED if file.startswith(f"{folder}/"))


def includes(file):
    return re.findall(r'^#include "(.*)"', (SOURCE / file).read_text(), re.MULTILINE)


@cache
def reached_from(file):
    return {file}.union(*map(reached_from, includes(file)))


@pytest.mark.parametrize("folder", ALLOWED)
def test_a_folder_includes_only_those_below_it(folder):
    own = [file for file in FILES if folder_of(file) == folder]
    assert own
    allowed = [folder, *ALLOWED[folder]]
    assert [
        (f, other) for f in own for other in includes(f) if folder_of(other) not in allowed
    ] == []


def test_no_back_end_uses_the_pipeline():
    own = [file for file in FILES if folder_of(file) in ("cpu", "cuda", "opencl")]
    assert [file for file in own if "core/runtime/pipeline.hpp" in reached_from(file)] == []


def test_a_new_job_recompiles_no_kernel():
    assert "core/jobs/all.hpp" in reached_from("cuda/backend.cpp")
    kernels = [f for f in FILES if f.endswith(".cu") or re.fullmatch(r"cpu/.*(?<!backend)\.cpp", f)]
    assert "cuda/scan.cu" in kernels
    assert [file for file in kernels if "core/jobs/all.hpp" in reached_from(file)] == []
