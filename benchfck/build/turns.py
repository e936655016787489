"""Which of a tier's constructors makes its next item."""

from collections.abc import Sequence

from benchfck.build.constructor import Constructor


def whose_turn(constructors: Sequence[Constructor], turn: int, tier: int) -> Constructor:
    """Kinds take turns, and so do the constructors of a kind. `turn` and `tier` count from 0.

    So the kinds are as even on a rung that few constructors can serve as on any other.
    """
    kinds: dict[str | None, list[Constructor]] = {}
    for constructor in constructors:
        kinds.setdefault(constructor.spec.kind, []).append(constructor)
    if len(kinds) > 1:  # each tier starts further on, so that a small suite is varied too
        turn += tier * (len(kinds) + 1)
    own_turn, place = divmod(turn, len(kinds))
    own = list(kinds.values())[place]
    return own[own_turn % len(own)]
