"""All that a pass may know besides its program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchfck.base.seeds import Rng


@dataclass(frozen=True)
class Context:
    rng: Rng
    layouts: Sequence[str]
    # For each kind of statement, the lowerings to choose from.
    lowerings: Mapping[str, Sequence[str]]
    # The size to pad to, in tokens of Brainfuck.
    size: int
