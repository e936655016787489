"""A prompt is a list of messages. Most are one user message; a last assistant turn is a prefill."""

from collections.abc import Sequence

from benchfck.base.hashing import canonical_json, sha256

# It has a `role` (system, user or assistant) and a `content`.
Message = dict[str, str]


def system(text: str) -> Message:
    return {"role": "system", "content": text}


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def assistant(text: str) -> Message:
    return {"role": "assistant", "content": text}


def plain_text(messages: Sequence[Message]) -> str | None:
    """The text of a prompt that is one user message, and otherwise None."""
    is_plain = len(messages) == 1 and messages[0]["role"] == "user"
    return messages[0]["content"] if is_plain else None


def messages_sha256(messages: Sequence[Message]) -> str:
    text = plain_text(messages)
    return sha256(canonical_json(list(messages)) if text is None else text)


def prefill_of(messages: Sequence[Message]) -> str:
    return messages[-1]["content"] if messages[-1]["role"] == "assistant" else ""


def without_prefill(messages: Sequence[Message]) -> list[Message]:
    return list(messages[:-1] if prefill_of(messages) else messages)


def as_one_text(messages: Sequence[Message]) -> str:
    """For a model that takes no turns. The prefill is left out, so the reply is a whole one."""
    return "\n\n".join(message["content"] for message in without_prefill(messages))


def transcript(messages: Sequence[Message]) -> str:
    """For a person to read."""
    text = plain_text(messages)
    if text is not None:
        return text
    return "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages)
