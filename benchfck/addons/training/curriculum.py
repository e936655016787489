"""An endless supply of fresh tasks that follows the learner."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError

from benchfck.addons.training.levels import Level
from benchfck.addons.training.rewards import reward
from benchfck.addons.training.stream import Difficulty, tier_weights
from benchfck.addons.training.task_source import SuiteFolder, Track, load_source, tasks_of
from benchfck.api.completions import Completion
from benchfck.api.tasks import Task, read_key
from benchfck.base.errors import InputError
from benchfck.base.seeds import Rng, derive

_WARN_AFTER = 4096
_NO_REWARDS = (
    f"this curriculum has given {_WARN_AFTER:,} tasks and seen no reward, so it cannot follow the learner; "
    "call its own `reward` or `record`, in the process that draws the tasks"
)


class _State(BaseModel):
    stamp: str
    given: NonNegativeInt
    # That of the program whose tasks are being given.
    tier: NonNegativeInt
    # By track: a task's index, its tier, its right replies, and all its replies.
    results: list[list[tuple[NonNegativeInt, PositiveInt, NonNegativeInt, PositiveInt]]]


class Curriculum:
    """Keeps each kind of program, in each encoding and wording, where about half of the replies are right.

    It takes a `TaskStream`'s arguments. One `difficulty` is the tier to start at. Several are the only tiers
    to use, starting at the lowest. The next task depends on the arguments, on how many tasks have been
    given, and on the rewards so far, whatever their order.
    """

    def __init__(
        self,
        spec: str | Path = "ladder",
        *,
        seed: int | str,
        difficulty: Difficulty = 1,
        families: Sequence[str] | None = None,
        encodings: Sequence[str] | None = None,
        avoid: SuiteFolder | Iterable[SuiteFolder] = (),
    ) -> None:
        self._source = source = load_source(spec, seed, families, encodings, avoid)
        listed = list(tier_weights(difficulty, source))
        usable = listed if isinstance(difficulty, Iterable) else range(1, len(source.tracks) + 1)
        tiers: dict[Track, list[int]] = {}
        for tier in usable:
            for track in source.tracks[tier - 1]:
                tiers.setdefault(track, []).append(tier)
        if not tiers:
            source.require_asked(listed[0])
        self._tracks = list(tiers)
        self._levels = [Level(own, listed[0]) for own in tiers.values()]
        self._given = self._tier = 0
        # Each id ends in this, its track, its tier and its index. So any process can place a key's reward.
        settings = [json.dumps(source.settings_of(tier.number)) for tier in source.plan.tiers]
        self._stamp = derive(source.seed, "curriculum", *settings, str(tiers), source.per_program)[:8]

    def __iter__(self) -> Iterator[Task]:
        return self

    def __next__(self) -> Task:
        source = self._source
        program, place = divmod(self._given, source.per_program)
        # The tracks take turns, in a new order each round.
        round_, turn = divmod(program, len(self._tracks))
        track = Rng(source.seed, "turns", round_).shuffled(range(len(self._tracks)))[turn]
        if place == 0:
            rng = Rng(source.seed, "near", program)
            offset = (rng.below(1000) - rng.below(1000)) / 1000
            self._tier = self._levels[track].tier_near(offset)
        label = f"@{self._stamp}.{track}.{self._tier}."
        task = tasks_of(source, self._tier, program, self._tracks[track], label)[place]
        self._given += 1
        if self._given == _WARN_AFTER and not any(level.results for level in self._levels):
            warnings.warn(_NO_REWARDS, stacklevel=2)
        return task

    def rows(self, *, chat: bool = False) -> Iterator[dict[str, Any]]:
        """`Task.row` of each task, for `datasets.IterableDataset.from_generator`."""
        for task in self:
            yield task.row(chat=chat)

    def reward(
        self,
        prompts: object = None,
        completions: Sequence[Completion] = (),
        *,
        key: Sequence[str | None] = (),
        **options: Any,
    ) -> list[float | None]:
        """`benchfck.reward`, which also records what it gives."""
        earned = reward(prompts, completions, key=key, **options)
        self.record(key, earned)
        return earned

    def record(self, keys: Sequence[str | None], rewards: Sequence[float | None]) -> None:
        """Rewards that were worked out elsewhere. 1 or more is right. Other data's keys are passed over."""
        if len(keys) != len(rewards):
            raise InputError(f"{len(rewards)} rewards came with {len(keys)} keys")
        for key, earned in zip(keys, rewards, strict=True):
            if not key or earned is None:
                continue
            stamp, *place = read_key(key).task_id.rpartition("@")[2].split(".")
            if stamp == self._stamp:
                track, tier, index = map(int, place)
                self._levels[track].record(index, tier, bool(earned >= 1))

    @property
    def levels(self) -> dict[str, float]:
        """For each track, the tier at which half of the replies are right. Tasks lie within a tier of it."""
        return {name: level.estimate() for name, level in zip(self._names(), self._levels, strict=True)}

    def _names(self) -> list[str]:
        """A track is named by what tells it from the others, such as `sorting` or `sorting/E0`."""
        varies = [len(set(values)) > 1 for values in zip(*self._tracks, strict=True)]
        return ["/".join(filter(None, compress(track, varies))) or "all" for track in self._tracks]

    def state_dict(self) -> dict[str, Any]:
        """Plain JSON data."""
        results = [[[index, *row] for index, row in sorted(level.results.items())] for level in self._levels]
        return {"stamp": self._stamp, "given": self._given, "tier": self._tier, "results": results}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from where a curriculum with the same arguments was."""
        try:
            saved = _State.model_validate(state)
        except ValidationError:
            raise InputError("this is not what Curriculum.state_dict gives") from None
        if saved.stamp != self._stamp or len(saved.results) != len(self._levels):
            raise InputError("this state is from a curriculum with another spec, seed or other arguments")
        tiers = [{row[1] for row in rows} for rows in saved.results]
        is_known = all(own <= {*level.tiers} for own, level in zip(tiers, self._levels, strict=True))
        if not is_known or (saved.given and not any(saved.tier in level.tiers for level in self._levels)):
            raise InputError("this state names a tier that the curriculum does not have")
        self._given, self._tier = saved.given, saved.tier
        for level, rows in zip(self._levels, saved.results, strict=True):
            level.results = {index: counts for index, *counts in rows}
