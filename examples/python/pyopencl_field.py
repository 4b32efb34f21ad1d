"""Updates a field of three complex numbers a point, from a PyOpenCL kernel with stridewise.clh."""

from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import to_device

import stridewise as sw


def view(array: Any) -> tuple[Any, bytes]:
    """The two arguments for an SW_VIEW: the buffer, and the byte offset, extents and strides."""
    return array.base_data, np.array(
        [array.offset, *array.shape, *array.strides], np.int64
    ).tobytes()


def main() -> None:
    random = np.random.default_rng(0)
    host = random.standard_normal((1000, 6), np.float32).view(np.complex64)
    matrix = random.standard_normal((3, 6), np.float32).view(np.complex64)

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    source = Path(__file__).with_name("field_kernel.cl").read_text()
    program = cl.Program(context, source).build(["-I", sw.include_dir()])

    field, entries = to_device(queue, host), to_device(queue, matrix)
    odd = field[1::2]
    cl.Kernel(program, "mix_parts")(queue, (len(odd),), None, *view(odd), entries.data)

    host[1::2] = host[1::2] @ matrix.T
    assert np.allclose(field.get(), host, atol=1e-5)
    print(f"updated {len(odd)} of {len(field)} points")


if __name__ == "__main__":
    main()
