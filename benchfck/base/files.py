"""Reading the files that users bring, and finding the ones that ship."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from benchfck.base.errors import InputError, Source

_PACKAGE = Path(__file__).parents[1]
# A wheel carries copies of those folders. In a checkout they stand beside the package.
_SHIPPED = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def shipped(*parts: str) -> Path:
    """A file or folder under the shipped grammar/, specs/ or templates/."""
    return _SHIPPED.joinpath(*parts)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {limit:,} bytes")
    return data


def read_source(path: Path, limit: int, errors: str = "strict") -> Source:
    """UTF-8 text of at most `limit` bytes, without its BOM and with LF line ends."""
    data = read_bytes(path, limit)
    try:
        return Source(
            io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors=errors).read(), str(path)
        )
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: this is not UTF-8 text\n  hint: save the file as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb", buffering=1 << 20) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):  # name the file that the user knows
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
