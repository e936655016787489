"""Watching a run's first replies for signs that it measures another condition than the one asked for."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from benchfck.measuring.run.scoring.judging import judge, thinking_evidence
from benchfck.measuring.run.store.run_records import Failure, Response
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.tasks.suite.suite_records import TaskInfo

# The run stops when most of its first replies have reasoned.
_FIRST_REPLIES, _MOST_OF_THEM = 8, 5
_IN_THE_TEXT = "the reply's text shows working"
_RECIPES = "docs/running.md has recipes"
PREFILL_ADVICE = f"if the server takes no prefill, add --no-prefill; {_RECIPES}"
NO_THINKING = (
    f"none of the first {_FIRST_REPLIES} replies shows thinking or working, so this may measure the model "
    f"without thinking; some servers must be told to turn it on, and {_RECIPES}"
)
_NO_PREFILL = re.compile(
    r"prefill|prefix true|last (role|message|turn)|final (assistant|message)"
    r"|end(s|ing)? (with|in|on) an? .?(user|model|assistant)",
    re.IGNORECASE,
)


class DirectWatch:
    """Stops a run of direct tasks whose model thinks anyway.

    It counts from the run's first reply and speaks once, so the same command again goes on.
    """

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._direct = {name for name, template in run.suite.templates.items() if template.direct}
        self._replies = 0
        self._evidence: list[str] = []
        self._is_watching = bool(self._direct) and run.info.source not in ("control", "batch")
        if self._is_watching:
            self._catch_up()

    def _catch_up(self) -> None:
        asked = filter(self._run.info.selection.holds, self._run.suite.index())
        tasks = {task.task_id: task for task in asked if task.template_id in self._direct}
        self._is_watching = bool(tasks)
        for reply in self._run.responses():
            if reply.task_id in tasks:
                self.has_seen_enough(tasks[reply.task_id], reply)

    def concurrency(self, asked: int) -> int:
        """Little is spent before the first replies are in."""
        return min(asked, _FIRST_REPLIES) if self._is_watching else asked

    def has_seen_enough(self, task: TaskInfo, reply: Response) -> bool:
        if not self._is_watching or task.template_id not in self._direct:
            return False
        self._replies += 1
        evidence = _sign_of_reasoning(self._run, reply)
        if evidence:
            self._evidence.append(evidence)
        mostly_reasoned = len(self._evidence) == _MOST_OF_THEM
        self._is_watching = not mostly_reasoned and self._replies < _FIRST_REPLIES
        return mostly_reasoned

    def finding(self) -> str:
        return (
            f"{len(self._evidence)} of the first {self._replies} replies reasoned, "
            f"and this suite asks for the answer alone: {self._evidence[-1]}"
        )

    def advice(self) -> str:
        if self._evidence[-1] != _IN_THE_TEXT:
            remedy = "the lowest --reasoning-effort, or a --param that turns thinking off"
        else:
            remedy = "leaving out --no-prefill" if self._run.info.no_prefill else "a JSON schema"
        return (
            f"in another folder, try {remedy}; {_RECIPES}. "
            "The same command goes on as it is, and counts such replies as wrong"
        )


class NoThinkingWatch:
    """Notices a model that does not think where it may. A control or a function has no setting to mend."""

    def __init__(self, run: StoredRun) -> None:
        self._run, self._replies = run, 0
        self._is_watching = run.info.source in ("endpoint", "local") and run.suite.has_private
        earlier = [*islice(run.responses(), _FIRST_REPLIES)] if self._is_watching else []
        # A run that is taken in short turns goes on counting from its stored replies.
        if len(earlier) < _FIRST_REPLIES and not any(_sign_of_reasoning(run, reply) for reply in earlier):
            self._replies = len(earlier)

    def has_seen_enough(self, task: TaskInfo, reply: Response) -> bool:
        if not self._is_watching or self._run.suite.templates[task.template_id].direct:
            return False
        self._replies += 1
        has_reasoned = bool(_sign_of_reasoning(self._run, reply))
        self._is_watching = not has_reasoned and self._replies < _FIRST_REPLIES
        return not has_reasoned and not self._is_watching


def _sign_of_reasoning(run: StoredRun, reply: Response) -> str:
    """By the scorer's own rule for a direct task. Empty if there is none."""
    if (evidence := thinking_evidence(reply)) or not run.suite.has_private:
        return evidence
    with suppress(KeyError, ValueError, OSError):  # the suite is being compiled again, which ends the run
        key = replace(run.suite.key(reply.task_id), direct=True)
        return _IN_THE_TEXT if judge(key, reply).permissive_extract.outcome == "reasoned" else ""
    return ""


def blames_prefill(failure: Failure) -> bool:
    return bool(_NO_PREFILL.search(failure.message))
