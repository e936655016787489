"""What each control replies."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.families.family import MOST_COMMON
from benchfck.families.registry import FAMILIES
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import IndexEntry

_MACHINES = ("pointer-off-by-one", "no-wrap")
_DRIFT = re.compile(r"drift-after-(0|[1-9][0-9]{0,8})")


def control_families(name: str) -> list[str]:
    """The families that the control has replies for."""
    if name in ("perfect", MOST_COMMON):
        return [*FAMILIES]
    guesses = {key: family.questions.baselines for key, family in FAMILIES.items() if family.about_programs}
    if name in _MACHINES or _DRIFT.fullmatch(name):
        return [*guesses]
    if families := [family for family, baselines in guesses.items() if name in baselines]:
        return families
    known = ["perfect", *_MACHINES, "drift-after-64", MOST_COMMON, *dict.fromkeys(sum(guesses.values(), ()))]
    raise InputError(f"--control {name}: there is no such control{hint_line(suggest(name, known))}")


def control_replier(name: str, suite: FrozenSuite) -> Callable[[IndexEntry], str]:
    """For tasks of `control_families`, in any order."""
    if name == "perfect":
        return lambda task: suite.key(task.task_id).answer
    if name == MOST_COMMON:
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for entry, key in zip(suite.index(), suite.keys(), strict=True):
            counts[key.family][key.answer] += 0 if entry.twin else 1
        best = {family: answers.most_common(1)[0][0] for family, answers in counts.items()}
        return lambda task: best[task.family]
    from benchfck.machine.flawed import Flaw  # numba takes a second to load

    drift = _DRIFT.fullmatch(name)
    flaw = Flaw(int(name == "pointer-off-by-one"), name == "no-wrap", int(drift[1]) if drift else None)
    item_named = lru_cache(maxsize=1)(suite.item)
    # A question has the same answer in every encoding and wording, so it is worked out once.
    replies: dict[tuple[str, str, int], str] = {}

    def reply(task: IndexEntry) -> str:
        if (asked := (task.item_id, task.family, task.question)) not in replies:
            questions, key, item = (
                FAMILIES[task.family].questions,
                suite.key(task.task_id),
                item_named(task.item_id),
            )
            if name in questions.baselines:
                replies[asked] = questions.blind_answer(name, key, item)
            else:
                replies[asked] = questions.flawed(flaw, suite.task_at(task.offset), key, item)
        return replies[asked]

    return reply
