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
_BLOCK_BYTES = 1024
# Most streams need only a few words, so a block is unpacked a piece at a time.
_PIECE = struct.Struct("<16Q")


def derive(seed: Seed, *labels: Seed) -> str:
    """A seed for one purpose. Hashing keeps neighbouring seeds and indexes unrelated."""
    return sha256(canonical_json([seed, *labels]))


def _blocks(seed: Seed, labels: Sequence[Seed]) -> Iterator[tuple[int, ...]]:
    key = derive(seed, *labels)
    for number in itertools.count():
        yield from _PIECE.iter_unpack(hashlib.shake_128(f"{key}/{number}".encode()).digest(_BLOCK_BYTES))


class Rng:
    def __init__(self, seed: Seed, *labels: Seed) -> None:
        self.words = itertools.chain.from_iterable(_blocks(seed, labels))
        self._next = self.words.__next__

    def below(self, bound: int) -> int:
        return self._next() * bound >> 64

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
