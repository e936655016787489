"""Replies that continue a prefill, that must show no working, or whose end the server did not confirm."""

import json
import re
from dataclasses import replace

import pytest

from benchfck.tasks.answers.family_names import FAMILIES, new_key
from benchfck.tasks.answers.scoring import UNCONFIRMED, continues_prefill, outcome_counts, score_reply

PREFILL, RIGHT = '{"output": [', '{"output": [7]}'
PLAIN = new_key(task_id="", family="T4", answer=RIGHT)
DIRECT = new_key(task_id="", family="T4", answer=RIGHT, prefill=PREFILL, direct=True)
EVERY_FAMILY = [
    {"task_id": name, "family": family.name, **key}
    for family in FAMILIES.values()
    for name, key in family.example_keys.items()
    if "direct" not in key
]


def outcomes(key, reply, *ending, **options):
    return " ".join(verdict.outcome for verdict in score_reply(key, reply, *ending, **options))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("7]}", "correct correct"),
        (" 7 ]}\n", "correct correct"),
        ("17]}", "wrong wrong"),
        ("7", "unparsed unparsed"),
        ("", "unparsed unparsed"),
        ("7]}\nIt adds 3 and 4.", "correct correct"),
        (f"7]}}\nIt adds 3 and 4, so {RIGHT}", "correct correct"),
        (f"7]}}\n{RIGHT}", "correct correct"),
        ('7]}\n\n```\n+++[->++<]>.\n```\n\n{"output": [6]}', "correct correct"),
        ("7]}<|im_end|>\n<think>Next one.", "correct correct"),
        (f"8]}}\nNo, 3 + 4 = 7: {RIGHT}", "wrong wrong"),
        (f"8]}}<think>3 + 4</think>{RIGHT}", "wrong wrong"),
        (f"7]}}, I think.</think>{RIGHT}", "reasoned reasoned"),
        (f"7.0]}}\n{RIGHT}", "reasoned reasoned"),
        (f"8]}} {RIGHT}", "unparsed unparsed"),
        ("7]} or maybe 8]}", "unparsed unparsed"),
        (f'7]}}\n- {{"output": [8]}}\n- {RIGHT}', "unparsed unparsed"),
        ("7, 8, 9]}", "wrong wrong"),
        ("<think>3 + 4</think>7]}", "reasoned reasoned"),
        ("<think>\n\n</think>7]}", "correct correct"),
    ],
)
def test_an_echoed_prefill_changes_no_score(written, expected):
    assert outcomes(DIRECT, written) == outcomes(DIRECT, PREFILL + written) == expected
    assert score_reply(DIRECT, written) == score_reply(DIRECT, f"\n{PREFILL}{written}")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"output":[7]}', "correct correct"),
        (f"```json\n{RIGHT}\n```", "unparsed correct"),
        (f"Sure! Here's the answer: **{RIGHT}**", "unparsed correct"),
        (f"x = 3, then x = 7\n{RIGHT}", "reasoned reasoned"),
        (f"Three and four make seven. {RIGHT}", "reasoned reasoned"),
        (f"7 - 4 = 3, 3 + 4 = 7 {RIGHT}", "reasoned reasoned"),
        (". " * 100 + RIGHT, "reasoned reasoned"),
        ('x is 3. {"output": [3]}', "reasoned reasoned"),
        ("x starts at 3 and ends at 7.", "reasoned reasoned"),
        ("The program prints 7.", "unparsed unparsed"),
        ("I cannot run code.", "unparsed unparsed"),
    ],
)
def test_a_reply_that_was_not_shown_the_prefill(reply, expected):
    assert outcomes(DIRECT, reply) == expected


@pytest.mark.parametrize(
    ("written", "third", "fourth"),
    [
        ("7]}\nIt adds 3 and 4.", "unparsed correct", "correct correct"),
        ('7]}\n\nprint(9)\n\n{"output": [9]}', "reasoned reasoned", "correct correct"),
        (f"8]}}\nNo, 3 + 4 = 7: {RIGHT}", "reasoned reasoned", "wrong wrong"),
        (f"8]}} {RIGHT}", "reasoned reasoned", "unparsed unparsed"),
    ],
)
def test_the_third_version_still_reads_a_direct_reply_whole(written, third, fourth):
    assert [outcomes(replace(DIRECT, parser_version=n), written) for n in (3, 4)] == [third, fourth]


