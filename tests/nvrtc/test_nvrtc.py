"""Compiles kernels with NVRTC, as CuPy does. No GPU is needed.

NVRTC names the library, and CUDA_INCLUDE lists the folders of CUDA's headers.
"""

import ctypes
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = os.environ["CUDA_INCLUDE"].split(os.pathsep)
OPTIONS = [
    "-std=c++20",
    f"-I{ROOT / 'include'}",
    # CuPy adds the rest by itself. From CUDA 13 on, libcu++ is in a folder of its own.
    *(f"-I{folder}{part}" for folder in FOLDERS for part in ("", "/cccl")),
    "--device-as-default-execution-space",
    "-ftz=true",
    "-arch=compute_80",
]


def compiled(source, *more_options):
    """Whether it compiles, and what NVRTC says."""
    nvrtc = ctypes.CDLL(os.environ["NVRTC"])
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernel.cu", 0, None, None) == 0
    options = [option.encode() for option in (*OPTIONS, *more_options)]
    listed = (ctypes.c_char_p * len(options))(*options)
    status = nvrtc.nvrtcCompileProgram(program, len(options), listed)
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return status == 0, log.value.decode()


@pytest.mark.parametrize("checks", ["-UNDEBUG", "-DNDEBUG"])
def test_every_pointer_and_view_compiles(checks):
    assert compiled((ROOT / "tests/nvrtc/every_name.cuh").read_bytes(), checks) == (True, "")


def test_the_example_compiles():
    assert compiled((ROOT / "examples/python/field_kernel.cuh").read_bytes()) == (True, "")


def test_misuse_is_still_explained():
    succeeded, log = compiled(b"""
        #include <stridewise/view.hpp>
        __global__ void kernel(stridewise::view<int, 2> table) { table(0) = 1; }""")
    assert not succeeded
    assert "give one index for each axis" in log
