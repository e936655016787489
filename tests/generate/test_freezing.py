import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from suite_files import checksums, document, records

from benchfck import CheckFailed, InputError, compile_suite
from benchfck.addons.checking import verify_folder
from benchfck.base.tokens import tokenizer
from benchfck.tasks.generate.suite_plan import frozen_plan
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.toolchain.encodings.codec import codec_for


def start(*arguments):
    command = [sys.executable, "-m", "benchfck", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job ignores Ctrl-C, and its children inherit that.
    return subprocess.Popen(
        command, **pipes, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )


def wait_for_items(process, folder, count):
    journal = folder.with_name(f".{folder.name}.partial") / "journal.jsonl"
    while not (journal.exists() and journal.read_bytes().count(b"\n") >= count):
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)
    return journal


def test_the_manifest_hashes_every_other_file(quick_suite):
    files = checksums(quick_suite)
    del files["manifest.json"]
    assert document(quick_suite, "manifest.json")["files"] == files


@pytest.mark.slow
def test_workers_hash_order_and_locale_change_no_byte(cli, quick_suite, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "77")
    monkeypatch.setenv("LC_ALL", "C")
    assert cli("compile", "quick", "--jobs", 2, "-o", tmp_path / "again").returncode == 0
    assert checksums(tmp_path / "again") == checksums(quick_suite)


def test_the_frozen_spec_rebuilds_the_suite(build, write, tmp_path):
    write("own.toml", 'extends = "E3"\nseparator = " ; "')
    write("wording.toml", 'family = "T2"\ntext = "{{ legend }}\\r\\n{{ program }}\\\\r"')
    suite = build('encodings = ["E1", "own.toml"]\ntemplates = ["t1-terse", "wording.toml"]\nseed = "é"')
    (tmp_path / "own.toml").unlink()
    assert checksums(compile_suite(suite / "private/spec.toml", tmp_path / "again").path) == checksums(suite)


def test_neighbouring_seeds_share_nothing(build):
    first, second = (records(build(f"seed = {n}", 8, f"s{n}"), "private/items.jsonl") for n in (42, 43))
    assert not {item["details"]["table"] for item in first} & {item["details"]["table"] for item in second}


@pytest.mark.slow
def test_a_killed_build_resumes_to_the_same_bytes(cli, tmp_path):
    arguments = ("compile", "quick", "--count", 40, "--jobs", 1, "-o", tmp_path / "suite")
    for count, kill in ((3, signal.SIGINT), (15, signal.SIGKILL)):
        with start(*arguments) as process:
            journal = wait_for_items(process, tmp_path / "suite", count)
            process.send_signal(kill)
            assert "Traceback" not in process.communicate()[1]
        assert not (tmp_path / "suite").exists()
    for torn in (journal, journal.parent / "suite/public/tasks.jsonl"):
        os.truncate(torn, torn.stat().st_size - 9)
    done = cli(*arguments)
    assert int(done.stderr.split()[1].split("/")[0]) >= 13
    assert checksums(tmp_path / "suite") == checksums(
        compile_suite("quick", tmp_path / "whole", count=40).path
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["suite", "whole"]


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(write, tmp_path):
    from distributed import Client, LocalCluster

    own = write("specs/own.toml", 'extends = "E2"\nseparator = ";"')
    spec = write("specs/s.toml", 'extends = "quick"\ncount = 48\nencodings = ["E0", "own.toml"]')
    expected = checksums(compile_suite(spec, tmp_path / "local").path)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "dask"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
        with start(
            "compile", spec, "--scheduler", cluster.scheduler_address, "-o", tmp_path / "far"
        ) as process:
            wait_for_items(process, tmp_path / "far", 0)
            shutil.rmtree(own.parent)  # so no worker can be reading the user's files
            wait_for_items(process, tmp_path / "far", 5)
            os.kill(victim, signal.SIGKILL)
            errors = process.communicate()[1]
    assert process.returncode == 0, errors
    assert checksums(tmp_path / "far") == expected


def test_only_a_suite_is_ever_replaced(build, write, tmp_path):
    notes = write("notes/mine.txt", "keep")
    with pytest.raises(InputError, match="is not a suite"):
        build(name="notes")
    suite = build(count=1)
    assert document(build(count=2), "manifest.json")["items"] == 2
    write("suite/public/mine.txt", "keep")
    with pytest.raises(InputError, match="would delete"):
        build()
    assert notes.read_text() == (suite / "public/mine.txt").read_text() == "keep"


def test_a_failed_build_leaves_the_old_suite(build):
    before = checksums(suite := build(count=1))
    with pytest.raises(CheckFailed):
        build("tiers = [5]\n[gates]\nmax_attempts = 1")
    assert checksums(suite) == before


def test_token_counts_are_the_tokenizers_own(build):
    suite = build('encodings = ["E0", "E1", "E2", "E3", "english", "words"]\npipeline = "held-out"')
    for task in records(suite, "public/tasks.jsonl"):
        assert task["prompt_tokens"] == len(tokenizer().encode_ordinary(task["prompt"]))
    assert tokenizer().encode_ordinary("hello world") == [15339, 1917]


def test_long_prompts_are_left_out_and_counted(build):
    whole, cut = build(name="whole"), build("max_prompt_tokens = 2500")
    lengths = [task["prompt_tokens"] for task in records(whole, "public/tasks.jsonl")]
    kept = [task["prompt_tokens"] for task in records(cut, "public/tasks.jsonl")]
    assert kept == [length for length in lengths if length <= 2500]
    left_out = sum(encoding["left_out"] for encoding in document(cut, "public/validation.json")["encodings"])
    assert left_out == len(lengths) - len(kept) > 0
    assert "derived again" in verify_folder(cut, None, lambda *_: None)[1]
    with pytest.raises(CheckFailed, match="every prompt is longer"):
        build("max_prompt_tokens = 10")


def test_twins_match_in_length_and_share_their_items_key(quick_suite):
    tasks = {task["task_id"]: task for task in records(quick_suite, "public/tasks.jsonl")}
    keys = {
        key["task_id"]: key["table"] for key in records(quick_suite, "private/keys.jsonl") if "table" in key
    }
    twins = [task for task in tasks.values() if task["twin"]]
    assert len(twins) == 16
    for twin in twins:
        matched = tasks[twin["task_id"].replace("E0~", "")]
        assert (twin["encoding"], twin["item_id"]) == ("E0", matched["item_id"])
        assert twin["prompt_tokens"] == pytest.approx(matched["prompt_tokens"], rel=0.05)
        assert keys[twin["task_id"]] == keys[matched["task_id"]]


def test_two_inputs_are_scored_on_every_binding(tmp_path):
    suite = compile_suite("two-inputs", tmp_path / "suite", count=2)
    assert "derived again" in verify_folder(suite.path, None, lambda *_: None)[1]
    for task in (task for task in suite if task.family == "T2" and task.encoding == "E2"):
        wrong_once = task.answer.replace("[(", "[((inputs[0]&inputs[1])//255 + ", 1)
        assert (task.score(task.answer).outcome, task.score(wrong_once).outcome) == ("correct", "wrong")


def test_twins_do_not_depend_on_what_the_process_opened_before(quick_suite, build, monkeypatch):
    monkeypatch.setattr("benchfck.toolchain.encodings.codec._UNSHUFFLED", {})
    for encoding in frozen_plan(FrozenSuite(quick_suite)).encodings:
        codec_for(encoding, 0)
    assert any(item["twins"] for item in records(build(count=1), "private/items.jsonl"))
