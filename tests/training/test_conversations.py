"""A task that is a conversation, from its template to a suite's files, its rows and its rewards."""

import json
import pickle
from dataclasses import asdict

import pytest

from benchfck import InputError, Suite, TaskStream, compile_suite, reward
from benchfck.base.hashing import canonical_json, sha256
from benchfck.base.toml import Document
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.templates import load_template

SPEC = """
extends = "ladder-depth"
count = 12
templates = ["t4-direct", "t4-direct-filler", "t4-plain"]
[dials]
depth = [1, 3]
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("direct")
    (folder / "spec.toml").write_text(SPEC)
    return compile_suite(folder / "spec.toml", folder / "suite")


def tasks_of(suite, template="t4-direct"):
    return [task for task in suite if task.template_id == template]


def test_the_examples_are_shared_turns_and_none_is_a_task(suite):
    tasks = tasks_of(suite)
    (examples,) = {canonical_json(task.messages[:-2]) for task in tasks}
    for task in tasks:
        *_, question, prefill = task.messages
        assert [message["role"] for message in task.messages] == ["user", "assistant"] * 7
        assert prefill["content"] == '{"output": [' and "Input" not in task.prompt
        assert json.dumps(question["content"])[1:-1] not in examples
        assert (task.depth, task.row()["constructor"]) in {(1, "chain"), (3, "chain")}


def test_every_turn_is_answered_as_python_answers_it(suite):
    for task in (*tasks_of(suite), *tasks_of(suite, "t4-direct-filler")):
        turns = [message["content"] for message in task.messages[:-1]] + [task.answer]
        for question, answer in zip(turns[::2], turns[1::2], strict=True):
            printed = []
            exec(question.split("```")[1], {"print": printed.append})
            assert json.loads(answer) == {"output": printed}


def test_only_a_conversation_stores_messages_and_its_hash_covers_them(suite):
    for line in map(json.loads, (suite.path / "public/tasks.jsonl").read_text().splitlines()):
        assert ("messages" in line) == (line["template_id"] != "t4-plain")
        hashed = canonical_json(line["messages"]) if "messages" in line else line["prompt"]
        assert sha256(hashed) == line["prompt_sha256"]
    plain = tasks_of(suite, "t4-plain")[0]
    assert plain.messages == [{"role": "user", "content": plain.prompt}]


def test_it_verifies_and_a_forged_turn_does_not(suite, call):
    assert call("verify", suite.path).returncode == 0
    frozen = FrozenSuite(suite.path)
    task = next(frozen.tasks())
    template = frozen.templates[task.template_id]
    assert template.gave_task(task)
    task.messages[-1]["content"] += "7"
    assert not template.gave_task(task)


def test_a_task_is_still_plain_data(suite):
    task = tasks_of(suite)[0]
    assert json.loads(json.dumps(asdict(task)))["task_id"] == task.task_id
    assert {pickle.loads(pickle.dumps(task)), task} == {next(iter(Suite(suite.path)))}
    assert task.solution == task.answer


def test_a_row_leaves_the_prefill_to_the_model_and_either_reply_earns(suite):
    for task in tasks_of(suite):
        row, rest = task.row(chat=True), task.answer.removeprefix('{"output": [')
        assert row["prompt"] == task.messages[:-1]
        earning = [rest, task.answer, task.prompt + task.answer, [*task.messages, {"content": rest}]]
        idle = [task.prompt, task.messages, row["prompt"], f"x is 3, so {task.answer}"]
        assert reward(completions=earning + idle, key=[task.key] * 8) == [1] * 4 + [0] * 4
        assert task.score([{"reasoning": "3 + 4", "content": rest}]).outcome == "reasoned"


def test_examples_can_be_kept_no_harder_than_the_task(write):
    spec = write("easy.toml", "extends = 'ladder'\ntemplates = ['t4-easy-examples']")
    for tier in (1, 2, 3):
        for task in map(TaskStream(spec, seed=1, difficulty=tier, encodings=["python"]).__getitem__, (0, 4)):
            *examples, own = task.prompt.split("```")[1::2]
            traces = [part.split("{")[0] for part in task.prompt.split("Solution:\n")[1:]]
            assert len(traces) == 2 and all(trace.count("\n") - 1 <= task.work for trace in traces)
            assert "while" in own or not any("while" in example for example in examples)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"examples_as": "turns"}, "needs some examples"),
        ({"family": "choice", "examples": 2, "examples_as": "turns"}, "only programs have examples"),
        ({"prefill": "Answer: "}, "white space"),
        ({"examples": 2, "examples_as": "turns", "text": "{{ examples }}"}, "no variable 'examples'"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        load_template(Document({"id": "t", "family": "T4", "text": "{{ program }}{{ input }}"} | settings))


def test_a_system_message_comes_first():
    settings = {"id": "t", "family": "T4", "text": "{{ program }} {{ input }}"}
    plain, briefed = (load_template(Document(settings | more)) for more in ({}, {"system": "Be brief."}))
    assert briefed.messages({"program": "p", "input": [1]}) == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "p [1]"},
    ]
    assert briefed.sha256 != plain.sha256 == sha256(plain.text)
    assert plain.model_dump().keys() == {"id", "version", "family", "description", "text", "examples"}
