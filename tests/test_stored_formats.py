"""Suites and runs that earlier releases stored. The fixtures are never regenerated."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from harness import vendors
from harness.loopback import serving
from suite_files import records

from benchfck import Suite, horizons
from benchfck.tasks.suite.frozen_suite import FrozenSuite

HERE = Path(__file__).parent
STORED = sorted((HERE / "fixtures").glob("format-*/*/manifest.json"))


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
    assert {path.parent.name for path in STORED} == {"programs", "questions", "ladder", "direct", "depth"}


def copied(tmp_path, *names):
    return [shutil.copytree(HERE / "fixtures/format-1" / name, tmp_path / name) for name in names]


def point_at(server, run):
    """The port that a stored run asked is not this server's."""
    info = run / "run.json"
    info.write_text(re.sub(r"http://[^\"]+", server.url, info.read_text()))


def test_a_stored_direct_run_resumes(call, tmp_path):
    suite, run = copied(tmp_path, "depth", "depth-run")
    before = records(run, "responses.jsonl")
    flags = shlex.split("--api responses --model my-model --no-prefill --max-tokens 100 --adaptive 12")
    with serving(FrozenSuite(suite)) as server:
        point_at(server, run)
        server.script = lambda task_id, tries: vendors.responses(server.answers[task_id])
        done = call("run", suite, "-o", run, "--base-url", server.url, *flags)
    assert done.returncode == 0, done.stderr
    assert len(server.asked) == 4
    assert records(run, "responses.jsonl")[:8] == before
    assert call("report", run).returncode == 0
    assert call("verify", run).returncode == 0


def test_a_stored_study_verifies_and_is_not_bought_again(call, write, tmp_path):
    (study,) = copied(tmp_path, "study")
    folders = sorted((study / "runs").iterdir())
    assert call("verify", study).returncode == 0
    assert [row["label"] for row in horizons(study)] == ["careless", "careless", "served", "served"]
    with serving(FrozenSuite(study / "suite")) as server:
        for run in folders:
            point_at(server, run)
            assert call("score", study / "suite", run / "responses.jsonl", "-o", run).returncode == 0
        text = (HERE / "cases/study-5c8656a.toml").read_text().replace("http://127.0.0.1:8000/v1", server.url)
        done = call("study", write("study.toml", text), "-o", study)
    assert done.returncode == 0, done.stderr
    assert not server.asked
    assert sorted((study / "runs").iterdir()) == folders
    assert call("verify", study).returncode == 0


def test_a_run_is_scored_by_the_newest_parsers_only_on_request(call, write, tmp_path):
    suite = HERE / "fixtures/format-1/questions"
    task, run = next(iter(Suite(suite))), tmp_path / "run"
    draft = f"<seed:think>The answer is {task.answer}"
    replies = write("replies.jsonl", json.dumps({"task_id": task.task_id, "response": draft}))
    for flags, outcome in (((), "correct"), (("--newest-parser",), "unparsed")):
        assert call("score", suite, replies, "-o", run, *flags).returncode == 0
        assert records(run, "scores.jsonl")[1]["outcome"] == outcome
    assert "scored again under version 4" in call("report", run).stdout
