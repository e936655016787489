"""`run --adaptive`: the choices follow the replies, and `verify` makes each of them again."""

import json
import random
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
from harness.loopback import DROP, completion, error, serving
from harness.small import lines, summary, write_lines

from benchfck import CheckFailed
from benchfck.measuring.run.scoring.verify_run import verify_run
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.tasks.suite.frozen_suite import FrozenSuite

HORIZON = 64


@pytest.fixture
def model(quick_suite, monkeypatch):
    """Right up to HORIZON steps. Its replies overtake each other."""
    monkeypatch.setattr("benchfck.measuring.run.retries._FIRST_BACKOFF_SECONDS", 0.001)
    suite = FrozenSuite(quick_suite)
    with serving(suite) as server:
        server.steps = {task.task_id: task.step for task in suite.index()}

        def answer(task_id, tries):
            time.sleep(random.Random(task_id).random() / 50)
            return None if server.steps[task_id] <= HORIZON else completion("No idea.")

        server.script = server.answer = answer
        yield server


@pytest.fixture
def command(quick_suite, run, model):
    return ["run", quick_suite, "-o", run, "--model", "m", "--base-url", model.url, "--concurrency", "8"]


def test_it_starts_low_stays_near_the_horizon_and_shows_no_accuracy(call, command, model, run):
    result = call(*command, "--adaptive", 20, "--encoding", "E0,E2")
    asked = [row.task for row in StoredRun(run).scored()]
    assert Counter((task.family, task.encoding) for task in asked) == {("T1", "E0"): 20, ("T1", "E2"): 20}
    assert len(model.asked) == summary(run)["expected"] == 40
    assert model.steps[lines(run / "choices.jsonl")[0]["task_id"]] < 2 * min(
        filter(None, model.steps.values())
    )
    assert HORIZON < max(task.step for task in asked) < 8 * HORIZON
    assert (result.returncode, "%" in result.stdout) == (0, False)
    assert "40 choices, made again" in verify_run(run)


def test_the_policy_is_frozen_before_the_first_request(call, command, model, run):
    seen = []
    model.script = lambda *_: seen.append(json.loads((run / "run.json").read_text())["adaptive"])
    call(*command, "--adaptive", 1, "--encoding", "E0")
    assert seen[0].keys() >= {"name", "version", "settings", "requests"}
    assert "--adaptive was 1, and is now not set" in call(*command, "--family", "T1").stderr


def test_kills_failures_and_widening_are_all_replayed(call, command, model, run):
    hanging, release = threading.Event(), threading.Event()

    def script(task_id, tries):
        if len(model.asked) == 3:
            return error(400, "Not this one.")
        if len(model.asked) <= 9:
            return model.answer(task_id, tries)
        hanging.set()
        return release.wait() and DROP

    model.script = script
    pilot = [*command, "--adaptive", "14", "--encoding", "E0"]
    with subprocess.Popen([sys.executable, "-m", "benchfck", *pilot], stderr=subprocess.DEVNULL) as process:
        try:
            assert hanging.wait(120)
        finally:
            process.kill()
            process.wait()
            release.set()
    with (run / "choices.jsonl").open("ab") as file:
        file.write(b'{"task_id": "torn')
    model.script = model.answer
    assert call(*pilot, "--limit", 2).returncode == 0
    assert call(*pilot).returncode == 0
    assert "14 of 14" in verify_run(run)
    assert summary(run)["unanswered_tries"] > 0
    assert call(*command, "--adaptive", 18, "--encoding", "E0,E1", "--repeats", 2).returncode == 0
    assert "36 choices" in verify_run(run)


def test_prompts_that_are_too_long_stop_the_climb(call, command, model, run):
    too_long = error(400, "Too long.", code="context_length_exceeded")
    model.script = lambda task_id, _: too_long if model.steps[task_id] > HORIZON else None
    # Many more requests would use up the low rungs of this small suite.
    assert call(*command, "--adaptive", 18, "--encoding", "E0").returncode == 1
    assert HORIZON < max(model.steps[task_id] for task_id in model.asked) < 8 * HORIZON
    assert "18 choices" in verify_run(run)


@pytest.mark.parametrize("forgery", ["another reply", "another order", "a later count", "fewer requests"])
def test_a_record_that_the_policy_would_not_make_fails(call, quick_suite, run, forgery):
    call("run", quick_suite, "-o", run, "--control", "perfect", "--adaptive", 12, "--encoding", "E0")
    choices, replies = lines(run / "choices.jsonl"), lines(run / "responses.jsonl")
    if forgery == "another reply":
        replies[0]["response"] = "No idea."
    elif forgery == "another order":
        for rows in (choices, replies):
            rows[0]["task_id"], rows[5]["task_id"] = rows[5]["task_id"], rows[0]["task_id"]
        replies = [{"task_id": reply["task_id"], "response": reply["response"]} for reply in replies]
    elif forgery == "a later count":
        choices[-1]["responses"] = 3
    else:
        (run / "run.json").write_text(
            (run / "run.json").read_text().replace('"requests": 12', '"requests": 9')
        )
    write_lines(run / "choices.jsonl", choices)
    write_lines(run / "responses.jsonl", replies)
    assert call("score", quick_suite, run / "responses.jsonl", "-o", run).returncode == 0
    with pytest.raises(CheckFailed, match=r"choices.jsonl:\d+: "):
        verify_run(run)


def test_a_dry_run_bounds_what_is_then_sent(call, command, quick_suite, run):
    said = call(*command, "--adaptive", 10, "--dry-run").stdout
    least, _, most = said.split("prompt tokens: ")[1].replace(",", "").split()[:3]
    assert ("requests: 40 " in said, run.exists()) == (True, False)
    call("run", quick_suite, "-o", run, "--control", "perfect", "--adaptive", 10)
    assert int(least) < sum(task.prompt_tokens for task in StoredRun(run).tasks()) < int(most)


def test_tasks_with_no_ladder_are_refused(call, command):
    result = call(*command, "--adaptive", 5, "--family", "T1,T2")
    assert (result.returncode, "the T2 tasks" in result.stderr) == (2, True)
