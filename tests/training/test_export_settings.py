import json
import re

import pytest

from benchfck import TaskStream
from benchfck.addons.training.exporting import export_tasks
from benchfck.base.tokens import count_tokens


@pytest.mark.parametrize(
    ("name", "setting"),
    [("sft", "max_length"), ("grpo", "max_completion_length"), ("verl", "response_length")],
)
def test_export_names_a_setting_that_holds_the_longest_row(name, setting, tmp_path):
    stream, path = TaskStream("ladder", seed=1, difficulty=[1, 6], encodings=["python"]), tmp_path / "a.jsonl"
    summary = export_tasks(stream, path, 12, name, lambda done, total: None).summary(path)
    tasks = [stream[index] for index, _ in enumerate(map(json.loads, path.read_text().splitlines()))]
    completion = max(count_tokens(task.solution) for task in tasks)
    row = max(count_tokens(task.prompt) + count_tokens(task.solution) for task in tasks)
    printed = int(re.search(r"longest completion ([\d,]+),", summary)[1].replace(",", ""))
    assert completion > 512 and printed == pytest.approx(completion, rel=0 if name == "sft" else 0.2)
    assert int(re.search(rf"{setting}=(\d+)", summary)[1]) > (row if name == "sft" else completion)


def test_a_tier_that_is_listed_twice_weighs_twice_as_in_python(call, tmp_path):
    path = tmp_path / "a.jsonl"
    flags = ("--difficulty", "1,1,2", "--encoding", "python", "--count", 40, "--seed", 1)
    assert call("export", "tasks", "ladder-short", "-o", path, *flags).returncode == 0
    stream = TaskStream("ladder-short", seed=1, difficulty=[1, 1, 2], encodings=["python"])
    assert [json.loads(line)["tier"] for line in path.read_text().splitlines()] == [
        stream[n].tier for n in range(40)
    ]
