"""A record as one line of JSON, and back."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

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
