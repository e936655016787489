"""`--api transformers`: a checkpoint in this process. Requests that are started together run as batches."""

import time
from collections.abc import Iterator
from concurrent.futures import Future
from typing import NamedTuple, Self

from benchfck.base.messages import Message
from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.providers.checkpoint import Checkpoint, Generated
from benchfck.measuring.run.providers.provider import Provider, Result, request_of
from benchfck.measuring.run.store.run_records import Failure, Response, RunInfo
from benchfck.tasks.answers.reasoning import MARKS

# A chat template that opens the reasoning for the model does so within this many characters of its end.
_PROMPT_TAIL = 40


class _Job(NamedTuple):
    request: Request
    text: str
    tokens: list[int]
    result: Future[Result]


class LocalModel(Provider):
    def __init__(self, info: RunInfo, concurrency: int) -> None:
        super().__init__()
        self._info, self.concurrency = info, concurrency
        self._jobs: list[_Job] = []

    def __enter__(self) -> Self:
        self._checkpoint = Checkpoint(self._info.model, self._info.revision, self._info.settings)
        self.callback(self._checkpoint.release)
        return self

    def start(self, request: Request, messages: list[Message]) -> Future[Result]:
        text = self._checkpoint.render(messages)
        job = _Job(request, text, self._checkpoint.tokens_of(text), Future())
        if self._checkpoint.room_after(job.tokens) > 0:
            self._jobs.append(job)
        else:
            task_id, repeat = request.slot
            message = f"the prompt's {len(job.tokens):,} tokens fill the model's context"
            job.result.set_result(Failure(task_id=task_id, repeat=repeat, kind="too_long", message=message))
        return job.result

    def flush(self) -> None:
        """Answers one batch, the oldest request's, so that its replies are stored before the next begins."""
        if not self._jobs:
            return
        batch = list(self._batch_with(self._jobs[0]))
        self._jobs = [job for job in self._jobs if job not in batch]
        started, task = time.monotonic(), batch[0].request.task
        replies = self._checkpoint.generate([job.tokens for job in batch], (task.encoding, task.template_id))
        for job, written in zip(batch, replies, strict=True):
            reply = self._reply(job, written)
            reply.latency_seconds = round(time.monotonic() - started, 4)
            job.result.set_result(reply)

    def _batch_with(self, first: _Job) -> Iterator[_Job]:
        """Prompts that begin alike, and that need little padding beside the replies' own length."""

        def kind(job: _Job) -> tuple[str, str, int]:
            task = job.request.task
            return task.encoding, task.template_id, self._checkpoint.room_after(job.tokens)

        most_padding = self._checkpoint.room_after(first.tokens) / 2
        for job in self._jobs:
            if kind(job) == kind(first) and abs(len(job.tokens) - len(first.tokens)) <= most_padding:
                yield job

    def _reply(self, job: _Job, written: Generated) -> Response:
        thinking, answer = split_thinking(job.text[-_PROMPT_TAIL:], written.text)
        usage = {
            "prompt_tokens": len(job.tokens),
            "completion_tokens": written.tokens,
            "reasoning_tokens": min(len(self._checkpoint.tokens_of(thinking)), written.tokens),
        }
        return Response(
            task_id=job.request.task.task_id,
            repeat=job.request.repeat,
            response=answer,
            reasoning=thinking or None,
            finish_reason="stop" if written.is_finished else "length",
            usage=usage,
            model=self._info.model,
            request=request_of(self._info) | self._checkpoint.placement,
        )


def split_thinking(prompt_tail: str, text: str) -> tuple[str, str]:
    """The reasoning and the answer, as a server's reasoning parser would give them."""
    marks = [mark for mark in MARKS.finditer(prompt_tail + text) if mark["opens"] or mark["closes"]]
    if not marks:
        return "", text
    end = len(text) if marks[-1]["opens"] else max(marks[-1].end() - len(prompt_tail), 0)
    return MARKS.sub("", text[:end]).strip(), text[end:]
