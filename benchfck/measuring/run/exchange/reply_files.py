"""Reading a file of replies: JSON Lines or one JSON array, of plain replies or of Batch results."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchfck.base.errors import InputError
from benchfck.base.files import read_source
from benchfck.measuring.run.providers.chat import Chat
from benchfck.measuring.run.providers.function import SHAPE, read_fields
from benchfck.measuring.run.providers.server_errors import read_error
from benchfck.measuring.run.store.run_records import Failure, Response

MAX_ARRAY_BYTES = 200_000_000
_CUSTOM_ID = re.compile(r"(.*?)(?:#([1-9][0-9]{0,2}))?", re.DOTALL)
_TOO_DEEP = "the JSON is nested too deeply, or holds an enormous number"
# pandas writes NaN for a field that a row does not have.
_JSON = json.JSONDecoder(parse_constant=lambda name: None)
_BETWEEN_ITEMS = re.compile(r"\s*([\[,\]]?)\s*")


def entries(path: Path) -> Iterator[tuple[int, Callable[[], Response | Failure]]]:
    """Each entry's line, and a function that reads it or raises, so that one bad line hides no other."""
    with path.open("rb") as file:
        start = file.peek(4096)
        if start.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise InputError(f"{path}:1: this is UTF-16 text\n  hint: save the file as UTF-8")
        if start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"["):
            yield from _array_entries(path)
            return
        for number, line in enumerate(file, 1):
            if line.removeprefix(b"\xef\xbb\xbf").strip():
                yield number, partial(_read_line, line)


def _array_entries(path: Path) -> Iterator[tuple[int, Callable[[], Response | Failure]]]:
    source = read_source(path, MAX_ARRAY_BYTES)
    text, line, counted, place = source.text, 1, 0, 0
    while (between := _BETWEEN_ITEMS.match(text, place)) and between[1] == ("," if place else "["):
        start = between.end()
        if not place and text.startswith("]", start):
            return
        try:
            item, place = _JSON.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise source.error_at(f"not valid JSON ({error.msg})", error.pos) from None
        except (ValueError, RecursionError):
            raise source.error_at(_TOO_DEEP, start) from None
        line, counted = line + text.count("\n", counted, start), start
        yield line, partial(_read_entry, item)
    if text[place:].strip() != "]":
        raise source.error_at("expected a comma, or the ] that ends the file", place, hint=f"or else {SHAPE}")


def _read_line(line: bytes) -> Response | Failure:
    try:
        fields = _JSON.decode(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        if b"}\r{" in line:
            raise InputError("the lines end in CR alone; save the file with LF or CRLF line ends") from None
        raise InputError(f"not valid JSON at character {error.pos + 1} ({error.msg}); {SHAPE}") from None
    except (ValueError, RecursionError):
        raise InputError(_TOO_DEEP) from None
    return _read_entry(fields)


def _read_entry(fields: object) -> Response | Failure:
    if not isinstance(fields, dict):
        raise InputError(f"this is not a JSON object; {SHAPE}")
    is_batch_result = "custom_id" in fields and "task_id" not in fields
    return _read_batch_result(fields) if is_batch_result else read_fields(fields)


def _read_batch_result(line: dict[str, Any]) -> Response | Failure:
    match = _CUSTOM_ID.fullmatch(line["custom_id"]) if isinstance(line["custom_id"], str) else None
    if not match:
        raise InputError("custom_id must be text")
    slot = match[1], int(match[2] or 0)
    if line.get("error"):
        return read_error(slot, None, line)
    reply = line.get("response")
    if not isinstance(reply, dict) or type(status := reply.get("status_code", 200)) is not int:
        raise InputError("this is a Batch request, not its result" if "body" in line else "no Batch response")
    return Chat().read(slot, status, reply.get("body"))
