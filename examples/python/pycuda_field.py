"""Updates a field of three complex numbers a point, from a PyCUDA kernel that uses the views."""

from pathlib import Path

import numpy as np
import pycuda.autoinit  # noqa: F401 (it makes the context)
from pycuda import gpuarray
from pycuda.compiler import SourceModule

import stridewise as sw

# PyCUDA compiles with nvcc. Without no_extern_c it would give the templates C's linkage.
mix = SourceModule(
    Path(__file__).with_name("field_kernel.cuh").read_text(),
    options=["-std=c++20", "--expt-relaxed-constexpr"],
    include_dirs=[sw.include_dir()],
    no_extern_c=True,
).get_function("mix")


def main() -> None:
    random = np.random.default_rng(0)
    host = random.standard_normal((1000, 6)).view(np.complex128)
    matrix = random.standard_normal((3, 6)).view(np.complex128)

    field, entries = gpuarray.to_gpu(host), gpuarray.to_gpu(matrix)
    even = field[::2]
    layout = (np.int64(number) for number in (len(even), *even.strides))
    mix(even, *layout, entries, grid=((len(even) + 127) // 128, 1), block=(128, 1, 1))

    host[::2] = host[::2] @ matrix.T
    assert np.allclose(field.get(), host)
    print(f"updated {len(even)} of {len(field)} points")


if __name__ == "__main__":
    main()
