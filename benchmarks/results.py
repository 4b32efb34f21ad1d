"""What was measured for a row, and the file that keeps it: one line of JSON for each."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .cases import OURS, is_peer

# What tells a row from all others: its suite, and the arguments of its case.
Labels = Mapping[str, Any]

PEER = "the fastest peer"
# It ends the name of a peer's top-k that is sorted, repeatable and breaks ties by position.
EXACT = ", exact"


def identity(labels: Labels) -> str:
    return json.dumps(labels, sort_keys=True)


def stands_for(side: str, name: str) -> bool:
    if side.startswith(","):
        return name.endswith(side)
    return is_peer(name) if side == PEER else name.startswith(side)


@dataclass(frozen=True)
class Result:
    labels: Labels
    machine: str
    seconds: dict[str, float]
    facts: dict[str, float]

    def fastest(self, side: str) -> str | None:
        """Of the sides that `side` stands for: one, all peers, or all whose names start with it
        or, if it starts with a comma, end with it."""
        if side in self.seconds:
            return side
        names = [name for name in self.seconds if stands_for(side, name)]
        return min(names, key=self.seconds.__getitem__, default=None)

    def time(self, side: str) -> float | None:
        name = self.fastest(side)
        return self.seconds[name] if name else None

    def ratio(self, side: str = PEER, over: str = OURS) -> float | None:
        above, below = self.time(side), self.time(over)
        return above / below if above and below else None

    def line(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)


def read(path: Path) -> Iterator[Result]:
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            fields = json.loads(line)
            labels = fields.pop("labels").items()
            yield Result({k: tuple(v) if isinstance(v, list) else v for k, v in labels}, **fields)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ValueError(f"{path}:{number} is not a saved result") from None
