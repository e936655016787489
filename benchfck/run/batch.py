"""OpenAI's Batch format: the requests that a run lacks, and one line of results."""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from benchfck.base.errors import InputError
from benchfck.base.files import replacing
from benchfck.run import records
from benchfck.run.chat import failure_of, messages_of, read_completion, request_of
from benchfck.run.policy import Request
from benchfck.run.provider import Provider
from benchfck.run.records import Failure, Response, RunInfo
from benchfck.suite.reader import FrozenSuite

# OpenAI's limits on one input file.
MAX_REQUESTS, MAX_BYTES = 50_000, 200_000_000
_CUSTOM_ID = re.compile(r"(.*?)(?:#([1-9][0-9]{0,2}))?", re.DOTALL)


class BatchFiles(Provider):
    """Writes each request to a file, in place of earlier files. The replies come later, through `score`."""

    def __init__(self, suite: FrozenSuite, info: RunInfo, run_folder: Path) -> None:
        super().__init__()
        self._suite, self._info, self._folder = suite, info, run_folder / records.BATCH
        self.paths: list[Path] = []
        self._open_file = self.enter_context(ExitStack())
        self._count = self._size = 0

    def __enter__(self) -> Self:
        self._folder.mkdir(exist_ok=True)
        for path in self._folder.glob("requests-*.jsonl"):
            if re.fullmatch(r"requests-\d+", path.stem):
                path.unlink()
        return self

    def answer(self, request: Request) -> None:
        task, repeat = request
        body = request_of(self._info) | {"messages": messages_of(self._suite.task_at(task.offset).prompt)}
        custom_id = f"{task.task_id}#{repeat}" if repeat else task.task_id
        entry = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}
        line = json.dumps(entry).encode() + b"\n"
        if not self.paths or self._count == MAX_REQUESTS or self._size + len(line) > MAX_BYTES:
            self._open_file.close()
            self.paths.append(self._folder / f"requests-{len(self.paths) + 1}.jsonl")
            self._file = self._open_file.enter_context(replacing(self.paths[-1]))
            self._count = self._size = 0
        self._file.write(line)
        self._count, self._size = self._count + 1, self._size + len(line)

    def next_step(self) -> str:
        command = f"benchfck score {self._suite.folder} RESULTS.jsonl -o {self._folder.parent}"
        return f"submit each file, then: {command}" if self.paths else "every response is stored already"


def read_result(line: dict[str, Any]) -> Response | Failure:
    match = _CUSTOM_ID.fullmatch(line["custom_id"]) if isinstance(line["custom_id"], str) else None
    if not match:
        raise InputError("custom_id must be text")
    slot = match[1], int(match[2] or 0)
    if line.get("error"):
        return failure_of(slot, None, line)
    reply = line.get("response")
    if not isinstance(reply, dict) or type(status := reply.get("status_code", 200)) is not int:
        raise InputError("this is a Batch request, not its result" if "body" in line else "no Batch response")
    return read_completion(slot, status, reply.get("body"))
