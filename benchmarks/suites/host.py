"""The time that the host takes to queue a call on the GPU, which the other tables leave out."""

from collections.abc import Iterator

from ..suite import Row, Suite
from ..tables import Column, Table, time

CALLS = ("argsort", "sort", "sum", "scan")


def rows(size: int) -> Iterator[Row]:
    return (dict(call=call, shape=(size,), clock="host") for call in CALLS)


COLUMNS = [Column("{call}, µs", time("µs")), Column("CUB, µs", time("µs", "CUB"))]
TABLE = Table("host-gpu", {"suite": "host-gpu"}, {"floats": "{size}"}, COLUMNS, across="{call}")

SUITES = [Suite("host-gpu", "cuda", [2**10, 2**16, 2**23], rows, [TABLE])]
