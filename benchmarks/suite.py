"""A suite is the rows that run on one device, and the tables that show them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import calls
from .cases import Case
from .results import Labels
from .tables import Table

# The arguments of a case, after the device.
Row = dict[str, Any]


def fit(size: int, *extents: int) -> tuple[int, ...]:
    """A shape of about `size` elements, in which the extent that is -1 takes up what is left."""
    rest = max(size // abs(math.prod(extents)), 1)
    return tuple(rest if extent == -1 else extent for extent in extents)


@dataclass(frozen=True)
class Suite:
    name: str
    # As `open_device` takes it.
    device: str
    # The numbers of elements that `rows` is given, unless the command names others.
    sizes: Sequence[int]
    rows: Callable[[int], Iterable[Row]]
    tables: Sequence[Table]
    case: Callable[..., Case] = calls.case
    # The rows for a .npy file of keys.
    file_rows: Callable[[Path], Iterable[Row]] = lambda _: ()
    # The rows for a file of logits, given how many it has in a row.
    logit_rows: Callable[[int], Iterable[Row]] = lambda _: ()

    def labels(
        self, sizes: Sequence[int] = (), files: Sequence[Path] = (), vocabulary: int = 0
    ) -> Iterator[Labels]:
        rows = [self.rows(size) for size in sizes or ([] if files else self.sizes)]
        rows += [self.logit_rows(vocabulary)] if vocabulary else []
        for group in [*rows, *map(self.file_rows, files)]:
            yield from ({"suite": self.name, **row} for row in group)
