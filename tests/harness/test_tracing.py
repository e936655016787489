"""Diagnosis, `trace` in both directions, and `verify` on runs that were tampered with."""

import shutil

import pytest
from harness.loopback import completion, serving
from harness.small import lines, outcomes, write_lines
from question_files import build

from benchfck.base.errors import CheckFailed, InputError
from benchfck.measuring.run.scoring.verify_run import verify_run
from benchfck.measuring.run.store.stored_run import StoredRun

WRONG = "item-sub:T1.1:E1"


@pytest.fixture
def scored(call, small, run, perfect_rows, tmp_path):
    changed = {
        WRONG: '\x1b]0;title\x07\r\u202e\n== key\n{"pointer": 1, "cells": [8, 5]}',
        "item-sub:T1.2:E1": "no idea",
        "item-sub:T2.0:E0": "def solve(inputs):\n    return [(inputs[0] - 3) % 255]",
    }
    rows = [row | {"response": changed.get(row["task_id"], row["response"])} for row in perfect_rows[1:]]
    call("score", small.folder, write_lines(tmp_path / "replies.jsonl", reversed(rows)), "-o", run)
    return run


def test_diagnosis_names_the_earliest_failed_probe_and_its_fields(scored):
    strict, permissive = lines(scored / "diagnosis.jsonl")
    assert (strict["parser"], strict["task_id"], strict["outcome"]) == ("strict_exact", WRONG, "unparsed")
    assert (permissive["step"], permissive["last_correct_step"]) == (2, 1)
    assert permissive["wrong_fields"] == ["pointer", "cells[1]"]


def test_a_score_leads_to_its_reply_prompt_template_item_and_spec(call, scored, small):
    text = call("trace", scored, WRONG).stdout
    task = next(task for task in small.tasks() if task.task_id == WRONG)
    for expected in (
        "wrong in pointer, cells[1]",
        "responses.jsonl:4",
        '| {"pointer": 0, "cells": [8, 0]}',
        task.prompt.replace("\n", "\n  | "),
        task.prompt_sha256,
        task.template_sha256,
        "items.jsonl:2",
        small.manifest.files["private/spec.toml"],
    ):
        assert expected in text
    assert call("trace", scored, task.prompt_sha256[:12]).stdout == text
    assert (
        "on input [0] it gives 252, and the program prints 253"
        in call("trace", scored, "item-sub:T2.0:E0").stdout
    )


def test_a_reply_cannot_drive_the_terminal_or_pass_for_the_trace(call, scored):
    text = call("trace", scored, WRONG).stdout
    assert r"\x1b]0;title\x07\r\u202e" in text
    assert text.count("\n== key") == 1


def test_an_item_or_a_template_leads_to_all_its_prompts_and_scores(call, scored, small):
    for name, field in (("item-sub", "item_id"), ("t1-plain", "template_id")):
        text = call("trace", scored, name).stdout
        rows = {line.split()[0]: line.split()[-1] for line in text.splitlines() if line.startswith("item-")}
        expected = [task.task_id for task in small.index() if getattr(task, field) == name]
        assert rows == {task_id: outcomes(scored).get(task_id, "missing") for task_id in expected}
    assert "earliest failed T1 probes" in call("trace", scored, "item-s").stdout


@pytest.mark.parametrize(("name", "cause"), [("t1-plian", "did you mean 't1-plain'"), ("item", "start of")])
def test_an_unknown_or_ambiguous_id_is_refused(call, scored, name, cause):
    result = call("trace", scored, name)
    assert (result.returncode, cause in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("scores.jsonl", lambda t: t.replace('"correct":true', '"correct":false', 1), "jsonl:1: correct is"),
        ("scores.jsonl", lambda t: t[: t.rindex("{")], "ends before"),
        ("scores.jsonl", lambda t: t + t, "no reply gives"),
        ("responses.jsonl", lambda t: t.replace("[12]", "[13]", 1), "correct is True"),
        ("responses.jsonl", lambda t: t.replace("no idea", "no clue"), "has changed"),
        ("responses.jsonl", lambda t: t + t, "repeats line 1"),
        ("responses.jsonl", lambda t: t + '{"task_id": "x", "response": ""}\n', "did not ask for 'x'"),
        ("diagnosis.jsonl", lambda t: t.replace('"step":2', '"step":3'), "step is 3"),
        ("summary.json", lambda t: t.replace('"missing": 1', '"missing": 0'), "other values for tallies"),
        ("summary.json", lambda t: t[:50], "not the summary.json"),
        ("run.json", lambda t: t.replace('"replies"', '"a better model"'), "run.json has changed"),
    ],
)
def test_verify_catches_any_change(scored, name, change, cause):
    assert "19 of 20" in verify_run(scored)
    (scored / name).write_text(change((scored / name).read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(CheckFailed, match=cause):
        verify_run(scored)


def test_stale_scores_are_not_read(scored):
    with (scored / "responses.jsonl").open("a") as file:
        file.write('{"task_id": "item-add:T1.0:E0", "response": ""}\n')
    with pytest.raises(CheckFailed, match="benchfck score"):
        list(StoredRun(scored).scored())


def test_a_run_finds_its_suite_after_either_or_both_move(call, small, tmp_path):
    suite = shutil.copytree(small.folder, tmp_path / "a/suite")
    call("run", suite, "-o", tmp_path / "a/run", "--control", "perfect")
    assert verify_run(shutil.copytree(tmp_path / "a/run", tmp_path / "copy"))
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert verify_run(moved / "run")
    with pytest.raises(InputError, match="--suite"):
        verify_run(tmp_path / "copy")
    assert verify_run(tmp_path / "copy", moved / "suite")


def test_questions_go_through_run_score_and_trace(call, server, run, tmp_path):
    suite = build(tmp_path / "exam", more='labels = "arabic"\nrotate = true')
    with serving(suite) as exam_server:
        exam_server.script = lambda *_: completion("الإجابة: أ")
        assert (
            call("run", suite.folder, "-o", run, "--model", "m", "--base-url", exam_server.url).returncode
            == 0
        )
    expected = {task: "correct" if key == "أ" else "wrong" for task, key in exam_server.answers.items()}
    assert outcomes(run) == expected
    assert {*expected.values()} == {"correct", "wrong"}
    assert "الإجابة: أ" in call("trace", run, next(iter(expected))).stdout
    assert "all agree" in verify_run(run)
    for control, status in (("perfect", 0), ("most-common", 0), ("no-wrap", 2), ("echo-input", 2)):
        assert call("run", suite.folder, "-o", tmp_path / control, "--control", control).returncode == status
    assert {*outcomes(tmp_path / "perfect", "strict_exact").values()} == {"correct"}
