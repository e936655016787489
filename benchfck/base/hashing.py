"""Checksums, and the one JSON spelling that they are taken over."""

import hashlib
import json
from pathlib import Path

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def sha256(data: str | bytes) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def sha256_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def canonical_json(value: object) -> str:
    return _CANONICAL.encode(value)


def json_document(value: object) -> bytes:
    """A whole JSON file, laid out for people to read."""
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()
