"""Stopping a run of direct tasks early, when the model thinks anyway or the server takes no prefill."""

import re

from benchfck.run.scoring.judging import judge, thinking_evidence
from benchfck.run.store.reader import StoredRun
from benchfck.run.store.records import Failure, Response
from benchfck.suite.records import TaskInfo

# The run stops when most of its first replies have reasoned.
_FIRST_REPLIES, _MOST_OF_THEM = 8, 5
_IN_THE_TEXT = "the reply's text shows working"
_RECIPES = "docs/measuring.md has recipes"
PREFILL_ADVICE = (
    "if the server takes no prefill, add --no-prefill and a --system message that asks for the answer "
    f"at once; {_RECIPES}"
)
_NO_PREFILL = re.compile(
    r"prefill|prefix true|last (role|message|turn)|final (assistant|message)"
    r"|end(s|ing)? (with|in|on) an? .?(user|model|assistant)",
    re.IGNORECASE,
)


class DirectWatch:
    """It counts from the run's first reply and speaks once, so the same command again goes on."""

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
        evidence = thinking_evidence(reply) or self._evidence_in_text(task, reply)
        if evidence:
            self._evidence.append(evidence)
        mostly_reasoned = len(self._evidence) == _MOST_OF_THEM
        self._is_watching = not mostly_reasoned and self._replies < _FIRST_REPLIES
        return mostly_reasoned

    def _evidence_in_text(self, task: TaskInfo, reply: Response) -> str:
        suite = self._run.suite
        if not suite.has_private:
            return ""
        outcome = judge(suite.key(task.task_id), reply).permissive_extract.outcome
        return _IN_THE_TEXT if outcome == "reasoned" else ""

    def finding(self) -> str:
        return (
            f"{len(self._evidence)} of the first {self._replies} replies reasoned, "
            f"and this suite asks for the answer alone: {self._evidence[-1]}"
        )

    def advice(self) -> str:
        if self._evidence[-1] != _IN_THE_TEXT:
            first = "the lowest --reasoning-effort, a --param that turns thinking off, or"
        else:
            first = "leaving out --no-prefill, or" if self._run.info.no_prefill else "a JSON schema, or"
        return (
            f"in another folder, try {first} a --system message that asks for the answer at once; "
            f"{_RECIPES}. The same command goes on as it is, and counts such replies as wrong"
        )


def blames_prefill(failure: Failure) -> bool:
    return bool(_NO_PREFILL.search(failure.message))
