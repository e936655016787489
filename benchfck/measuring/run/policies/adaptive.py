"""The adaptive policy: each task is chosen by the replies so far, and every choice can be replayed.

`statistics/placement.py` chooses the rung. Each choice is recorded with how many replies and failures had
been stored by then, so a replay sees just what the run saw, however many requests were in flight.
"""

import heapq
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from benchfck.base.errors import CheckFailed, InputError
from benchfck.measuring.run.policies.ladders import NEWEST_POLICY, Ladders, RequestState, policy_rules
from benchfck.measuring.run.policies.policy import Policy, Request
from benchfck.measuring.run.scoring.judging import judge
from benchfck.measuring.run.store import run_records as records
from benchfck.measuring.run.store.run_records import Adaptive, ChosenTask, Failure, Response, Selection, Slot
from benchfck.measuring.run.store.run_writer import RunWriter
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.measuring.statistics import placement
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import KEYS


def frozen_policy(suite: FrozenSuite, requests: int) -> Adaptive:
    suite.path(KEYS)
    return Adaptive(
        name=placement.NAME,
        version=NEWEST_POLICY.version,
        settings=dict(placement.SETTINGS),
        requests=requests,
        parser="permissive_extract",
        parser_version=suite.parser_version,
    )


def adaptive_selection(suite: FrozenSuite, selection: Selection) -> Selection:
    """The part of `selection` that has ladders. A family that was asked for by name must have one."""
    able = {task.family for task in Ladders(suite, selection, NEWEST_POLICY.version).tasks.values()}
    asked = {task.family for task in suite.index() if selection.holds(task)}
    if not able or (selection.families and able != asked):
        raise InputError(
            f"--adaptive: no steps or dial rank the {', '.join(sorted(asked - able))} tasks by difficulty"
            "\n  hint: the suite `ladder` is made for this"
        )
    return selection if able == asked else replace(selection, families=sorted(able))


class _History:
    """How each chosen request stands, brought forward one recorded event at a time."""

    def __init__(self, run: StoredRun, policy: Adaptive) -> None:
        installed = placement.NAME, policy_rules(policy.version).version, placement.SETTINGS
        if (policy.name, policy.version, policy.settings) != installed:
            raise CheckFailed(
                f"{run.folder / records.RUN}: its policy, {policy.name} version {policy.version} with "
                f"{policy.settings}, is not installed"
            )
        self._run, self._parser = run, policy.parser
        self._keys = {key.task_id: key for key in run.suite.keys(policy.parser_version)}
        self.states: dict[Slot, RequestState] = {}
        self.responses = self.failures = 0

    def learn(self, result: Response | Failure) -> None:
        slot = result.task_id, result.repeat
        if slot not in self.states:
            raise CheckFailed(f"{self._run.folder}: {result.task_id!r} has a result before it was chosen")
        if isinstance(result, Failure):
            self.failures += 1
            # A task that does not fit the limits counts as wrong here, so that the run climbs no further.
            self.states[slot] = "wrong" if result.hit_a_limit else "lost"
            return
        self.responses += 1
        verdicts = judge(self._keys[result.task_id], result)
        self.states[slot] = "right" if getattr(verdicts, self._parser).correct else "wrong"

    def replay(self) -> Iterator[ChosenTask]:
        """Yields each recorded choice, with the states as they were just before it."""
        responses, failures = self._run.responses(), self._run.failures()

        def catch_up(more_responses: int | None, more_failures: int | None) -> None:
            # A request may fail and be answered later, but never the other way round.
            for failure in islice(failures, more_failures):
                self.learn(failure)
            for response in islice(responses, more_responses):
                self.learn(response)

        for choice in self._run.choices():
            catch_up(max(choice.responses - self.responses, 0), max(choice.failures - self.failures, 0))
            yield choice
            self.states[choice.task_id, choice.repeat] = "waiting"
        catch_up(None, None)


