"""Controls: respondents that need no network, and whose scores are known in advance."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.run.provider import FunctionProvider
from benchfck.run.records import Selection
from benchfck.suite.baselines import BASELINES, MOST_COMMON, blind_answers
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import KEYS

_MACHINES = ("pointer-off-by-one", "no-wrap")
_DRIFT = re.compile(r"drift-after-(0|[1-9][0-9]{0,8})")


def control_selection(name: str, suite: FrozenSuite, selection: Selection) -> Selection:
    """The part of `selection` that the control has answers for."""
    is_machine = name in _MACHINES or _DRIFT.fullmatch(name)
    if not is_machine and name not in ("perfect", *BASELINES):
        hint = suggest(name, ("perfect", *_MACHINES, "drift-after-64", *BASELINES))
        raise InputError(f"--control {name}: there is no such control{hint_line(hint)}")
    suite.path(KEYS)
    if name in ("perfect", MOST_COMMON):
        return selection
    asked = {str(task.family) for task in suite.index() if selection.holds(task)}
    known = BASELINES.get(name, ("T1", "T2", "T3"))
    if asked.isdisjoint(known):
        raise InputError(f"--control {name}: it answers only {', '.join(known)}, and no such task is asked")
    return selection if asked.issubset(known) else replace(selection, families=sorted(asked & {*known}))


def _replies(name: str, suite: FrozenSuite, wanted: Callable[[str], bool]) -> Iterator[str | None]:
    """One for each of the suite's tasks, in order, or None where the control has none."""
    if name == "perfect":
        keys = suite.keys()
        return (key.answer for key in keys)
    if name in BASELINES:
        return blind_answers(name, suite)
    from benchfck.controls.flawed import Flaw, flawed_replies  # numba takes a second to load

    drift = _DRIFT.fullmatch(name)
    flaw = Flaw(
        pointer_error=int(name == "pointer-off-by-one"),
        saturates=name == "no-wrap",
        slips_after=int(drift[1]) if drift else None,
    )
    return flawed_replies(flaw, suite, wanted)


def control_provider(name: str, suite: FrozenSuite) -> FunctionProvider:
    replies = dict(
        zip((t.task_id for t in suite.index()), _replies(name, suite, lambda _: True), strict=True)
    )
    return FunctionProvider(lambda task: replies[task.task_id], free=True)
