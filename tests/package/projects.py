"""Drives a user's CMake project."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CMAKE = os.environ.get("CMAKE", "cmake")
COMPILER = os.environ.get("CXX", "c++")


def run(*line, fails=False, **options):
    done = subprocess.run(line, capture_output=True, text=True, check=False, **options)
    assert (done.returncode != 0) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr


def setting(name, absence):
    return os.environ.get(name) or pytest.skip(absence)


def other_compiler():
    """The newest clang, if there is one."""
    names = [*(f"clang++-{n}" for n in range(30, 15, -1)), "clang++"]
    return next(filter(shutil.which, names), COMPILER)


class Project:
    def __init__(self, name, example, folder):
        self.source, self.binary = folder, folder / "build"
        self.program = self.binary / "your_program"
        shutil.copytree(Path(__file__).with_name(name), folder)
        shutil.copy(ROOT / "examples" / example, folder / f"main{Path(example).suffix}")

    def configure(self, fails=False, **variables):
        options = [f"-D{name}={value}" for name, value in variables.items()]
        return run(CMAKE, "-S", self.source, "-B", self.binary, *options, fails=fails)

    def build(self, *options):
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        return run(CMAKE, "--build", self.binary, "--parallel", jobs, *options)

    def cache(self):
        """What is in it, but for CMake's notes to itself."""
        text = (self.binary / "CMakeCache.txt").read_text()
        return dict(re.findall(r"^(\w+):(?!INTERNAL)\w+=(.*)", text, re.MULTILINE))
