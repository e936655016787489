"""OpenAI's Batch format: the requests that a run lacks, and one line of results."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from benchfck.base.errors import InputError
from benchfck.base.files import replacing
from benchfck.run import records
from benchfck.run.chat import failure_of, messages_of, read_completion, request_of
from benchfck.run.plan import plan_of
from benchfck.run.reader import StoredRun
from benchfck.run.records import Failure, Response
from benchfck.run.store import RunWriter

# OpenAI's limits on one input file.
MAX_REQUESTS, MAX_BYTES = 50_000, 200_000_000
_CUSTOM_ID = re.compile(r"(.*?)(?:#([1-9][0-9]{0,2}))?", re.DOTALL)


def export_batch(writer: RunWriter) -> list[Path]:
    """Write the request files, in place of any earlier ones."""
    folder = writer.run.folder / records.BATCH
    folder.mkdir(exist_ok=True)
    for path in folder.glob("requests-*.jsonl"):
        if re.fullmatch(r"requests-\d+", path.stem):
            path.unlink()
    paths = []
    for part, lines in groupby(_numbered_requests(writer.run), lambda numbered: numbered[0]):
        paths.append(folder / f"requests-{part}.jsonl")
        with replacing(paths[-1]) as file:
            file.writelines(line for _, line in lines)
    return paths


def _numbered_requests(run: StoredRun) -> Iterator[tuple[int, bytes]]:
    part, count, size = 1, 0, 0
    for task, repeat in plan_of(run.folder, run.suite, run.info.selection).pending:
        request = {
            "custom_id": f"{task.task_id}#{repeat}" if repeat else task.task_id,
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": request_of(run.info) | {"messages": messages_of(run.suite.task_at(task.offset).prompt)},
        }
        line = json.dumps(request).encode() + b"\n"
        if count and (count == MAX_REQUESTS or size + len(line) > MAX_BYTES):
            part, count, size = part + 1, 0, 0
        count, size = count + 1, size + len(line)
        yield part, line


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
