"""Controls: respondents that need no network, and whose scores are known in advance."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.messages import Message
from benchfck.base.seeds import Rng
from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.providers.provider import Provider, Result
from benchfck.measuring.run.store.run_records import Response, Selection
from benchfck.registries import ASKERS
from benchfck.tasks.answers.family import MOST_COMMON
from benchfck.tasks.answers.family_names import FAMILIES
from benchfck.tasks.answers.json_answers import NUMBER, output_answer
from benchfck.tasks.families.output.answer import OutputFamily, OutputKey
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import KEYS, IndexEntry

_MACHINES = ("pointer-off-by-one", "no-wrap")
_SLIP = re.compile(r"slip-every-([1-9][0-9]{0,8})")
_STOP = re.compile(r"stop-at-([1-9][0-9]{0,8})")
_DRIFT = re.compile(r"drift-after-(0|[1-9][0-9]{0,8})")


def control_families(name: str) -> list[str]:
    """The families that the control has replies for."""
    if name in ("perfect", MOST_COMMON):
        return [*FAMILIES]
    if name in _MACHINES or _DRIFT.fullmatch(name):
        return [*ASKERS]
    if _STOP.fullmatch(name) or _SLIP.fullmatch(name):
        return [OutputFamily.name]
    guesses = {family: asker.baselines for family, asker in ASKERS.items()}
    if families := [family for family, baselines in guesses.items() if name in baselines]:
        return families
    known = [
        "perfect",
        *_MACHINES,
        "drift-after-64",
        "slip-every-100",
        "stop-at-100",
        MOST_COMMON,
        *dict.fromkeys(sum(guesses.values(), ())),
    ]
    raise InputError(f"--control {name}: there is no such control{hint_line(suggest(name, known))}")


def control_selection(name: str, suite: FrozenSuite, selection: Selection) -> Selection:
    """The part of `selection` that the control has answers for."""
    known = control_families(name)
    suite.path(KEYS)
    asked = {str(task.family) for task in suite.index() if selection.holds(task)}
    if asked and asked.isdisjoint(known):
        raise InputError(f"--control {name}: it answers only {', '.join(known)}, and no such task is asked")
    return selection if asked.issubset(known) else replace(selection, families=sorted(asked & {*known}))


class ControlProvider(Provider):
    free = True

    def __init__(self, name: str, suite: FrozenSuite) -> None:
        super().__init__()
        self._reply_to = control_replier(name, suite)

    def answer(self, request: Request, messages: list[Message]) -> Result:
        task = request.task
        return Response(task_id=task.task_id, repeat=request.repeat, response=self._reply_to(task))


def control_replier(name: str, suite: FrozenSuite) -> Callable[[IndexEntry], str]:
    """For tasks of `control_families`, in any order."""
    if name == "perfect":
        return lambda task: suite.key(task.task_id).answer
    if name == MOST_COMMON:
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for entry, key in zip(suite.index(), suite.keys(), strict=True):
            for answer in FAMILIES[key.family].right_answers(key):
                counts[key.family][answer] += 0 if entry.twin else 1
        best = {family: answers.most_common(1)[0][0] for family, answers in counts.items()}
        return lambda task: best[task.family]
    if slip := _SLIP.fullmatch(name):
        return partial(_slipping, int(slip[1]), suite)
    if stop := _STOP.fullmatch(name):
        return lambda task: _stopping(int(stop[1]), OutputKey.of(suite.key(task.task_id)))
    from benchfck.tasks.generate.on_tape import items_on_tape
    from benchfck.toolchain.machine.flawed import Flaw

    drift = _DRIFT.fullmatch(name)
    flaw = Flaw(int(name == "pointer-off-by-one"), name == "no-wrap", int(drift[1]) if drift else None)
    lacks_tape = (name in _MACHINES or drift) and not next(suite.items()).brainfuck
    item_named = items_on_tape(suite) if lacks_tape else lru_cache(maxsize=1)(suite.item)
    # A question has the same answer in every encoding and wording, so it is worked out once.
    replies: dict[tuple[str, str, int], str] = {}

    def reply(task: IndexEntry) -> str:
        if (asked := (task.item_id, task.family, task.question)) not in replies:
            questions, key, item = (
                ASKERS[task.family],
                suite.key(task.task_id),
                item_named(task.item_id),
            )
            if name in questions.baselines:
                replies[asked] = questions.blind_answer(name, task, key, item)
            else:
                replies[asked] = questions.flawed(flaw, suite.task_at(task.offset), key, item)
        return replies[asked]

    return reply


def _stopping(most_work: int, key: OutputKey) -> str:
    """It never slips, and gives only the numbers that are printed within this much work."""
    printed = zip(NUMBER.findall(key.answer), key.work_at or (), strict=True)
    return output_answer(int(number) for number, work in printed if work <= most_work)


def _slipping(every: int, suite: FrozenSuite, task: IndexEntry) -> str:
    """Each unit of work slips with a chance of 1 in `every`, so the 50% horizon is about 0.69 times that.

    The reply is that of the first slip that changes what is printed.
    """
    rng = Rng("slip", every, task.task_id)
    key, item = OutputKey.of(suite.key(task.task_id)), suite.item(task.item_id)
    at = _work_before_a_slip(every, rng)
    while at < max(key.work_at or [0]):
        reply = ASKERS[task.family].slipped(task, item, at, rng)
        if reply != key.answer:
            return reply
        at += 1 + _work_before_a_slip(every, rng)
    return key.answer


def _work_before_a_slip(every: int, rng: Rng) -> int:
    chance = (rng.below(2**52) + 1) / 2**52
    return int(math.log(chance) / math.log1p(-1 / every)) if every > 1 else 0
