"""Keeps queues between calls. Each thread has its own, since a queue serves one at a time."""

import threading
from collections.abc import Callable, Hashable

from . import _native

_MOST_QUEUES = 128


class _Kept(threading.local):
    def __init__(self) -> None:
        self.queues: dict[Hashable, _native.Queue] = {}


_kept = _Kept()


def _keep(key: Hashable, queue: _native.Queue) -> _native.Queue:
    queues = _kept.queues
    if len(queues) == _MOST_QUEUES:
        del queues[next(iter(queues))]
    queues[key] = queue
    return queue


def device_id(gpu: int | None) -> str:
    return "cpu" if gpu is None else f"cuda:{gpu}"


def own_queue(device: str) -> _native.Queue:
    """A queue that pools its own scratch, and whose calls are done when they return."""
    return _kept.queues.get(device) or _keep(device, _native.Queue(_native.Device(device)))


def stream_queue(
    gpu: int, stream: int, scratch: Callable[[int, int], tuple[object, int]]
) -> _native.Queue:
    """A queue on a framework's stream, whose scratch comes from `scratch(gpu, size)`."""
    key = (gpu, stream, scratch)
    return _kept.queues.get(key) or _keep(
        key,
        _native.stream_queue(
            _native.Device(device_id(gpu)), stream, lambda size: scratch(gpu, size)
        ),
    )
