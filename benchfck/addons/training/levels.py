"""The tier at which a learner is right half of the time, from its latest rewards."""

import math
from collections import defaultdict

# The latest tasks of a track that count, and the weight that each keeps against the one after it.
_WINDOW, _FADING = 96, 0.96
# How far the log odds of success fall in one tier. Tasks are chosen near the level, so it need not be exact.
_SLOPE = 1.2
# As many tasks, half right, are imagined among the real ones, so that a few lucky replies move it little.
_DOUBT = 2.0
_HALVINGS = 16


class Level:
    """It depends on which tasks have had which rewards, and not on the order in which those came."""

    def __init__(self, tiers: list[int], start: int) -> None:
        self.tiers, self._start = tiers, start
        # By a task's index: its tier, its right replies, and all its replies.
        self.results: dict[int, list[int]] = {}

    def record(self, index: int, tier: int, is_right: bool) -> None:
        _, right, replies = self.results.get(index, (tier, 0, 0))
        self.results[index] = [tier, right + is_right, replies + 1]
        if len(self.results) > _WINDOW:
            del self.results[min(self.results)]

    def estimate(self) -> float:
        """Where a logistic curve that expects as many right replies as there were crosses one half."""
        low, high = float(self.tiers[0]), float(self.tiers[-1])
        if not self.results:
            return min(max(float(self._start), low), high)
        asked, right = defaultdict[float, float](float), 0.0
        for age, index in enumerate(sorted(self.results, reverse=True)):
            tier, right_replies, replies = self.results[index]
            asked[tier] += _FADING**age
            right += _FADING**age * right_replies / replies
        middle = sum(tier * weight for tier, weight in asked.items()) / sum(asked.values())
        asked[middle] += _DOUBT
        right += _DOUBT / 2
        for _ in range(_HALVINGS):
            level = (low + high) / 2
            expected = sum(weight / (1 + math.exp(_SLOPE * (tier - level))) for tier, weight in asked.items())
            low, high = (level, high) if expected < right else (low, level)
        return round((low + high) / 2, 2)

    def tier_near(self, offset: float) -> int:
        aim = self.estimate() + offset
        return min(self.tiers, key=lambda tier: abs(tier - aim))
