"""What earlier summaries lacked or counted otherwise, so that such a run still verifies."""

import math
from typing import Any

from benchfck.measuring.run import spending
from benchfck.measuring.run.store.run_records import Response, RunInfo, Summary
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.measuring.run.usage import server_dollars
from benchfck.tasks.suite.suite_records import TaskInfo

# By revision: the fields that it lacks, or counted by a rule that is gone. No score depends on them.
_ADDED_IN_4 = ("revision", "showed_thinking", "prefilled", "continued_prefill")
_ADDED_IN_3 = ("empty_replies", "unread_usage", "reasoning_tokens", "unwitnessed")
_WARNINGS = ("cut_prompts", "overlong_replies", "over_context")
_NOT_CHECKED = {
    1: (*_ADDED_IN_4, *_ADDED_IN_3, *_WARNINGS, "only_reasoning", "dollars", "dollars_source"),
    2: (*_ADDED_IN_4, *_ADDED_IN_3, *_WARNINGS),
    3: _ADDED_IN_4,
}


def earlier_fields(run: StoredRun, stored: Summary) -> dict[str, Any]:
    """The fields that the stored summary's revision gives otherwise than today's."""
    counted = _tokens_and_money(run) if stored.revision < 3 else {}
    return counted | {name: getattr(stored, name) for name in _NOT_CHECKED[stored.revision]}


def _tokens_and_money(run: StoredRun) -> dict[str, Any]:
    tasks = {task.task_id: task for task in run.tasks()}
    found: dict[str, Any] = {"prompt_tokens": 0, "completion_tokens": 0, "unanswered_dollars": None}
    answered, dollars, sources = set(), [], set()
    for reply in run.responses():
        answered.add((reply.task_id, reply.repeat))
        for name in ("prompt_tokens", "completion_tokens"):
            found[name] += _reported(reply, name)
        billed = server_dollars(reply.usage or {})
        dollars.append(_at_price(run.info, tasks[reply.task_id], reply) if billed is None else billed)
        sources.add("price" if billed is None else "server")
    is_known = bool(sources) and (run.info.price or sources == {"server"})
    found["dollars"] = round(math.fsum(dollars), 9) if is_known else None
    found["dollars_source"] = ("both" if len(sources) > 1 else sources.pop()) if is_known else None
    lost = spending.unanswered_tries(run, answered)
    if lost and all(each.output_tokens for each in lost):
        tokens = sum(each.input_tokens for each in lost), sum(each.output_tokens for each in lost)
        found["unanswered_dollars"] = spending.priced(run.info.price, *tokens).dollars
    return found


def _reported(reply: Response, name: str) -> int:
    count = (reply.usage or {}).get(name)
    return count if type(count) is int and count > 0 else 0


def _at_price(info: RunInfo, task: TaskInfo, reply: Response) -> float:
    if not info.price:
        return 0
    read = _reported(reply, "prompt_tokens")
    written = _reported(reply, "completion_tokens") or spending.visible_tokens(reply)
    if read:
        written = max(written, _reported(reply, "total_tokens") - read)
    read = read or task.prompt_tokens + spending.system_tokens(info)
    return spending.priced(info.price, read, written).dollars or 0