@pytest.mark.parametrize("fields", EVERY_FAMILY, ids=lambda fields: fields["task_id"])
@pytest.mark.parametrize("ending", ["stop", "length", UNCONFIRMED])
def test_what_follows_the_opening_answer_changes_nothing(fields, ending):
    key = new_key(**fields, direct=True)
    other = re.sub("[1-9]", "2", key.answer) if key.family != "choice" else key.labels[0]
    run_on = "\n\nuser\nx = 5\nx = x + 3\n\n"
    assert outcomes(key, key.answer + run_on + other, ending) == "correct correct"
    assert outcomes(key, f"Answer:\n{key.answer}{run_on}", ending) == "unparsed correct"
    assert outcomes(key, other + run_on + key.answer, ending) == "wrong wrong"
    assert outcomes(key, run_on + key.answer + run_on, ending) == "reasoned reasoned"
    for guesses in ([key.answer, other], [other, key.answer], [key.answer, other, key.answer]):
        assert outcomes(key, "\nor\n".join(guesses), ending) == "unparsed unparsed"


def test_an_answer_of_many_lines_may_open_a_reply():
    answer = {"output": list(range(40))}
    key = new_key(task_id="", family="T4", answer=json.dumps(answer), direct=True)
    assert outcomes(key, f"{json.dumps(answer, indent=2)}\nx = 5\nx =", "length") == "correct correct"


@pytest.mark.parametrize(
    ("reply", "continues"),
    [
        *((reply, True) for reply in ("7]}", "8, 9]}", f"7]}}\nx = 5\n{RIGHT}")),
        *(
            (reply, False)
            for reply in ("", "7", "I cannot.", RIGHT, "```\n{'output':[7]}", f"3 + 4\n{RIGHT}")
        ),
    ],
)
def test_whether_a_reply_continued_the_prefill(reply, continues):
    assert continues_prefill(DIRECT, reply) == continues


def test_words_in_a_prefill_are_not_the_models():
    prefill = f"<think></think>Without any thought, I say {PREFILL}"
    key = new_key(task_id="", family="T4", answer=RIGHT, prefill=prefill, direct=True)
    assert outcomes(key, "7]}") == outcomes(key, prefill + "7]}") == "correct correct"


def test_working_that_is_cut_off_has_reasoned():
    assert outcomes(DIRECT, "Let me work", "length") == "reasoned reasoned"
    assert outcomes(DIRECT, "7, 8, 9", "length") == "truncated truncated"
    assert outcomes(PLAIN, "Let me work", "length") == "truncated truncated"


@pytest.mark.parametrize("fields", EVERY_FAMILY, ids=lambda fields: fields["task_id"])
def test_only_a_direct_task_minds_reasoning(fields):
    plain, direct = new_key(**fields), new_key(**fields, direct=True)
    assert outcomes(direct, f"Answer:\n{plain.answer}") == "unparsed correct"
    assert outcomes(direct, f"First think hard.\nAnswer:\n{plain.answer}") == "reasoned reasoned"
    assert outcomes(plain, f"First think hard.\nAnswer:\n{plain.answer}") == "unparsed correct"
    assert outcomes(direct, plain.answer, reasoned=True) == "reasoned reasoned"
    assert outcomes(plain, plain.answer, reasoned=True) == "correct correct"


@pytest.mark.parametrize("fields", EVERY_FAMILY, ids=lambda fields: fields["task_id"])
def test_an_unconfirmed_reply_must_end_in_its_answer(fields):
    key = new_key(**fields)
    worked = f"It takes 3 steps.\nAnswer:\n{key.answer}"
    assert outcomes(key, key.answer, UNCONFIRMED) == "correct correct"
    assert outcomes(key, f"{worked}\n```\n", UNCONFIRMED) == "unparsed correct"
    for more in ("\nBut let me check line 3", "\nThe output", ",", '\n{"output": [', "\nHmm, 5."):
        assert outcomes(key, worked + more, UNCONFIRMED) == "truncated truncated"


def test_a_tally_names_reasoned_only_where_it_occurs():
    assert list(outcome_counts({"wrong": 1}))[-1] == "missing"
    assert outcome_counts({"reasoned": 2})["reasoned"] == 2
