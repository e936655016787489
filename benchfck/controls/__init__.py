"""Controls: respondents that need no network, and whose scores are known in advance."""

from dataclasses import replace

from benchfck.base.errors import InputError
from benchfck.controls.replies import control_families, control_replier
from benchfck.run.providers.provider import ControlProvider
from benchfck.run.store.records import Selection
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import KEYS


def control_selection(name: str, suite: FrozenSuite, selection: Selection) -> Selection:
    """The part of `selection` that the control has answers for."""
    known = control_families(name)
    suite.path(KEYS)
    asked = {str(task.family) for task in suite.index() if selection.holds(task)}
    if asked and asked.isdisjoint(known):
        raise InputError(f"--control {name}: it answers only {', '.join(known)}, and no such task is asked")
    return selection if asked.issubset(known) else replace(selection, families=sorted(asked & {*known}))


def control_provider(name: str, suite: FrozenSuite) -> ControlProvider:
    return ControlProvider(control_replier(name, suite))
