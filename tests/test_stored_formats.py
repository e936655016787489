"""Suites and runs that earlier releases stored. The fixtures are never regenerated."""

import json
import shutil
from pathlib import Path

import pytest
from suite_files import records

from benchfck import Suite

STORED = sorted((Path(__file__).parent / "fixtures").glob("format-*/*/manifest.json"))


@pytest.mark.parametrize("manifest", STORED, ids=lambda path: "/".join(path.parts[-3:-1]))
def test_a_stored_suite_and_its_run_open_whole(call, tmp_path, manifest):
    release = shutil.copytree(manifest.parents[1], tmp_path / "release")
    suite, run = release / manifest.parent.name, release / f"{manifest.parent.name}-run"
    tasks, scores = list(Suite(suite)), records(run, "scores.jsonl")
    assert [task.prompt for task in tasks] == [
        task["prompt"] for task in records(suite, "public/tasks.jsonl")
    ]
    assert all(task.score(task.answer).correct for task in tasks)
    for arguments in (
        ("verify", suite),
        ("audit", suite),
        ("verify", run),
        ("trace", run, scores[0]["task_id"]),
        ("score", suite, run / "responses.jsonl", "-o", run),
        ("report", run),
    ):
        done = call(*arguments)
        assert done.returncode == 0, done.stderr
    assert records(run, "scores.jsonl") == scores


def test_every_kind_is_stored():
    assert {path.parent.name for path in STORED} == {"programs", "questions", "ladder", "direct"}


def test_a_run_is_scored_by_the_newest_parsers_only_on_request(call, write, tmp_path):
    suite = Path(__file__).parent / "fixtures/format-1/questions"
    task, run = next(iter(Suite(suite))), tmp_path / "run"
    draft = f"<seed:think>The answer is {task.answer}"
    replies = write("replies.jsonl", json.dumps({"task_id": task.task_id, "response": draft}))
    for flags, outcome in (((), "correct"), (("--newest-parser",), "unparsed")):
        assert call("score", suite, replies, "-o", run, *flags).returncode == 0
        assert records(run, "scores.jsonl")[1]["outcome"] == outcome
    assert "scored again under version 3" in call("report", run).stdout
