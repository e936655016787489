"""Which guesses and shortcuts get an item's questions right, and whether that rules the item out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from benchfck.registries import ASKERS
from benchfck.tasks.answers.family import Family
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.generate.candidate import Function, Rejected
from benchfck.tasks.generate.suite_plan import SuitePlan
from benchfck.tasks.suite.dials import SHORT_DIALS
from benchfck.tasks.suite.suite_records import STEPS, Item, Key, TaskInfo, rung_of

# Below these, so few answers are possible that a guess or a shortcut will often hit one.
HELD_FROM_WORK, HELD_FROM_STEP = 16, 64
# A wish that a constructor may be unable to meet is given up after this many candidates.
PATIENCE = 12


@dataclass
class Asked:
    """One question, however many encodings and templates ask it."""

    family: str
    answers: list[str]
    tasks: int
    # Where it stands: a unit such as `work`, `steps` or `tier`, to the value of its rung.
    rungs: dict[str, int]
    # Whether audit.max_rung_baseline holds for it.
    held: bool
    # For each guess and shortcut, whether it is right.
    hits: dict[str, bool]
    # Only where the suite keeps kinds apart.
    kind: str = ""


def questions_of(
    plan: SuitePlan, item: Item, tasks: Iterable[tuple[TaskInfo, Key]], function: Function
) -> list[Asked]:
    same: defaultdict[tuple[str, int, str], list[tuple[TaskInfo, Key]]] = defaultdict(list)
    for task, key in tasks:
        if not task.twin:
            same[task.family, task.question, key.answer].append((task, key))
    return [_asked(plan, item, function, *pairs[0], len(pairs)) for pairs in same.values()]


def _asked(plan: SuitePlan, item: Item, function: Function, task: TaskInfo, key: Key, tasks: int) -> Asked:
    family, dials = family_named(task.family), plan.tiers[item.tier - 1].dials
    if task.step:
        rungs, high = {STEPS: rung_of(task.step)}, task.step >= HELD_FROM_STEP
    else:
        rungs = {dial: dials[dial] for dial in plan.varied_dials} or {"tier": item.tier}
        has_work = dials.get("work", task.work or HELD_FROM_WORK) >= HELD_FROM_WORK
        high = has_work or any(dial in dials for dial in SHORT_DIALS)
    held = high and bool(plan.spec.audit.max_rung_baseline)

    asker = ASKERS[task.family]
    guesses = {name: asker.blind_answer(name, task, key, item) for name in asker.baselines}
    if held or not plan.is_stream:  # else they could only be reported, and a stream has no report
        guesses |= family.guesses(task, key) | asker.shortcuts(task, key, item, function)
    answers = family.right_answers(key)
    if asker.needs_reference:
        hits = {name: _is_right(family, key, guess) for name, guess in guesses.items()}
    else:
        hits = {name: guess in answers for name, guess in guesses.items()}
    kind = task.kind if plan.spec.kinds_apart else None
    return Asked(task.family, answers, tasks, rungs, held, hits, kind or "")


def _is_right(family: Family[Any], key: Key, guess: str) -> bool:
    """An expression can be right in more spellings than can be listed."""
    return family.judge(key, family.read(guess, None, strict=True)).correct


def may_be_guessable(plan: SuitePlan, constructor: str, rejections: Mapping[str, int]) -> bool:
    """An algorithm with few outputs cannot help being guessable. It is kept, and the audit says so."""
    is_written = not plan.constructor_named(constructor).spec.grammar
    return is_written and plan.spec.gates.spread_outputs and rejections.get("blind_guess", 0) >= PATIENCE


def require_unguessed(plan: SuitePlan, item: Item, questions: Iterable[Asked]) -> None:
    """A blind guess may answer no question, and a shortcut none that is held to the limit."""
    if may_be_guessable(plan, item.constructor, item.drawn.rejections):
        return
    for question in questions:
        blind = ASKERS[question.family].baselines
        for name, hit in question.hits.items():
            if hit and (question.held or name in blind):
                raise Rejected("blind_guess", f"the baseline {name} answers a {question.family} question")
