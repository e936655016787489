"""Kills, torn lines, a second writer and changed settings: nothing is lost, repeated or mixed."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import pytest
from harness.loopback import DROP
from harness.small import TASKS, build_small, lines, outcomes
from harness.vendors import REPLIES

from benchfck.measuring.run.scoring.verify_run import verify_run


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic"])
@pytest.mark.slow
def test_two_kills_and_a_ctrl_c_lose_and_repeat_nothing(ask, server, small, run, api):
    def answer(task_id, tries):
        return REPLIES[api](server.answers[task_id])

    flags = ["--api", api, "--max-tokens", "99"]
    command = [sys.executable, "-m", "benchfck", "run", small.folder, "-o", run, "--model", "m"]
    command += ["--base-url", server.url, "--concurrency", "3", *flags]
    kept = []
    for stop, status in ((signal.SIGKILL, -9), (signal.SIGKILL, -9), (signal.SIGINT, 130)):
        # Four replies go out. Once three more requests hang, the client has stored all four.
        allowed, hanging, release = threading.Semaphore(4), threading.Semaphore(0), threading.Event()

        def script(*request, allowed=allowed, hanging=hanging, release=release):
            if allowed.acquire(blocking=False):
                return answer(*request)
            hanging.release()
            release.wait()
            return DROP

        server.script = script
        server.asked.clear()
        with subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        ) as process:
            try:
                assert all(hanging.acquire(timeout=120) for _ in range(3))
                second = ask(*flags)
            finally:
                process.send_signal(stop)
                said = process.communicate()[1]
                release.set()
        assert (second.returncode, "another process" in second.stderr) == (2, True)
        assert (process.returncode, "Traceback" in said) == (status, False)
        assert not {line["task_id"] for line in kept} & {*server.asked}
        now = lines(run / "responses.jsonl")
        assert (now[: len(kept)], len(now)) == (kept, len(kept) + 4)
        kept = now
        with (run / "responses.jsonl").open("ab") as file:
            file.write('{"task_id": "item-add:T1.0:E0", "response": "é'.encode()[:-1])
    assert "the same command resumes" in said
    server.script = answer
    server.asked.clear()
    assert ask(*flags).returncode == 0
    assert len(server.asked) == TASKS - len(kept)
    assert list(outcomes(run).values()) == ["correct"] * TASKS
    assert "all agree" in verify_run(run)


@pytest.mark.parametrize(
    ("damage", "asked_again"),
    [(lambda data: data[:-1], 0), (lambda data: data[:-9], 1), (lambda data: data + b"\0" * 200_000, 0)],
    ids=["line end lost", "torn", "zeros after a power cut"],
)
def test_the_tail_is_mended(ask, server, run, damage, asked_again):
    ask()
    path = run / "responses.jsonl"
    path.write_bytes(damage(path.read_bytes()))
    assert ask().returncode == 0
    assert len(server.asked) == TASKS + asked_again
    assert len(lines(path)) == TASKS


def test_a_damaged_line_in_the_middle_is_named_and_left_alone(ask, run):
    ask()
    path = run / "responses.jsonl"
    rows = path.read_bytes().split(b"\n")
    path.write_bytes(damaged := b"\n".join([*rows[:2], rows[2][:30], *rows[3:]]))
    result = ask()
    assert (result.returncode, path.read_bytes()) == (1, damaged)
    assert "responses.jsonl:3: damaged record" in result.stderr


def test_a_full_disk_stops_the_run_resumably(ask, run, monkeypatch):
    def fsync(descriptor, real=os.fsync):
        if (run / "responses.jsonl").exists() and len(lines(run / "responses.jsonl")) > 5:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        result = ask()
    assert (result.returncode, len(lines(run / "responses.jsonl"))) == (1, 5)
    assert "responses.jsonl: No space left" in result.stderr
    assert ask().returncode == 0
    assert len(outcomes(run)) == TASKS


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (["--no-prefill"], "no_prefill was not set"),
        (["--api", "responses"], 'api was not set, and is now "responses"'),
        (["--temperature", "1"], "temperature was not set, and is now 1"),
        (["--param", "seed=1"], "seed was not set"),
        (["--system", "Be brief."], "system was not set"),
        (["--repeats", "2", "--temperature", "1"], "different run: the setting temperature"),
        (["--family", "T1"], "families was []"),
    ],
)
def test_resume_refuses_any_change_that_could_change_a_reply(ask, server, run, change, named):
    ask()
    before = {path.name: path.read_bytes() for path in run.glob("*.json*")}
    result = ask(*change)
    assert (result.returncode, len(server.asked)) == (2, TASKS)
    assert named in result.stderr
    assert {path.name: path.read_bytes() for path in run.glob("*.json*")} == before


def test_a_pilot_widens_and_keeps_what_it_has(ask, server, run):
    ask("--family", "T2", "--encoding", "E0", "--tier", 1)
    ask("--family", "T2,T3", "--encoding", "E0")
    assert ask("--family", "T1", "--encoding", "E0").returncode == 2
    assert ask("--repeats", 2).returncode == 0
    assert set(server.tries.values()) == {2}
    assert f"{2 * TASKS} of {2 * TASKS}" in verify_run(run)
    steps = json.loads((run / "run.json").read_text())["widenings"]
    assert [(step["selection"]["families"], step["responses"]) for step in steps] == [
        (["T2"], 1),
        (["T2", "T3"], 4),
    ]


def test_a_limit_asks_for_so_many_more_and_retries_do_not_count(ask, server, run):
    server.script = lambda task_id, tries: DROP if tries == 1 else None
    for stored in (7, 14):
        result = ask("--limit", 7)
        assert (result.returncode, len(outcomes(run)), "--limit 7" in result.stderr) == (0, stored, True)
    assert "--limit" not in ask("--limit", 6).stderr
    assert len(outcomes(run)) == TASKS


@pytest.mark.parametrize(
    "recompiled",
    [lambda text: text.replace(b"program", b"prograM"), lambda text: text[7:]],
    ids=["typo", "seed"],
)
def test_a_suite_that_changes_during_a_run_is_never_sent(call, small, server, run, tmp_path, recompiled):
    suite = shutil.copytree(small.folder, tmp_path / "suite")
    tasks = suite / "public/tasks.jsonl"
    frozen = tasks.read_bytes()

    def script(*_):
        if len(server.asked) == 3:
            tasks.write_bytes(recompiled(frozen))

    server.script = script
    command = ("run", suite, "-o", run, "--model", "m", "--base-url", server.url, "--concurrency", 1)
    result = call(*command)
    assert (result.returncode, "during the run" in result.stderr) == (1, True)
    assert len(lines(run / "tries.jsonl")) == len(lines(run / "responses.jsonl")) == 3
    tasks.write_bytes(frozen)
    assert call(*command).returncode == 0
    assert (len(server.asked), "all agree" in verify_run(run)) == (TASKS, True)


@pytest.mark.parametrize("name", ["report.html", "report/notes.txt", "run.json", "tries.jsonl"])
def test_a_folder_with_files_that_a_run_or_its_report_would_replace_is_refused(ask, server, run, name):
    (run / name).parent.mkdir(parents=True)
    (run / name).write_text("mine")
    assert (ask().returncode, server.asked) == (2, [])
    assert [path.read_text() for path in run.rglob("*") if path.is_file()] == ["mine"]


def test_a_whole_number_is_one_setting_however_it_is_spelt(ask):
    assert [ask("--limit", 1, "--param", f"top_p={value}").returncode for value in (1, 1.0, 0.9)] == [0, 0, 2]


def test_resume_refuses_another_model(ask, call, server, run, small):
    ask("--limit", 1)
    result = call("run", small.folder, "-o", run, "--model", "other", "--base-url", server.url)
    assert (result.returncode, 'model was "m", and is now "other"' in result.stderr) == (2, True)


def test_resume_refuses_another_suite(ask, call, server, run, tmp_path):
    ask()
    other = build_small(tmp_path / "other", name="other")
    result = call("run", other.folder, "-o", run, "--model", "m", "--base-url", server.url)
    assert (result.returncode, "suite_id was" in result.stderr) == (2, True)


def test_a_changed_suite_is_refused(call, small, server, run, tmp_path):
    suite = shutil.copytree(small.folder, tmp_path / "suite")
    keys = suite / "private/keys.jsonl"
    keys.write_bytes(keys.read_bytes().replace(b"251", b"250"))
    for result in (
        call("run", suite, "-o", run, "--model", "m", "--base-url", server.url),
        call("score", suite, keys, "-o", run),
    ):
        assert (result.returncode, "keys.jsonl does not match" in result.stderr) == (1, True)
    assert not server.asked


def test_the_public_half_is_enough_to_run_and_the_whole_scores_later(call, small, server, run, tmp_path):
    public = shutil.copytree(small.folder, tmp_path / "suite", ignore=shutil.ignore_patterns("private"))
    result = call("run", public, "-o", run, "--model", "m", "--base-url", server.url)
    assert (result.returncode, "not scored" in result.stderr) == (0, True)
    assert "none yet" in call("trace", run, "item-add:T3.0:E0").stdout
    assert call("score", small.folder, run / "responses.jsonl", "-o", run).returncode == 0
    assert "20 of 20" in verify_run(run)


def test_a_folder_that_holds_other_files_of_the_same_names_is_left_alone(ask, run, small):
    run.mkdir()
    (run / "responses.jsonl").write_text("mine")
    for folder in (run, small.folder, small.folder / "public/run", run / "responses.jsonl"):
        assert ask("-o", folder).returncode == 2
    assert [path.read_text() for path in run.iterdir()] == ["mine"]
    small.check_hashes()


def test_a_suite_on_another_drive_is_found_by_its_absolute_path(ask, run, small, monkeypatch):
    def relpath(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", relpath)
        assert ask("--limit", 1).returncode == 0
    assert json.loads((run / "run.json").read_text())["suite_paths"] == [str(small.folder.resolve())]
    assert "all agree" in verify_run(run)
