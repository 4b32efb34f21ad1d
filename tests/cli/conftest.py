"""Runs the command that the environment variable STRIDEWISE names."""

import os
import subprocess

import numpy as np
import pytest


class Command:
    def __init__(self, folder):
        self.source = folder / "in put é.npy"
        self.target = folder / "out.npy"

    def __call__(self, *arguments, **options):
        line = [os.environ["STRIDEWISE"], *map(str, arguments)]
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.run(line, stderr=subprocess.PIPE, check=False, **options)

    def apply(self, verb, array, *flags):
        """Returns what the command makes of an array, or of the bytes of a file."""
        self.write(array)
        done = self(verb, self.source, "-o", self.target, *flags)
        assert (done.returncode, done.stderr) == (0, b"")
        return np.load(self.target)

    def refusal(self, status, array, *flags, **options):
        """Returns the one line with which a sort is refused."""
        self.write(array)
        done = self("sort", self.source, "-o", self.target, *flags, **options)
        assert done.returncode == status
        assert list(self.source.parent.iterdir()) == [self.source]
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
