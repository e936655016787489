"""A real model behind llama.cpp: run, interrupted, resumed, scored and traced.

Needs `llama-server` on the PATH, and `pip install gguf huggingface_hub safetensors`.
"""

import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import urlopen

import pytest
from harness.small import lines, outcomes, summary

from benchfck.measuring.run.scoring.verify_run import verify_run
from benchfck.tasks.suite.frozen_suite import FrozenSuite

pytestmark = pytest.mark.optin
CONTEXT = 2048


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.2)


@pytest.fixture
def llama(tmp_path):
    if not shutil.which("llama-server"):
        pytest.skip("llama-server is not on the PATH")
    model = pytest.importorskip("harness.smollm").write_gguf(tmp_path / "SmolLM2-135M-Instruct.gguf")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def healthy():
        with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health") as reply:
            return reply.status == 200

    options = f"-m {model.name} --host 127.0.0.1 --port {port} -c {CONTEXT} -np 1 -t 1"
    with (
        (tmp_path / "llama.log").open("wb") as log,
        subprocess.Popen(["llama-server", *options.split()], cwd=tmp_path, stdout=log, stderr=log) as server,
    ):
        try:
            wait_for(healthy, server)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_smollm2(llama, call, tmp_path):
    suite, run, replies = tmp_path / "suite", tmp_path / "run", tmp_path / "run/responses.jsonl"
    (tmp_path / "tiny.toml").write_text('extends = "quick"\ncount = 2\ntiers = [300]\n')
    assert call("compile", tmp_path / "tiny.toml", "-o", suite, "--jobs", 1).returncode == 0
    args = ["run", suite, "-o", run, "--model", "SmolLM2-135M-Instruct", "--base-url", llama]
    args += ["--temperature", "0", "--max-tokens", "64", "--concurrency", "1"]

    with subprocess.Popen(
        [sys.executable, "-m", "benchfck", *args],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_for(lambda: replies.exists() and replies.read_bytes().count(b"\n") >= 3, process)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    before = replies.read_bytes()

    result = call(*args)
    assert replies.read_bytes().startswith(before)
    answered = [line["task_id"] for line in lines(replies)]
    failures = lines(run / "errors.jsonl") if (run / "errors.jsonl").exists() else []
    assert {failure["kind"] for failure in failures} <= {"too_long"}
    assert result.returncode == (1 if failures else 0)
    assert sorted([*answered, *{failure["task_id"] for failure in failures}]) == sorted(
        task.task_id for task in FrozenSuite(suite).index()
    )
    totals = summary(run)
    assert totals["responses"] == len(answered) > before.count(b"\n")
    assert (totals["cut_prompts"], totals["overlong_replies"]) == (0, 0)
    assert 0 < totals["completion_tokens"] <= 64 * len(answered)
    assert "all agree" in verify_run(run)
    first = lines(replies)[0]
    assert first["response"].strip().split("\n")[0] in call("trace", run, first["task_id"]).stdout


@pytest.mark.parametrize("flags", [[], ["--stream"]])
def test_plain_text_stops_where_the_answer_ends(llama, call, direct, run, flags):
    args = ["run", direct.folder, "-o", run, "--api", "completions", "--model", "m", "--base-url", llama]
    args += ["--temperature", 0, *flags]
    refused = call(*args, "--key-probability")
    assert (refused.returncode, "cannot give the key's probability" in refused.stderr) == (1, True)
    assert call(*args).returncode == 0
    assert set(outcomes(run, "strict_exact").values()) <= {"correct", "wrong"}
    assert {reply["finish_reason"] for reply in lines(run / "responses.jsonl")} == {"stop"}
    assert summary(run)["continued_prefill"] == 12


def test_measure_is_killed_and_resumed(llama, call, tmp_path):
    replies = tmp_path / "out/run/responses.jsonl"
    args = ["measure", "ladder-short", "-o", tmp_path / "out", "--model", "SmolLM2", "--base-url", llama]
    args += ["--max-tokens", "32", "--adaptive", "12"]
    with subprocess.Popen([sys.executable, "-m", "benchfck", *args]) as process:
        try:
            wait_for(lambda: replies.exists() and replies.read_bytes().count(b"\n") >= 5, process)
        finally:
            process.kill()
    before = replies.read_bytes().rpartition(b"\n")[0]

    result = call(*args)
    assert (result.returncode, len(lines(replies))) == (0, 24)
    assert replies.read_bytes().startswith(before)
    assert "50% horizon" in result.stdout
    assert "24 choices" in call("verify", tmp_path / "out/run").stdout
