"""Times the sides of a case. Every figure in the manual comes from here."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from .cases import OURS, Case
from .checking import check
from .devices import Cuda, Device
from .native import Work

# Runs some work once, and gives its seconds and what it returned.
Timer = Callable[[], tuple[float, Any]]


def on_the_host(device: Device, work: Work, until_done: bool) -> Timer:
    waits = until_done and device.id != "cpu"

    def timer() -> tuple[float, Any]:
        device.finish()
        start = time.perf_counter()
        value = work()
        if waits:
            device.finish()
        return time.perf_counter() - start, value

    return timer


def between_events(gpu: Cuda, work: Work) -> Timer:
    start, stop = (gpu.framework.cuda.Event(enable_timing=True) for _ in range(2))

    def timer() -> tuple[float, Any]:
        # The host queues the work while the GPU is still busy with this.
        gpu.flush_cache()
        start.record()
        value = work()
        stop.record()
        stop.synchronize()
        return start.elapsed_time(stop) / 1000, value

    return timer


def from_a_graph(gpu: Cuda, work: Work) -> Timer:
    gpu.release_memory()
    graph = gpu.framework.cuda.CUDAGraph()
    graph.capture_begin()
    try:
        value = work()
    finally:
        graph.capture_end()
    replay = between_events(gpu, graph.replay)
    return lambda: (replay()[0], value)


CLOCKS: dict[str, Callable[[Any, Work], Timer]] = {
    "graph": from_a_graph,
    "events": between_events,
    "wall": partial(on_the_host, until_done=True),
    "host": partial(on_the_host, until_done=False),
}


def is_enough(seconds: list[float], clock: str) -> bool:
    """Three runs, unless they take over a second, and more while they take little."""
    most, budget = (9, 0.02) if clock in ("graph", "events") else (201, 0.1)
    return len(seconds) == most or sum(seconds) > (budget if len(seconds) >= 3 else 1)


def measure(device: Device, case: Case, repeats: int | None = None) -> dict[str, float]:
    """Each side's median seconds for a call. Raises WrongResultError if one differs from ours."""
    timed = {name: side for name, side in case.sides.items() if side.is_timed}
    clock = case.clock or device.clock
    if clock == "graph" and any(side.waits for side in timed.values()):
        clock = "events"
    # All warm up before any is captured, since scratch may move until then.
    for side in timed.values():
        side.reset()
        side.work()
    device.finish()
    timers = {name: CLOCKS[clock](device, side.work) for name, side in timed.items()}

    seconds: dict[str, list[float]] = {name: [] for name in timers}

    def run(name: str) -> Any:
        case.sides[name].reset()
        if name not in timed:
            return case.sides[name].work()
        taken, value = timers[name]()
        seconds[name].append(taken)
        return value

    def is_done(name: str) -> bool:
        return len(seconds[name]) == repeats if repeats else is_enough(seconds[name], clock)

    # Peers may share buffers, so each is checked before the next one runs.
    outputs = ((name, side.outputs(run(name))) for name, side in case.sides.items() if name != OURS)
    check(device, case.sides[OURS].outputs(run(OURS)), outputs, case.tolerance)
    # The sides take turns, so that a drift in the machine's speed meets them all.
    while unfinished := [name for name in timers if not is_done(name)]:
        for name in unfinished:
            run(name)
    return {name: statistics.median(runs) / case.calls for name, runs in seconds.items()}
