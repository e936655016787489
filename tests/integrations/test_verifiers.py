"""The real `vf-eval`, against a server on loopback. Needs `pip install ".[verifiers]" uv`."""

import json
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from harness.loopback import serving, streamed

from benchfck import TaskStream

pytestmark = pytest.mark.optin
WRONG = '{"output": [256]}'


def stream_of(text):
    choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}
    return streamed(chunk, "[DONE]")


@pytest.mark.skipif(not (shutil.which("vf-eval") and shutil.which("uv")), reason="verifiers is not installed")
@pytest.mark.parametrize("spec", ["ladder", "ladder-depth"])
def test_it_rewards_right_answers_and_offers_no_tools(spec, tmp_path):
    stream = TaskStream(spec, seed=5, difficulty=3)
    tasks = [stream[index] for index in range(6)]
    right = {task.task_id for task in tasks[::2]}
    asked = [SimpleNamespace(task_id=task.task_id, conversation=task.messages) for task in tasks]
    with serving(SimpleNamespace(tasks=lambda: asked, keys=lambda: tasks)) as server:
        server.script = lambda task_id, tries: stream_of(
            server.answers[task_id] if task_id in right else WRONG
        )
        command = [
            "vf-eval",
            "benchfck-verifiers",
            "--env.taskset.seed",
            "5",
            "--env.taskset.difficulty",
            "3",
        ]
        command += [
            "--env.taskset.spec",
            spec,
            "-n",
            "6",
            "-m",
            "m",
            "--client.base-url",
            server.url,
            "--client.api-key-var",
            "KEY",
        ]
        done = subprocess.run(
            [*command, "--no-push", "--no-rich", "-o", "out"],
            cwd=tmp_path,
            env=os.environ | {"KEY": "none"},
            capture_output=True,
            text=True,
            check=False,
        )
    assert done.returncode == 0, done.stderr
    assert sorted(server.asked) == sorted(task.task_id for task in tasks)
    assert {len(body["messages"]) for body in server.bodies} == {len(tasks[0].row(chat=True)["prompt"])}
    assert not any(body.get("tools") for body in server.bodies)
    [log] = tmp_path.glob("out/*/traces.jsonl")
    traces = [trace for line in log.read_text().splitlines() for trace in json.loads(line)["traces"]]
    rewards = {trace["task"]["data"]["id"]: trace["rewards"]["correct"]["score"] for trace in traces}
    assert rewards == {task.task_id: float(task.task_id in right) for task in tasks}
