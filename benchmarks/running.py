"""Runs rows, and saves each result as it comes."""

import sys
import time
from collections.abc import Sequence
from typing import TextIO

from .devices import AbsentError, open_device
from .keys import Model
from .native import Build
from .results import Labels, Result
from .suite import Suite
from .timing import measure


def title(labels: Labels) -> str:
    return " ".join(f"{name}={value}" for name, value in labels.items())


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Runner:
    def __init__(self, build: Build, repeats: int | None, saved: TextIO, model: Model) -> None:
        self.build, self.repeats, self.saved, self.model = build, repeats, saved, model
        self.results: list[Result] = []
        self.failures = 0

    def run(self, suite: Suite, rows: Sequence[Labels]) -> None:
        """A row that fails is reported, and the others still run."""
        note(f"{suite.name}: {len(rows)} rows")
        start = time.monotonic()
        for labels in rows:
            try:
                result = self._measure(suite, labels)
            except AbsentError as reason:
                return note(f"{suite.name} is left out: {reason}")
            except Exception as problem:
                self.failures += 1
                note(f"FAILED {title(labels)}: {type(problem).__name__}: {problem}")
            else:
                self.results.append(result)
                print(result.line(), file=self.saved, flush=True)
        note(f"{suite.name} took {time.monotonic() - start:.0f} s")

    def _measure(self, suite: Suite, labels: Labels) -> Result:
        device = open_device(self.build, suite.device)
        device.model = self.model
        with device.row:
            case = suite.case(device, **{k: v for k, v in labels.items() if k != "suite"})
            return Result(labels, device.name, measure(device, case, self.repeats), case.facts)
