"""`benchfck score` on plain files and on Batch results."""

import json

import pytest
from harness.loopback import completion, error
from harness.small import TASKS, build_small, lines, outcomes, summary, write_lines

from benchfck.measuring.run.scoring.verify_run import verify_run
from benchfck.measuring.run.store.stored_run import StoredRun


@pytest.fixture
def score(call, small, run, tmp_path):
    def score(content, *more):
        path = tmp_path / "replies.jsonl"
        path.write_bytes(content) if isinstance(content, bytes) else write_lines(path, content)
        return call("score", small.folder, path, "-o", run, *more)

    return score


def test_every_outcome_is_kept_apart(score, run):
    function = "def solve(inputs):\n    return [{}]".format
    replies = {
        "item-add:T1.0:E0": {"response": 'So {"pointer": 0, "cells": [254, 0]}'},
        "item-add:T2.0:E0": {"response": function("inputs[0] + 3")},
        "item-add:T2.0:E1": {"response": function("inputs[0]" + " + 0" * 11)},
        "item-add:T3.0:E0": {"response": "Let me", "finish_reason": "length"},
        "item-add:T3.0:E1": {"response": None},
        "item-sub:T3.0:E1": {"response": '{"output": [12]}', "error": "timed out"},
    }
    result = score([{"task_id": task_id, **fields} for task_id, fields in replies.items()])
    assert result.returncode == 0
    assert "5 of 20 responses (coverage 25.0%)" in result.stdout
    assert outcomes(run) == {
        "item-add:T1.0:E0": "correct",
        "item-add:T2.0:E0": "wrong",
        "item-add:T2.0:E1": "over_token_cap",
        "item-add:T3.0:E0": "truncated",
        "item-add:T3.0:E1": "refused",
    }
    scores = lines(run / "scores.jsonl")
    assert (len(scores), scores[0]["outcome"]) == (10, "unparsed")
    assert scores[2]["counterexample"] == {"input": [253], "expected": 0, "got": 256}
    assert sum(tally["outcomes"]["missing"] for tally in summary(run)["tallies"]) == 2 * 15
    assert sum(row.strict_exact.outcome == "missing" for row in StoredRun(run).scored()) == 15


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n \n"),
        lambda text: text.rstrip(),
        lambda text: text.replace('"response": "', '"note": 1, "response": "\x85\u2028'),
    ],
    ids=["bom", "crlf", "blank rows", "no last line end", "unicode line ends"],
)
def test_files_as_people_save_them(score, run, perfect_rows, saved):
    assert score(saved("".join(json.dumps(row) + "\n" for row in perfect_rows)).encode()).returncode == 0
    assert list(outcomes(run).values()) == ["correct"] * TASKS


@pytest.mark.parametrize("indent", [None, 2])
def test_one_json_array_is_read_like_lines_and_its_faults_have_their_line(score, run, perfect_rows, indent):
    text = "\ufeff" + json.dumps(perfect_rows, indent=indent)
    unknown = score(text.replace(perfect_rows[1]["task_id"], "nope").encode())
    assert f"replies.jsonl:{6 if indent else 1}: the suite has no task 'nope'" in unknown.stderr
    for broken, cause in (
        (text[:-9], "not valid JSON"),
        (text[:-1], "expected a comma"),
        (text + "{}", "ends"),
    ):
        assert cause in score(broken.encode()).stderr
    assert score(text.encode()).returncode == 0
    assert list(outcomes(run).values()) == ["correct"] * TASKS


def test_the_gaps_that_pandas_fills_with_nan_are_absent_fields(score, run, perfect_rows):
    gaps = {"error": float("nan"), "reasoning": float("nan"), "usage": float("nan"), "repeat": 0.0}
    assert score([row | gaps for row in perfect_rows]).returncode == 0
    assert list(outcomes(run).values()) == ["correct"] * TASKS


def test_a_file_may_use_any_servers_name_for_truncation_and_be_given_twice(score, run, perfect_rows):
    draft = perfect_rows[0] | {
        "response": f"Maybe {perfect_rows[0]['response']}",
        "finish_reason": "MAX_TOKENS",
    }
    assert [score([draft]).returncode, score([draft]).returncode] == [0, 0]
    assert list(outcomes(run).values()) == ["truncated"]


def test_every_bad_line_is_named_and_nothing_is_stored(score, run, perfect_rows):
    good = perfect_rows[1]
    bad = [
        (json.dumps(perfect_rows[0]), "repeats line 1"),
        (json.dumps(good | {"task_id": "nope"}), "no task 'nope'"),
        (json.dumps(good)[:-5], "not valid JSON"),
        (json.dumps([good]), "not a JSON object"),
        (json.dumps({"task_id": good["task_id"], "Responses": ""}), "rename 'Responses'"),
        (json.dumps(good | {"response": {"output": [1]}}), "must be a JSON string"),
        (json.dumps(good | {"task_id": 7}), "task_id must be text"),
        (json.dumps(good | {"repeat": 10**9}), "from 0 to 999"),
        (json.dumps(good | {"prompt_sha256": "0"}), "prompt_sha256"),
        ("{}\r{}", "CR alone"),
        ("[" * 100_000, "nested too deeply"),
        ("caf\xe9", "not UTF-8"),
    ]
    result = score("\n".join([json.dumps(perfect_rows[0]), *(line for line, _ in bad)]).encode("latin-1"))
    assert result.returncode == 2
    for number, ((_, cause), said) in enumerate(zip(bad, result.stderr.splitlines()[:-1], strict=True), 2):
        assert f"replies.jsonl:{number}: " in said
        assert cause in said
    assert not run.exists()


