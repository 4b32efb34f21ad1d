"""The keys of the CPU benchmark. They follow the GPU benchmark's, which keys.hpp describes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Keys:
    """Makes `size` keys of `bits` bits. Each public method is a distribution."""

    def __init__(self, size: int, bits: int, seed: int) -> None:
        self._size = size
        self._bits = bits
        self._random = np.random.default_rng(seed)
        self._integer = np.dtype(f"uint{bits}")

    def _below(self, limit: int, size: int | None = None) -> Array:
        return self._random.integers(limit, size=size or self._size, dtype=self._integer)

    def _one_of(self, count: int) -> Array:
        return self._below(2**self._bits, count)[self._random.integers(count, size=self._size)]

    def _humped(self, limit: float) -> Array:
        return self._random.triangular(0, limit / 2, limit, self._size).astype(self._integer)

    def uniform(self) -> Array:
        return self._below(2**self._bits)

    def normal(self) -> Array:
        return self._random.normal(size=self._size).astype(f"float{self._bits}")

    def log_normal(self) -> Array:
        return self._random.lognormal(sigma=2, size=self._size).astype(f"float{self._bits}")

    def unit(self) -> Array:
        return self._random.random(self._size, np.dtype(f"float{self._bits}"))

    def zipf(self) -> Array:
        return np.exp2(24 * self._random.random(self._size)).astype(self._integer)

    def two_distinct(self) -> Array:
        return self._one_of(2)

    def thousand_distinct(self) -> Array:
        return self._one_of(1000)

    def million_distinct(self) -> Array:
        return self._one_of(10**6)

    def and_of_four(self) -> Array:
        keys: Array = self.uniform() & self.uniform() & self.uniform() & self.uniform()
        return keys

    def small(self) -> Array:
        return self._below(2**20)

    def timestamps(self) -> Array:
        days, ticks = (7, 10**9) if self._bits == 64 else (365, 1)
        day = 86400 * ticks
        keys: Array = 1_700_000_000 * ticks + self._below(days) * day + self._humped(day)
        return keys

    def sorted(self) -> Array:
        return np.sort(self.uniform())

    def reversed(self) -> Array:
        return self.sorted()[::-1].copy()

    def nearly_sorted(self) -> Array:
        return np.where(self._below(100) == 0, self.uniform(), self.sorted())

    def half_equal(self) -> Array:
        return np.where(self._below(2) == 0, self._one_of(1), self.uniform())

    def morton(self) -> Array:
        axis_bits = self._bits // 3
        cluster = self._random.integers(64, size=self._size)
        width = np.exp2(-4 - 5 * self._random.random(64))[cluster]
        values = np.arange(2**axis_bits, dtype=self._integer)
        spread = np.zeros_like(values)
        for bit in range(axis_bits):
            spread |= (values >> bit & 1) << 3 * bit
        keys = np.zeros(self._size, self._integer)
        for axis in range(3):
            x = self._random.normal(self._random.uniform(0.1, 0.9, 64)[cluster], width)
            keys |= spread[np.floor(x * len(values)).astype(np.int64) % len(values)] << axis
        return keys

    def tile_and_depth(self) -> Array:
        depth = self._random.lognormal(1.5, 0.7, self._size).astype(np.float32)
        keys: Array = (self._humped(68) * 120 + self._humped(120)) << 32 | depth.view(np.uint32)
        return keys

    def every_scale(self) -> Array:
        keys: Array = self.uniform() >> self._below(self._bits)
        return keys


DISTRIBUTIONS: dict[str, Callable[[Keys], Array]] = {
    name: make for name, make in vars(Keys).items() if not name.startswith("_")
}
