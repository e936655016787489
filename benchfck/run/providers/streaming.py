"""Putting a streamed reply together, into the body that the server would have sent whole."""

import json
import re
from typing import Any

_DATA = re.compile(r"^(?:data|error): ?([^\r\n]+)", re.MULTILINE)
_TEXTS = ("content", "reasoning_content", "reasoning", "refusal")


def whole_body(events: str) -> object:
    """An error, if the stream held one or stopped before its end."""
    body: dict[str, Any] = {}
    pieces: dict[str, list[Any]] = {name: [] for name in _TEXTS}
    ending, ended = None, False
    for line in _DATA.finditer(events):
        if line[1].strip() == "[DONE]":
            ended = True
            break
        try:
            event = json.loads(line[1], strict=False)
            if line[0].startswith("error") or event.get("error"):
                return {"error": event.get("error") or event}
            body |= {name: event[name] for name in ("model", "usage") if event.get(name)}
            for choice in event.get("choices") or ():
                if choice.get("error"):
                    return {"error": choice["error"]}
                ending = choice.get("finish_reason") or ending
                for name, piece in (choice.get("delta") or {}).items():
                    if name in pieces and piece is not None:
                        pieces[name] += piece if isinstance(piece, list) else [piece]
        except (ValueError, AttributeError, TypeError, RecursionError):
            return {"error": "a part of the stream cannot be read", "part": line[1]}
    if not ending and not (ended and any(pieces.values())):
        return {"error": "the stream stopped before the reply's end"}
    message = {name: _joined(parts) for name, parts in pieces.items() if parts}
    return body | {"choices": [{"finish_reason": ending, "message": message}]}


def _joined(parts: list[Any]) -> object:
    if not all(isinstance(part, str) for part in parts):
        return parts
    # The two halves of a surrogate pair may come in two events.
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
