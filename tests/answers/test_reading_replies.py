"""How the two parsers read replies."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchfck.registries import FAMILIES
from benchfck.tasks.answers.conformance import departures, frozen_parsers
from benchfck.tasks.answers.family_names import new_key
from benchfck.tasks.answers.scoring import score_reply

CASES = tomllib.loads((Path(__file__).parents[1] / "cases/replies.toml").read_text(encoding="utf-8"))
_EXTRA = {
    "T2": {"table": bytes(x // 3 for x in range(256)).hex(), "token_cap": 15},
    "choice": {"labels": list("ABCD")},
    "arabic_choice": {"labels": list("أبجد")},
}
KEYS = {
    name: new_key(task_id=name, family=name.removeprefix("arabic_"), answer=answer, **_EXTRA.get(name, {}))
    for name, answer in CASES["keys"].items()
}
SOLVE = "def solve(inputs):\n    return "


def read(key, reply, *more):
    return tuple(verdict.outcome for verdict in score_reply(KEYS[key], reply, *more))


@pytest.mark.parametrize("case", CASES["case"], ids=lambda case: case["key"])
def test_the_written_cases(case):
    assert read(case["key"], case["reply"]) == (case["strict"], case["permissive"])


def test_the_installed_parsers_match_what_a_suite_freezes_and_notice_when_they_do_not():
    frozen = json.loads(json.dumps(frozen_parsers(FAMILIES)))
    assert departures(frozen) == []
    frozen["examples"][0]["strict_exact"] = "wrong"
    frozen["version"] += 1
    assert len(departures(frozen)) == 2


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize(
    ("wrapping", "expected"),
    [
        ("@", ("correct", "correct")),
        ("\ufeff\r\n@ \r\n", ("correct", "correct")),
        ("<think>hmm</think>\n@", ("correct", "correct")),
        ("hmm</think>@", ("correct", "correct")),
        ("```\n@\n```", ("unparsed", "correct")),
        ("Final answer:\n**@**", ("unparsed", "correct")),
        ("$$\\boxed{@}$$", ("unparsed", "correct")),
        ("<think>@</think>", ("unparsed", "unparsed")),
        ("@</think>", ("unparsed", "unparsed")),
        ("<think>@", ("unparsed", "unparsed")),
    ],
)
def test_wrappings(key, wrapping, expected):
    assert read(key, wrapping.replace("@", KEYS[key].answer)) == expected


@pytest.mark.parametrize(
    ("key", "reply", "outcome"),
    [
        ("T3", '{"output": [25]}', "wrong"),
        ("T3", '{"output": [5, 0]}', "wrong"),
        ("T3", '{"output": [261]}', "wrong"),
        ("T3", '{"output": []}', "wrong"),
        ("T3", '{"output": [5' + "0" * 5000 + "]}", "wrong"),
        ("T3", '{"output": [5.0]}', "unparsed"),
        ("T3", '{"output": ["5"]}', "unparsed"),
        ("T3", '{"output": 5}', "unparsed"),
        ("T3", '{"output": [٥]}', "unparsed"),
        ("T3", '{"output": [5], "output": [5]}', "unparsed"),
        ("T3", '{"output": [9]} no: {"output": [5]} not {"output": [x]}', "correct"),
        ("T1", '{"pointer": 1, "cells": [6, 0]}', "wrong"),
        ("T1", '{"pointer": 1, "cells": [6, false, 3]}', "unparsed"),
        ("T2", SOLVE + "[inputs[0] // 3] + [1]", "unparsed"),
        ("T2", SOLVE + "[inputs[0] // 3, 1]", "unparsed"),
        ("T2", SOLVE + "[inputs[0] ** 1 // 3]", "unparsed"),
        ("T2", SOLVE + "[inputs[1] * 0 + inputs[0] // 3]", "wrong"),
        ("T2", SOLVE + "[inputs[0] // 3]\n\nOr better:\n" + SOLVE + "[inputs[0] // 4]", "wrong"),
        ("T2", "def solve(inputs: list[int]) -> list[int]:\r\n\treturn [inputs[0] // 3]", "correct"),
        ("T2", KEYS["T2"].answer.replace(" ", "\xa0"), "correct"),
        ("choice", "Answer seems unclear", "unparsed"),
        ("choice", "A good guess is C", "correct"),
        ("choice", "C. The third option", "correct"),
        ("arabic_choice", "هذا جديد", "unparsed"),
    ],
    ids=lambda value: value[:40],
)
def test_near_misses_under_the_permissive_parser(key, reply, outcome):
    assert read(key, reply)[1] == outcome


def test_what_the_server_reported_separates_truncated_from_refused():
    right = KEYS["T3"].answer
    assert read("T3", right, "length") == ("correct", "correct")
    assert read("T3", f"Perhaps {right}, but", "length") == read("T3", None, "length") == ("truncated",) * 2
    assert read("T3", None) == read("T3", right, "content_filter") == ("refused",) * 2
    assert read("T3", "", "stop", "I will not") == ("refused",) * 2


def test_a_reply_is_never_executed(tmp_path):
    marker = tmp_path / "ran"
    assert read("T2", f"{SOLVE}[open({str(marker)!r}, 'w') and inputs[0] // 3]") == ("unparsed",) * 2
    assert not marker.exists()


@pytest.mark.parametrize("key", ["T1", "T2", "T3", "choice"])
@pytest.mark.parametrize(
    "unit",
    [
        "{",
        "[",
        "(",
        " ",
        "\\text{",
        "<think></think>",
        '{"output": [1,',
        SOLVE + "[(",
        "def solve(inputs:",
        "#",
    ],
)
def test_an_answer_is_found_after_a_flood(key, unit):
    # Work that grew with the square of this length would not finish.
    assert read(key, unit * (300_000 // len(unit)) + "\n\n" + KEYS[key].answer)[1] == "correct"


@given(
    st.integers(-2, 3), st.lists(st.sampled_from([0, 3, 6, 259]), max_size=4), st.sampled_from([None, 0, 2])
)
def test_a_state_is_correct_exactly_when_it_equals_the_key(pointer, cells, indent):
    state = {"cells": cells, "pointer": pointer}
    verdict = score_reply(KEYS["T1"], json.dumps(state, indent=indent)).strict_exact
    assert verdict.outcome == ("correct" if state == json.loads(KEYS["T1"].answer) else "wrong")
    assert bool(verdict.details.get("wrong_fields")) != verdict.correct
    assert ("pointer" in (verdict.details.get("wrong_fields") or ())) == (pointer != 1)


@given(
    st.sampled_from(list(KEYS)),
    st.lists(st.text(max_size=5) | st.sampled_from([k.answer for k in KEYS.values()])),
)
def test_the_permissive_parser_agrees_wherever_the_strict_one_reads(key, parts):
    strict, permissive = read(key, "".join(parts))
    assert strict in ("unparsed", permissive)