@pytest.mark.parametrize(("content", "cause"), [(b"\n", "no responses"), ("{}".encode("utf-16"), "UTF-16")])
def test_an_unusable_file_is_refused(score, content, cause):
    result = score(content)
    assert (result.returncode, cause in result.stderr) == (2, True)


def test_a_huge_or_deeply_nested_reply_does_not_end_the_job(score, run, perfect_rows):
    perfect_rows[0]["response"] = "{[" * 500_000
    perfect_rows[3]["response"] = "def solve(inputs):\n    return [" + "(" * 9000 + "1" + ")" * 9000 + "]"
    assert score(perfect_rows).returncode == 0
    assert list(outcomes(run).values())[:5] == ["unparsed", "correct", "correct", "wrong", "correct"]


def test_files_add_up_and_the_same_file_again_changes_nothing(score, run, perfect_rows):
    for rows in (perfect_rows[:5], perfect_rows[:5], perfect_rows, [perfect_rows[0] | {"repeat": 1}]):
        assert score(rows).returncode == 0
    assert (summary(run)["responses"], summary(run)["expected"]) == (TASKS + 1, 2 * TASKS)
    assert "all agree" in verify_run(run)


def test_a_stored_response_is_never_replaced(score, call, run, perfect_rows, tmp_path):
    score(perfect_rows[:2], "--model", "a")
    before = (run / "responses.jsonl").read_bytes()
    result = score([perfect_rows[5], perfect_rows[0] | {"response": "other"}])
    assert (result.returncode, "replies.jsonl:2: " in result.stderr) == (2, True)
    assert score(perfect_rows[5:], "--model", "b").returncode == 2
    other = build_small(tmp_path / "other", name="other").folder
    assert call("score", other, run / "responses.jsonl", "-o", run).returncode == 2
    assert (run / "responses.jsonl").read_bytes() == before
    assert "all agree" in verify_run(run)


def test_a_file_is_not_mixed_into_an_endpoints_run(ask, score, perfect_rows):
    ask("--family", "T2")
    assert score(perfect_rows[:1]).returncode == 2


def batch_result(request, reply):
    status, body, _ = reply
    return {
        "custom_id": request["custom_id"],
        "response": {"status_code": status, "body": body},
        "error": None,
    }


def test_a_batch_goes_out_and_comes_back_in_any_order(call, score, small, run, perfect_rows, monkeypatch):
    monkeypatch.setattr("benchfck.measuring.run.exchange.batch.MAX_REQUESTS", 25)
    export = ("run", small.folder, "-o", run, "--model", "m", "--batch", "--repeats", 2, "--max-tokens", 9)
    assert len(call(*export).stdout.split()) == 2
    requests = [request for path in sorted(run.glob("batch/*")) for request in lines(path)]
    answers = {task.prompt: row["response"] for task, row in zip(small.tasks(), perfect_rows, strict=True)}
    assert len({request["custom_id"] for request in requests}) == 2 * TASKS
    assert {(r["method"], r["url"], *r["body"]) for r in requests} == {
        ("POST", "/v1/chat/completions", "model", "max_tokens", "messages")
    }
    assert "Batch request, not its result" in score(requests).stderr
    assert call(*export, "--temperature", 1).returncode == 2

    results = [batch_result(r, completion(answers[r["body"]["messages"][0]["content"]])) for r in requests]
    failed = [
        batch_result(requests[0], error(500, "oops")),
        {"custom_id": requests[1]["custom_id"], "response": None, "error": {"code": "batch_expired"}},
    ]
    first = score([*reversed(results[2:]), *failed])
    assert (first.returncode, "38 of 40" in first.stdout, "errors.jsonl" in first.stderr) == (0, True, True)

    call(*export)
    again = [request for path in run.glob("batch/*") for request in lines(path)]
    assert again == requests[:2]
    assert "40 of 40" in score(results[:2]).stdout
    assert all(line["correct"] for line in lines(run / "scores.jsonl"))
    assert lines(run / "responses.jsonl")[0]["request"] == {"model": "m", "max_tokens": 9}


def test_a_batch_file_stays_under_the_size_limit(call, small, run, monkeypatch):
    monkeypatch.setattr("benchfck.measuring.run.exchange.batch.MAX_BYTES", 5000)
    call("run", small.folder, "-o", run, "--model", "m", "--batch")
    assert max(path.stat().st_size for path in run.glob("batch/*")) <= 5000
    assert sum(len(lines(path)) for path in run.glob("batch/*")) == TASKS


def test_batch_files_are_split_by_tokens(call, small, run):
    export = ("run", small.folder, "-o", run, "--model", "m", "--batch", "--batch-tokens")
    assert "the longest prompt has" in call(*export, 10).stderr
    call(*export, 1000)
    tokens = {task.task_id: task.prompt_tokens for task in small.index()}
    files = [[tokens[line["custom_id"]] for line in lines(path)] for path in run.glob("batch/*")]
    assert (sum(map(len, files)), 1000 - max(tokens.values()) < max(map(sum, files)) <= 1000) == (TASKS, True)


def test_parsers_that_read_a_frozen_example_differently_are_reported(score, run, perfect_rows, monkeypatch):
    monkeypatch.setattr("benchfck.tasks.answers.reasoning.without_reasoning", lambda reply, *_, **__: reply)
    result = score(perfect_rows)
    assert "the installed parsers differ from the suite's" in result.stderr
    assert "<think>" in summary(run)["parser_departures"][0]
