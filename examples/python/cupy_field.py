"""Updates a field of three complex numbers a point, from a CuPy kernel that uses the views."""

from pathlib import Path

import cupy
import numpy as np

import stridewise as sw

mix = cupy.RawKernel(
    Path(__file__).with_name("field_kernel.cuh").read_text(),
    "mix",
    options=("-std=c++20", f"-I{sw.include_dir()}"),
)


def main() -> None:
    random = np.random.default_rng(0)
    host = random.standard_normal((1000, 6)).view(np.complex128)
    matrix = random.standard_normal((3, 6)).view(np.complex128)

    field = cupy.array(host)
    even = field[::2]
    layout = (np.int64(number) for number in (len(even), *even.strides))
    mix(((len(even) + 127) // 128,), (128,), (even, *layout, cupy.array(matrix)))

    host[::2] = host[::2] @ matrix.T
    assert np.allclose(field.get(), host)
    print(f"updated {len(even)} of {len(field)} points")


if __name__ == "__main__":
    main()
