"""Random streams that depend on nothing but SHAKE-128 and the labels that name them."""

import hashlib
import itertools
import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from benchfck.base.hashing import canonical_json, sha256

T = TypeVar("T")
Seed = int | str
_BLOCK = struct.Struct("<128Q")


def derive(seed: Seed, *labels: Seed) -> str:
    """A seed for one purpose. Hashing keeps neighbouring seeds and indexes unrelated."""
    return sha256(canonical_json([seed, *labels]))


def _words(key: str) -> Iterator[int]:
    blocks = (hashlib.shake_128(f"{key}/{n}".encode()).digest(_BLOCK.size) for n in itertools.count())
    return itertools.chain.from_iterable(map(_BLOCK.unpack, blocks))


class Rng:
    def __init__(self, seed: Seed, *labels: Seed) -> None:
        self._words = _words(derive(seed, *labels))
        self._next = self._words.__next__

    def below(self, bound: int) -> int:
        return self._next() * bound >> 64

    def below_each(self, bounds: Iterable[int]) -> list[int]:
        """As `below` on each in turn."""
        return [bound * word >> 64 for bound, word in zip(bounds, self._words, strict=False)]

    def between(self, low: int, high: int) -> int:
        """Both ends included."""
        return low + (self._next() * (high - low + 1) >> 64)

    def choice(self, options: Sequence[T]) -> T:
        return options[self._next() * len(options) >> 64]

    def weighted(self, options: Sequence[T], weights: Iterable[int]) -> T:
        bounds = list(itertools.accumulate(weights))
        return options[bisect_right(bounds, self.below(bounds[-1]))]

    def shuffled(self, values: Iterable[T]) -> list[T]:
        return sorted(values, key=lambda _: self._next())

    def sample(self, population: int, count: int) -> list[int]:
        """`count` distinct numbers below `population`, or all of them, in random order."""
        moved: dict[int, int] = {}
        drawn = []
        for index in range(min(count, population)):
            other = self.between(index, population - 1)
            drawn.append(moved.get(other, other))
            moved[other] = moved.get(index, index)
        return drawn
