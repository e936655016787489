"""Fuzzes the reply parsers of every family, at every version. See README.md."""

import tomllib
import zlib
from dataclasses import replace
from pathlib import Path

import driver

with driver.instrumented():
    from benchfck.tasks.answers.family_names import FAMILIES, new_key
    from benchfck.tasks.answers.reasoning import MARKS
    from benchfck.tasks.answers.scoring import PARSER_VERSION, UNCONFIRMED, score_reply
    from benchfck.tasks.suite.suite_records import to_line

KEYS = [
    new_key(task_id=name, family=family.name, **key)
    for family in FAMILIES.values()
    for name, key in family.example_keys.items()
    if "direct" not in key
]
FLOOD_CHARACTERS = 60_000


def check(data):
    """The first byte picks the key, and the rest is the reply."""
    key, reply = KEYS[sum(data[:1]) % len(KEYS)], data[1:].decode(errors="ignore")
    for version in range(1, PARSER_VERSION + 1):
        strict, permissive = score_reply(replace(key, parser_version=version), reply)
        assert strict.outcome == "unparsed" or strict == permissive, "the parsers disagree"
        to_line(permissive)
    direct = replace(key, direct=True, prefill=key.answer[:-1].rstrip() or None)
    echoed = score_reply(direct, (direct.prefill or "") + reply, UNCONFIRMED)
    assert echoed == score_reply(direct, reply, UNCONFIRMED), "an echoed prefill changes the score"
    if permissive.answer and permissive.outcome in ("correct", "wrong") and key.family != "T2":
        again = score_reply(key, permissive.answer).strict_exact
        assert again == permissive or permissive.answer.endswith("…"), "the recorded answer reads differently"
    if not MARKS.search(f"{reply}\n"):  # text before a block of reasoning is part of the answer
        closed = score_reply(key, f"{reply}\n</think>{key.answer}")
        assert closed.strict_exact.correct, "a draft hides the answer"
        assert score_reply(key, f"<think>{reply}").permissive_extract.answer is None, "a draft is graded"
        final = score_reply(key, f"{reply}\n\nThat was a draft.\n\nFinal answer:\n{key.answer}")
        assert final.permissive_extract.correct, "the final answer does not win"
        opened = score_reply(replace(key, direct=True), f"{key.answer}\n\nx = 1\n{reply}", "length")
        assert opened.strict_exact.correct, "what follows a direct answer is graded"
    if 0 < len(reply) < 40 and zlib.crc32(data) % 200 == 0:
        # Time that grows with the square of the length runs into the fuzzer's timeout.
        for each in (key, direct):
            score_reply(each, reply * (FLOOD_CHARACTERS // len(reply)))


def seeds():
    cases = tomllib.loads((Path(__file__).parents[1] / "tests/cases/choice-replies.toml").read_text("utf-8"))
    for place, key in enumerate(KEYS):
        replies = [example.reply for example in FAMILIES[key.family].examples]
        replies += [f"<|channel|>analysis<|message|>No.<|end|><|channel|>final<|message|>{key.answer}"]
        if key.family == "choice":
            replies += [case["reply"] for case in cases["cases"] + cases["arabic"]]
        yield from (bytes([place]) + reply.encode() for reply in replies)


if __name__ == "__main__":
    driver.run(check, seeds())
