"""Runs what tests/nvrtc can only compile."""

from pathlib import Path

import pytest
from kinds import need

import stridewise as sw


@pytest.mark.parametrize("checks", [(), ("-DNDEBUG",)])
def test_every_pointer_and_view_works_in_a_plain_raw_kernel(checks):
    need("cuda:0")
    cupy = pytest.importorskip("cupy")
    source = (Path(__file__).parents[1] / "nvrtc/every_name.cuh").read_text()
    kernel = cupy.RawKernel(source, "every_name", ("-std=c++20", f"-I{sw.include_dir()}", *checks))
    points, failed_line = cupy.zeros(2, "c16"), cupy.zeros(1, "i4")
    kernel((2,), (32,), (cupy.arange(24, dtype="i4"), cupy.zeros(6, "i4"), points, failed_line))
    assert failed_line.tolist() == [0]
    assert points.tolist() == [1 + 2j, -3 + 4j]
