import json
import math

from harness.loopback import completion, serving
from harness.small import lines

from benchfck.tasks.suite.frozen_suite import FrozenSuite

SPEC = 'extends = "ladder-short"\ncount = 12\n[dials]\nwork = [2, 8, 32]'


def horizons(folder):
    rows = json.loads((folder / "run/report/summary.json").read_bytes())["runs"][0]["horizons"]
    return {row["where"]["encoding"]: row for row in rows if row["parser"] == "strict_exact"}


def test_it_finds_the_horizon_of_a_control_that_slips(call, tmp_path):
    done = call(
        "measure", "ladder-short", "-o", tmp_path, "--control", "slip-every-100", "--seed", 1, "--jobs", 1
    )
    assert done.returncode == 0
    assert done.stdout.count("\n") <= 8
    assert (tmp_path / "run/report.html").exists()
    assert horizons(tmp_path).keys() == {"python", "E0"}
    for row in horizons(tmp_path).values():
        half = row["crossings"][0]
        assert (row["unit"], row["responses"]) == ("work", 120)
        assert half["low"] <= 100 * math.log(2) <= half["high"] <= 2.5 * half["low"]
    assert call("verify", tmp_path / "run").returncode == 0


def test_the_seed_is_fresh_and_the_same_command_resumes(call, write, tmp_path):
    command = ["measure", write("own.toml", SPEC), "--control", "perfect", "--adaptive", 10, "-o"]
    assert call(*command, tmp_path / "a", "--limit", 5).returncode == 0
    first, suite_id = lines(tmp_path / "a/run/responses.jsonl"), FrozenSuite(tmp_path / "a/suite").suite_id
    assert call(*command, tmp_path / "a").returncode == 0
    assert lines(tmp_path / "a/run/responses.jsonl")[:5] == first
    assert len(lines(tmp_path / "a/run/responses.jsonl")) == 20
    assert call(*command, tmp_path / "b", "--dry-run").returncode == 0
    assert (
        FrozenSuite(tmp_path / "a/suite").suite_id == suite_id != FrozenSuite(tmp_path / "b/suite").suite_id
    )
    assert "another spec, seed or count" in call(*command, tmp_path / "a", "--seed", 3).stderr


def test_it_prints_the_cost_and_how_many_replies_showed_thinking(call, ladder, tmp_path):
    with serving(FrozenSuite(ladder)) as server:
        usage = {
            "prompt_tokens": 300,
            "completion_tokens": 50,
            "completion_tokens_details": {"reasoning_tokens": 30},
        }
        server.script = lambda task_id, tries: completion(server.answers[task_id], usage=usage)
        endpoint = ["--model", "m", "--base-url", server.url, "--price", "1,2", "--adaptive", 12]
        done = call("measure", ladder, "-o", tmp_path, *endpoint)
    assert done.returncode == 0
    assert "24 of 24 replies showed thinking" in done.stdout
    assert f"cost: ${24 * (300 * 1 + 50 * 2) / 1e6:.4f}, at --price" in done.stdout
