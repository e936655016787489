"""Writing requests as files for OpenAI's Batch API."""

import json
import math
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from benchfck.base.files import replacing
from benchfck.base.messages import Message
from benchfck.measuring.run.policies.policy import Request
from benchfck.measuring.run.providers.provider import Provider, request_of
from benchfck.measuring.run.spending import system_tokens
from benchfck.measuring.run.store import run_records as records
from benchfck.measuring.run.store.run_records import RunInfo

# OpenAI's limits on one input file.
MAX_REQUESTS, MAX_BYTES = 50_000, 200_000_000


class BatchFiles(Provider):
    """Writes each request to a file, in place of earlier files. The replies come later, through `score`."""

    def __init__(self, info: RunInfo, run_folder: Path, most_tokens: int | None) -> None:
        super().__init__()
        self._info, self._folder = info, run_folder / records.BATCH
        self._most_tokens = most_tokens or math.inf
        self.paths: list[Path] = []
        self._open_file = self.enter_context(ExitStack())
        self._count = self._size = self._tokens = 0

    def __enter__(self) -> Self:
        self._folder.mkdir(exist_ok=True)
        for path in self._folder.glob("requests-*.jsonl"):
            if re.fullmatch(r"requests-\d+", path.stem):
                path.unlink()
        return self

    def answer(self, request: Request, messages: list[Message]) -> None:
        task_id, repeat = request.slot
        body = request_of(self._info) | {"messages": messages}
        custom_id = f"{task_id}#{repeat}" if repeat else task_id
        entry = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}
        line = json.dumps(entry).encode() + b"\n"
        tokens = request.task.prompt_tokens + system_tokens(self._info)
        too_big = self._size + len(line) > MAX_BYTES or self._tokens + tokens > self._most_tokens
        if not self.paths or self._count == MAX_REQUESTS or too_big:
            self._open_file.close()
            self.paths.append(self._folder / f"requests-{len(self.paths) + 1}.jsonl")
            self._file = self._open_file.enter_context(replacing(self.paths[-1]))
            self._count = self._size = self._tokens = 0
        self._file.write(line)
        self._count += 1
        self._size += len(line)
        self._tokens += tokens
