"""What the newest parsers read, and that a suite or a key keeps the version that it was made with."""

import json
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from question_files import build

from benchfck import Suite, reward
from benchfck.tasks.answers.conformance import departures
from benchfck.tasks.answers.family_names import FAMILIES, new_key
from benchfck.tasks.answers.scoring import PARSER_VERSION, score_reply
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import PARSERS

TESTS = Path(__file__).parents[1]
CHOICES = tomllib.loads((TESTS / "cases/choice-replies.toml").read_text(encoding="utf-8"))
KEYS = [
    new_key(task_id=name, family=family.name, **key)
    for family in FAMILIES.values()
    for name, key in family.example_keys.items()
    if "direct" not in key
]
# What opens the reasoning, what stands between it and the answer, and what follows the answer.
MARKS = [
    ("<think>", "</think>", ""),
    ("[THINK]", "[/THINK]", ""),
    ("<seed:think>", "</seed:think>", ""),
    ("<mm:think>", "</mm:think>", ""),
    ("<longcat_think>", "</longcat_think>", ""),
    ("<think:opensource>", "</think:opensource>", ""),
    ("◁think▷", "◁/think▷", ""),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>", "<|return|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|channel|>final <|constrain|>json<|message|>", ""),
    ("analysis", "assistantfinal", ""),
    ("<|channel>thought\n", "<channel|>", "<turn|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>", "<|close|>response<|sep|>"),
    ("<|think:start|>", "<|think:end|>", ""),
    ("<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>", "<|end_message|>"),
    ("to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", "<|eot|>"),
]


def outcomes(key, reply):
    return {verdict.outcome for verdict in score_reply(key, reply)}


@pytest.mark.parametrize(
    ("labels", "case"),
    [("ABCDEFGHIJ", case) for case in CHOICES["cases"]]
    + [(["أ", "ب", "ج", "د", "هـ"], case) for case in CHOICES["arabic"]],
    ids=lambda value: value["reply"][:50] if isinstance(value, dict) else "",
)
def test_the_label_that_a_reply_chooses(labels, case):
    key = new_key(task_id="", family="choice", answer=labels[0], labels=list(labels))
    assert (score_reply(key, case["reply"]).permissive_extract.answer or "") == case["label"]


@pytest.mark.parametrize(("opening", "closing", "end"), MARKS)
def test_no_family_grades_a_draft(opening, closing, end):
    for key in KEYS:
        draft = f"Maybe the answer is\n{key.answer}\n"
        assert outcomes(key, opening + draft) == {"unparsed"}
        assert outcomes(key, opening + draft + closing + "Who knows?" + end) == {"unparsed"}
        assert outcomes(key, draft + closing + "Who knows?" + end) == {"unparsed"}
        assert outcomes(key, opening + "Hmm." + closing + key.answer + end) == {"correct"}
        assert outcomes(key, "<think>Hmm." + closing + key.answer + end) == {"correct"}


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key.task_id)
def test_phrases_mark_reasoning_only_as_a_pair(key):
    start = f"Here is my thought process: the answer is\n{key.answer}\n"
    assert outcomes(key, start) == {"unparsed", "correct"}
    assert outcomes(key, start + "Here is my response: who knows?") == {"unparsed"}
    assert outcomes(key, f"<think>Here is my response: {key.answer}") == {"unparsed"}


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key.task_id)
def test_reasoning_that_the_prompt_opened_must_be_closed(key):
    assert outcomes(key, f"<think>{key.answer}") == {"unparsed"}
    assert outcomes(key, f"<think><|end|>{key.answer}") == {"unparsed"}


@pytest.mark.parametrize(
    ("key", "reply"),
    [("T3", '<|channel|>analysis<|message|>{"output": [5]}'), ("latin", "The charge is 12 C, and so")],
)
def test_each_version_reads_as_it_did(key, reply):
    key = next(each for each in KEYS if each.task_id == key)
    read = [score_reply(replace(key, parser_version=v), reply).permissive_extract for v in (1, 2, None, 1)]
    assert [verdict.outcome for verdict in read] == ["correct", "unparsed", "unparsed", "correct"]


@pytest.mark.parametrize(
    ("key", "reply", "second", "third"),
    [
        ("T3", "{'output': [5]}", "unparsed", "correct"),
        ("T3", "So {output: [5,],}", "unparsed", "correct"),
        ("T3", "{“output”: [5]}", "unparsed", "correct"),
        ("T3", """{"output": [5]}. That is wrong. Final: {'output': [3]}""", "correct", "wrong"),
        ("T3", """{"output": [5]}. No, it never halts: {'output': None}""", "correct", "wrong"),
        ("T3", '{"output": [5]}. Final: {"output": ["3"]}', "correct", "unparsed"),
        ("T3", '{"output": [5]}. Final: {"output": [3', "correct", "unparsed"),
        ("T3", '{"output": [5]}, in the form {"output": [BYTES]}, where {"x": 3}', "correct", "correct"),
        ("T3", "{'output': [9], 'output': [5]}", "unparsed", "unparsed"),
        ("T3", "{'output': [,5]}", "unparsed", "unparsed"),
        ("T1", "{'cells': [6, 0, 3], 'pointer': 1}", "unparsed", "correct"),
        ("T5", "{'input': [17]}", "unparsed", "correct"),
        ("latin", "It is C rather than B.", "unparsed", "correct"),
        ("latin", "It is B instead of C.", "unparsed", "wrong"),
        ("latin", "So C and not A.", "unparsed", "correct"),
        ("latin", "C rather than A", "unparsed", "correct"),
        ("latin", "It is not C rather than B.", "unparsed", "unparsed"),
    ],
)
def test_what_the_third_version_reads_anew(key, reply, second, third):
    key = next(each for each in KEYS if each.task_id == key)
    verdicts = [score_reply(replace(key, parser_version=version), reply) for version in (2, 3)]
    assert [verdict.permissive_extract.outcome for verdict in verdicts] == [second, third]
    assert verdicts[1].strict_exact.outcome == "unparsed"


def test_a_suite_and_its_keys_keep_their_version(tmp_path):
    stored = FrozenSuite(TESTS / "fixtures/format-1/questions")
    assert departures(stored.document(PARSERS)) == []
    assert {key.parser_version for key in stored.keys(PARSER_VERSION)} == {PARSER_VERSION}
    old, new = next(iter(Suite(stored.folder))), next(iter(Suite(build(tmp_path).folder)))
    # As the last release wrote it into a data set.
    unversioned = json.dumps({k: v for k, v in json.loads(new.key).items() if k != "parser_version"})
    drafts = [f"<seed:think>Answer: {task.answer}" for task in (old, new, new)]
    assert reward(completions=drafts, key=[old.key, new.key, unversioned]) == [1.0, 0.0, 1.0]
