"""What a suite records of the parsers: their version, rules, and examples to check later code against."""

from collections.abc import Collection, Mapping
from typing import Any

from benchfck.tasks.answers.family_names import FAMILIES, new_key
from benchfck.tasks.answers.scoring import PARSER_VERSION, PARSERS, score_reply

_RULES = {
    "reasoning": "Blocks such as <think>, <seed:think> or [THINK], and reasoning channels, are removed "
    "first. A lone closing mark removes all that precedes it, and an unclosed block all that follows it.",
    "strict_exact": "What is left is one well-formed answer and white space.",
    "permissive_extract": "The last well-formed answer counts, whatever prose, Markdown or LaTeX "
    "is around it, unless a malformed one follows it. JSON may have single quotes or none, a last comma, "
    "and None for null.",
}
_ENDINGS = {
    "truncated": "A reply cut off by the output limit is truncated, unless strict_exact can read it.",
    "direct": "Under a direct template, a reply is read only as far as its first answer. Working before that "
    "is reasoned, and a list of guesses is unparsed.",
    "refused": "A reply with a refusal, a content filter's stop, or null content is refused.",
}


def frozen_parsers(asked: Collection[str]) -> dict[str, Any]:
    families = [FAMILIES[name] for name in FAMILIES if name in asked]
    return {
        "version": PARSER_VERSION,
        "rules": _RULES | {family.name: family.rule for family in families} | _ENDINGS,
        "keys": {
            name: {"family": family.name, **key}
            for family in families
            for name, key in family.example_keys.items()
        },
        "examples": [example._asdict() for family in families for example in family.examples],
    }


def departures(frozen: Mapping[str, Any]) -> list[str]:
    """Each way in which the installed parsers fail to read as the version that a suite froze did."""
    found = []
    if frozen["version"] > PARSER_VERSION:
        found.append(
            f"the suite froze version {frozen['version']} of the parsers, and this is {PARSER_VERSION}"
        )
    for example in frozen["examples"]:
        key = new_key(task_id="", parser_version=frozen["version"], **frozen["keys"][example["key"]])
        verdicts = score_reply(key, example["reply"])
        for parser, verdict in zip(PARSERS, verdicts, strict=True):
            if verdict.outcome != example[parser]:
                reply = example["reply"]
                found.append(
                    f"{parser} reads {reply!r} as {verdict.outcome}; the suite froze {example[parser]}"
                )
    return found
