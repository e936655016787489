"""Controls: respondents that need no network, and whose scores are known in advance."""

from dataclasses import replace

from benchfck.base.errors import InputError
from benchfck.base.messages import Message
from benchfck.measuring.controls.replies import control_families, control_replier
from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.providers.provider import Provider, Result
from benchfck.measuring.run.store.run_records import Response, Selection
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import KEYS


def control_selection(name: str, suite: FrozenSuite, selection: Selection) -> Selection:
    """The part of `selection` that the control has answers for."""
    known = control_families(name)
    suite.path(KEYS)
    asked = {str(task.family) for task in suite.index() if selection.holds(task)}
    if asked and asked.isdisjoint(known):
        raise InputError(f"--control {name}: it answers only {', '.join(known)}, and no such task is asked")
    return selection if asked.issubset(known) else replace(selection, families=sorted(asked & {*known}))


class ControlProvider(Provider):
    """A control is given the task, and may have no answer to it."""

    free = True

    def __init__(self, name: str, suite: FrozenSuite) -> None:
        super().__init__()
        self._reply_to = control_replier(name, suite)

    def answer(self, request: Request, messages: list[Message]) -> Result:
        text = self._reply_to(request.task)
        task_id, repeat = request.slot
        return None if text is None else Response(task_id=task_id, repeat=repeat, response=text)
