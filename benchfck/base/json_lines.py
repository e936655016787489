"""A record as one line of JSON, and back."""

import json
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

from benchfck.base.errors import InputError
from benchfck.base.files import read_bytes

R = TypeVar("R")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_line(record: object) -> bytes:
    line = _adapter(cast(Any, type(record))).dump_json(record, exclude_none=True)
    if not line.isascii():  # some readers end a line at these three, even inside a string
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"


def from_line(kind: type[R], line: bytes) -> R:
    record: R = _adapter(cast(Any, kind)).validate_json(line)
    return record


def read_versioned(kind: type[R], path: Path, what: str, *, newest: int, max_bytes: int) -> R:
    """A file that holds one record with a `format_version`. `what` names it in an error."""
    data = read_bytes(path, max_bytes)
    try:
        version = json.loads(data)["format_version"]
        if version > newest:
            raise InputError(f"{path}: format version {version} needs a newer benchfck")
        return from_line(kind, data)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: this is not {what}") from None