class AdaptivePolicy(Policy):
    def __init__(self, writer: RunWriter, policy: Adaptive) -> None:
        run = writer.run
        self._writer, self._most = writer, policy.requests
        self._ladders = Ladders(run.suite, run.info.selection, policy.version)
        self._history = _History(run, policy)
        chosen = [(choice.task_id, choice.repeat) for choice in self._history.replay()]
        if strange := [task_id for task_id, _ in chosen if task_id not in self._ladders.tasks]:
            raise CheckFailed(f"{run.folder / records.CHOICES}: the run cannot have chosen {strange[0]!r}")
        answered = {(reply.task_id, reply.repeat) for reply in run.responses()}
        unanswered = [
            Request(self._ladders.tasks[slot[0]], slot[1]) for slot in chosen if slot not in answered
        ]
        # What a kill interrupted goes first, since choices wait for it. What failed goes last.
        self._interrupted = [r for r in unanswered if self._history.states[r.slot] == "waiting"]
        self._failed = [r for r in unanswered if self._history.states[r.slot] != "waiting"]
        self.stored = len(answered)
        sizes = (
            len(self._ladders.tasks_of(name)) * run.info.selection.repeats for name in self._ladders.rungs
        )
        self.total = sum(min(self._most, size) for size in sizes)

    def next_request(self) -> Request | None:
        if self._interrupted:
            return self._interrupted[0]
        states = self._history.states
        asked = self._ladders.asked(states)
        for name in sorted(self._ladders.rungs, key=lambda name: asked[name]):
            if asked[name] < self._most and (request := self._ladders.choose(name, states)):
                return request
        return self._failed[0] if self._failed else None

    def take(self, request: Request, *, sync: bool) -> None:
        history = self._history
        if request.slot in history.states:
            (self._interrupted or self._failed).pop(0)
            return
        seen = {"responses": history.responses, "failures": history.failures}
        choice = ChosenTask(task_id=request.task.task_id, repeat=request.repeat, **seen)
        self._writer.note(records.CHOICES, choice, sync=sync)
        history.states[request.slot] = "waiting"

    def learn(self, result: Response | Failure) -> None:
        self._history.learn(result)


def prompts_ahead(
    suite: FrozenSuite, selection: Selection, policy: Adaptive, stored: Iterable[Slot]
) -> tuple[list[int], list[int]]:
    """The tokens of each prompt still to be sent: if the shortest are chosen, and if the longest are."""
    ladders = Ladders(suite, selection, policy.version)
    answered = Counter(task_id for task_id, _ in stored)
    shortest, longest = [], []
    for name in ladders.rungs:
        tasks = ladders.tasks_of(name)
        left = [
            task.prompt_tokens for task in tasks for _ in range(selection.repeats - answered[task.task_id])
        ]
        count = max(policy.requests - sum(answered[task.task_id] for task in tasks), 0)
        shortest += heapq.nsmallest(count, left)
        longest += heapq.nlargest(count, left)
    return sorted(shortest), sorted(longest, reverse=True)


def verify_choices(run: StoredRun, policy: Adaptive) -> int:
    """Make every choice again, under the filters and the number of requests that held at the time."""
    periods = [(w.choices, w.selection, w.requests or 0) for w in run.info.widenings or ()]
    periods.append((sys.maxsize, run.info.selection, policy.requests))
    history, number = _History(run, policy), 0
    ladders = Ladders(run.suite, periods[0][1], policy.version)
    for number, choice in enumerate(history.replay(), 1):
        while number > periods[0][0]:
            del periods[0]
            ladders = Ladders(run.suite, periods[0][1], policy.version)
        place = f"{run.folder / records.CHOICES}:{number}"
        if (choice.responses, choice.failures) != (history.responses, history.failures):
            raise CheckFailed(f"{place}: it counts replies or failures that had not been stored by then")
        task = ladders.tasks.get(choice.task_id)
        if not task or ladders.asked(history.states)[ladders.name_of(task)] >= periods[0][2]:
            raise CheckFailed(f"{place}: the run could not ask for {choice.task_id!r}")
        request = ladders.choose(ladders.name_of(task), history.states)
        if not request or request.slot != (choice.task_id, choice.repeat):
            instead = f"chooses {request.task.task_id}" if request else "waits"
            raise CheckFailed(f"{place}: it holds {choice.task_id!r}, and the policy {instead}")
    return number
