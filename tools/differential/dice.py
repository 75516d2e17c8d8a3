"""Random choices that are the same in every version of Python."""

import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Built on `Random.random` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: str) -> None:
        self._fraction = random.Random(seed).random

    def below(self, limit: int) -> int:
        return int(self._fraction() * limit)

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def bits(self, count: int) -> int:
        if count > 32:
            return self.bits(count - 32) << 32 | self.bits(32)
        return self.below(1 << count)

    def one_in(self, odds: int) -> bool:
        return self.below(odds) == 0

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.below(len(choices))]

    def weighted(self, weights: Mapping[T, int]) -> T:
        return self.pick([choice for choice, weight in weights.items() for _ in range(weight)])
