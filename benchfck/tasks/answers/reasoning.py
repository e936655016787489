"""Removing a model's reasoning from its reply, so that no draft is graded.

A server normally does this. The marks arrive in the reply when it was started without a reasoning parser.
"""

import re

# Also <seed:think>, <mm:think>, <longcat_think> and <think:opensource>.
_TAG = r"(?:\w{1,16}:|longcat_)?(?:think|thinking|thought|reasoning)(?::\w{1,16})?"
_PAIRS = {
    "tags": (f"<{_TAG}>", f"</{_TAG}>"),
    "Mistral": (r"\[think\]", r"\[/think\]"),
    "gpt-oss": (r"<\|channel\|> ?(?:analysis|commentary)", r"<\|channel\|> ?final[^\n]{0,40}?<\|message\|>"),
    "gpt-oss, special tokens dropped": (r"(?-i:\Aanalysis(?=[A-Z]))", r"(?-i:assistantfinal)"),
    "Gemma": (r"<\|channel>", r"<channel\|>"),
    "Cohere": (r"<\|start_thinking\|>", r"<\|end_thinking\|>"),
    "Kimi": ("◁think▷", "◁/think▷"),
    "Kimi K3": (r"<\|open\|> ?think ?<\|sep\|>", r"(?:<\|close\|> ?think|<\|open\|> ?response) ?<\|sep\|>"),
    "Solar": (r"<\|think:start\|>", r"<\|think:end\|>"),
    "Inkling": (r"<\|content_thinking\|>", r"<\|content_text\|>"),
    "Muse": (r"to=self<\|message\|>", r"to=user<\|message\|>"),
}
# Any model may write one of Granite's two phrases, so they count only together.
_GRANITE = r"\A\s*+Here(?: is|'s) my thought process:(?s:.*?)Here(?: is|'s) my response:"
_CLOSES_ONLY = (_GRANITE, r"\[BEGIN FINAL RESPONSE\]")
_FRAMES = (
    r"<\|start\|>assistant",
    r"<\|(?:end|return|eom|eot|im_end|im:end|end_message|message_model|content_model_end_sampling)\|>",
    r"<\|(?:start|end)_(?:response|text)\|>",
    r"<\|close\|> ?(?:response|message) ?<\|sep\|>",
    r"<turn\|>",
    r"\[END FINAL RESPONSE\]",
)
_OPENS, _CLOSES = zip(*_PAIRS.values(), strict=True)
# It has the groups `opens` and `closes`. Any other match only frames a message.
MARKS = re.compile(
    "|".join([f"(?P<opens>{'|'.join(_OPENS)})", f"(?P<closes>{'|'.join(_CLOSES + _CLOSES_ONLY)})", *_FRAMES]),
    re.IGNORECASE,
)


def without_reasoning(reply: str, marks: re.Pattern[str] = MARKS) -> str:
    """`draft</think>B` gives `B`, as the prompt may have opened the block. `<think>draft` gives nothing."""
    kept: list[str] = []
    start, thinking = 0, False
    for mark in marks.finditer(reply):
        if not thinking:
            kept.append(reply[start : mark.start()])
        if mark["closes"]:
            if not thinking:
                kept.clear()
            thinking = False
        elif mark["opens"]:
            thinking = True
        start = mark.end()
    if not thinking:
        kept.append(reply[start:])
    return "\n".join(kept)


def holds_reasoning(reply: str, marks: re.Pattern[str] = MARKS) -> bool:
    """An empty block is none: it is how some chat templates turn thinking off."""
    if not marks.search(reply):
        return False
    unmarked, kept = marks.sub("", reply), without_reasoning(reply, marks)
    return "".join(unmarked.split()) != "".join(kept.split())
