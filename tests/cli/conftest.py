"""Runs the command that the environment variable STRIDEWISE names."""

import os
import shutil
import subprocess

import numpy as np
import pytest

PROGRAM = os.path.abspath(shutil.which(os.environ["STRIDEWISE"]))


class Command:
    def __init__(self, folder):
        self.source = folder / "in put é.npy"
        self.target = folder / "out.npy"
        self.other = folder / "other.npy"

    def __call__(self, *arguments, **options):
        line = [PROGRAM, *map(str, arguments)]
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.run(line, stderr=subprocess.PIPE, check=False, **options)

    def apply(self, verb, array, *flags):
        """Returns what the command makes of an array, or of the bytes of a file."""
        self.write(array)
        done = self(verb, self.source, "-o", self.target, *flags)
        assert (done.returncode, done.stderr) == (0, b"")
        return np.load(self.target)

    def refusal(self, status, array, *flags, verb="sort", **options):
        """Returns the one line with which a call is refused."""
        self.write(array)
        before = set(self.source.parent.iterdir())
        done = self(verb, self.source, "-o", self.target, *flags, **options)
        assert done.returncode == status
        assert set(self.source.parent.iterdir()) == before
        (line,) = done.stderr.decode().splitlines()
        return line

    def write(self, array):
        if isinstance(array, bytes):
            self.source.write_bytes(array)
        else:
            np.save(self.source, array)


@pytest.fixture
def stridewise(tmp_path):
    return Command(tmp_path)


@pytest.fixture(params=["cpu", "cuda:0"])
def device(request, stridewise):
    if request.param not in stridewise("devices").stdout.decode().split():
        pytest.skip(f"there is no {request.param}")
    return request.param
