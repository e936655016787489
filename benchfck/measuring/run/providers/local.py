"""`--api transformers`: a checkpoint in this process. Requests that are started together run as batches."""

import time
from collections.abc import Hashable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple, Self

from benchfck.base.messages import Message, prefill_of
from benchfck.base.seeds import Rng
from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.providers.checkpoint import Checkpoint, Generated, Prompt
from benchfck.measuring.run.providers.key_chance import END_OF_TURN
from benchfck.measuring.run.providers.provider import Provider, Result, request_of
from benchfck.measuring.run.store.run_records import Failure, Response, RunInfo
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.answers.reasoning import MARKS
from benchfck.tasks.suite.templates import Template

# A chat template that opens the reasoning for the model does so within this many characters of its end.
_PROMPT_TAIL = 40


class _Job(NamedTuple):
    request: Request
    messages: list[Message]
    prompt: Prompt
    # The most tokens that the reply may have.
    room: int
    # Equal for prompts that begin alike.
    opening: Hashable
    result: Future[Result]


class LocalModel(Provider):
    def __init__(
        self, info: RunInfo, concurrency: int, templates: dict[str, Template], key_texts: dict[str, str]
    ) -> None:
        super().__init__()
        self._info, self.concurrency = info, concurrency
        self._templates, self._key_texts = templates, key_texts
        self._jobs: list[_Job] = []

    def __enter__(self) -> Self:
        info = self._info
        self._checkpoint = Checkpoint(info.model, info.revision, info.settings, bool(info.plain))
        self.callback(self._checkpoint.release)
        return self

    def start(self, request: Request, messages: list[Message]) -> Future[Result]:
        task = request.task
        prompt = self._checkpoint.prompt(messages, self._key_texts.get(task.task_id))
        # Each kind of program may have worked examples of its own.
        opening = task.encoding, task.template_id, self._templates[task.template_id].examples and task.kind
        job = _Job(request, messages, prompt, self._checkpoint.room_after(prompt), opening, Future())
        if job.room > 0:
            self._jobs.append(job)
        else:
            task_id, repeat = request.slot
            message = f"the prompt's {len(prompt.tokens):,} tokens fill the model's context"
            job.result.set_result(Failure(task_id=task_id, repeat=repeat, kind="too_long", message=message))
        return job.result

    def flush(self) -> None:
        """Answers one batch, the oldest request's, so that its replies are stored before the next begins."""
        if not self._jobs:
            return
        first, started = self._jobs[0], time.monotonic()
        batch = list(self._batch_with(first)) if self._checkpoint.can_batch else [first]
        self._jobs = [job for job in self._jobs if job not in batch]
        # A model that samples runs each prompt alone, so its reply does not depend on the others.
        seed = Rng(str(self._info.settings.get("seed", 0)), *first.request.slot).below(2**32)
        is_direct = self._templates[first.request.task.template_id].direct
        is_whole = partial(self._is_whole, first) if is_direct else None
        replies = self._checkpoint.generate([job.prompt for job in batch], first.opening, is_whole, seed)
        for job, written in zip(batch, replies, strict=True):
            reply = self._reply(job, written, seed)
            reply.latency_seconds = round(time.monotonic() - started, 4)
            job.result.set_result(reply)

    def _is_whole(self, job: _Job, written: str) -> bool:
        """Whether a direct answer has ended. A base model would go on, and make up the next task."""
        prefill = prefill_of(job.messages)
        if self._info.plain and prefill and END_OF_TURN in written:
            return True
        family = family_named(job.request.task.family)
        return "}" in written and family.read(prefill + written, None, strict=False) is not None

    def _batch_with(self, first: _Job) -> Iterator[_Job]:
        """Prompts that begin alike, and that need little padding beside the replies' own length."""
        for job in self._jobs:
            padding = abs(len(job.prompt.tokens) - len(first.prompt.tokens))
            if (job.opening, job.room) == (first.opening, first.room) and padding <= first.room / 2:
                yield job

    def _reply(self, job: _Job, written: Generated, seed: int) -> Response:
        checkpoint = self._checkpoint
        thinking, answer = split_thinking(checkpoint.render(job.messages)[-_PROMPT_TAIL:], written.text)
        usage = {
            "prompt_tokens": len(job.prompt.tokens),
            "completion_tokens": written.tokens,
            "reasoning_tokens": min(len(checkpoint.tokens_of(thinking)), written.tokens),
        }
        seeded = {"torch_seed": seed} if checkpoint.in_force.get("do_sample") else {}
        return Response(
            task_id=job.request.task.task_id,
            repeat=job.request.repeat,
            response=answer,
            reasoning=thinking or None,
            finish_reason="stop" if written.is_finished else "length",
            usage=usage,
            model=self._info.model,
            request=checkpoint.in_force | request_of(self._info) | checkpoint.placement | seeded,
            key_logprob=written.key_logprob,
        )


def split_thinking(prompt_tail: str, text: str) -> tuple[str, str]:
    """The reasoning and the answer, as a server's reasoning parser would give them."""
    marks = [mark for mark in MARKS.finditer(prompt_tail + text) if mark["opens"] or mark["closes"]]
    if not marks:
        return "", text
    end = len(text) if marks[-1]["opens"] else max(marks[-1].end() - len(prompt_tail), 0)
    return MARKS.sub("", text[:end]).strip(), text[end:]
