"""The real Inspect AI, lm-evaluation-harness, datasets and pandas.

Needs `pip install ".[inspect,lm-eval]"`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness.loopback import completion, error, serving
from harness.small import lines, write_lines
from question_files import build

from benchfck import compile_suite
from benchfck.tasks.suite.frozen_suite import FrozenSuite

pytestmark = pytest.mark.optin
PARSERS = ("strict_exact", "permissive_extract")
STYLES = [
    "{right}",
    "Thinking it over.\n\nIt is:\n\n```\n{right}\n```",
    "{wrong}",
    "<think>{wrong}</think>{right}",
    "{right}\n\nNo, wait:\n\n{wrong}",
    "<think>{right}",
    "I do not know.",
]


@pytest.fixture(params=["programs", "questions"])
def suite(request, tmp_path, cli):
    if request.param == "questions":
        return build(tmp_path / "exam", more='labels = "arabic"\nrotate = true')
    (tmp_path / "tiny.toml").write_text('extends = "quick"\ncount = 3\n[twins]\ntiers = 1\n')
    assert cli("compile", tmp_path / "tiny.toml", "-o", tmp_path / "suite").returncode == 0
    return FrozenSuite(tmp_path / "suite")


@pytest.fixture
def server(suite):
    """Answers in every style, rightly and wrongly."""
    with serving(suite) as server:
        keys = list(suite.keys())
        server.replies = {}
        for number, key in enumerate(keys):
            wrong = next(
                other.answer for other in keys if other.family == key.family and other.answer != key.answer
            )
            server.replies[key.task_id] = STYLES[number % len(STYLES)].format(right=key.answer, wrong=wrong)
        server.script = lambda task_id, tries: completion(server.replies[task_id])
        yield server


@pytest.fixture
def ours(suite, server, cli, tmp_path):
    rows = [{"task_id": task_id, "response": reply} for task_id, reply in server.replies.items()]
    assert (
        cli("score", suite.folder, write_lines(tmp_path / "r.jsonl", rows), "-o", tmp_path / "run").returncode
        == 0
    )
    scores = {(line["task_id"], line["parser"]): line for line in lines(tmp_path / "run/scores.jsonl")}
    assert {line["outcome"] for line in scores.values()} >= {"correct", "wrong", "unparsed"}
    return scores


def tool(name, *args, cwd, **variables):
    result = subprocess.run(
        [Path(sys.executable).with_name(name), *map(str, args)],
        cwd=cwd,
        env=os.environ | {"HF_HOME": str(cwd / "hf"), "OPENAI_API_KEY": "none"} | variables,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr


def inspect_eval(suite, server, folder, *more):
    logs = pytest.importorskip("inspect_ai.log")
    tool(
        *(
            "inspect",
            "eval",
            "benchfck/suite",
            "-T",
            f"path={suite.folder}",
            "--model",
            "openai-api/local/m",
            *more,
        ),
        cwd=folder,
        LOCAL_BASE_URL=server.url,
        LOCAL_API_KEY="none",
    )
    log = logs.read_eval_log(next(folder.glob("logs/*.eval")))
    assert log.status == "success"
    return log


def test_inspect_gives_the_same_scores_with_errors_clustered_by_item(suite, server, ours, tmp_path):
    log = inspect_eval(suite, server, tmp_path)
    theirs = {(sample.id, parser): sample.scores[parser] for sample in log.samples for parser in PARSERS}
    assert {slot: score.metadata["outcome"] for slot, score in theirs.items()} == {
        slot: line["outcome"] for slot, line in ours.items()
    }
    assert {len(body["messages"]) for body in server.bodies} == {1}
    items = {task.task_id: task.item_id for task in suite.index()}
    for result, parser in zip(log.results.scores, PARSERS, strict=True):
        hits = {task_id: ours[task_id, parser]["correct"] for task_id in items}
        mean, clusters = sum(hits.values()) / len(hits), {*items.values()}
        sums = [
            sum(hit - mean for task_id, hit in hits.items() if items[task_id] == item) for item in clusters
        ]
        clustered = (sum(s * s for s in sums) * len(sums) / (len(sums) - 1)) ** 0.5 / len(hits)
        assert result.metrics["accuracy"].value == pytest.approx(mean)
        assert result.metrics["stderr"].value == pytest.approx(clustered)


@pytest.mark.parametrize("suite", ["programs"], indirect=True)
def test_inspect_filters_and_keeps_errors_truncation_and_refusal_apart(suite, server, tmp_path):
    asked = [task.task_id for task in suite.index() if (task.family, task.tier) == ("T1", 1)]
    right = server.answers[asked[0]]
    odd = {
        asked[0]: completion(f"Perhaps {right}, but", "length"),
        asked[1]: completion(None, refusal="No."),
        asked[2]: error(400, f"Too long: {server.answers[asked[2]]}", code="context_length_exceeded"),
        asked[3]: error(400, "the request exceeds the available context size, try increasing it"),
        asked[4]: error(
            400, "The decoder prompt (length 9000) is longer than the maximum model length of 4096."
        ),
        asked[5]: completion(f"Perhaps {server.answers[asked[5]]}, but", None),
    }
    server.script = lambda task_id, tries: odd.get(task_id)
    log = inspect_eval(suite, server, tmp_path, "-T", "family=T1", "-T", "tier=1")
    outcomes = {sample.id: sample.scores["permissive_extract"].metadata["outcome"] for sample in log.samples}
    assert outcomes == dict.fromkeys(asked, "correct") | dict(
        zip(odd, ("truncated", "refused", *["missing"] * 3, "truncated"), strict=True)
    )
    assert log.results.scores[1].metrics["accuracy"].value == pytest.approx(
        (len(asked) - 6) / (len(asked) - 3)
    )


@pytest.mark.parametrize("prefill", [True, False])
def test_inspect_sends_conversations_and_knows_a_reply_that_reasoned(prefill, write, tmp_path):
    spec = write("direct.toml", "extends = 'ladder-depth'\n[dials]\ndepth = 3")
    suite = FrozenSuite(compile_suite(spec, tmp_path / "suite", count=4).path)
    counted = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}
    counted["completion_tokens_details"] = {"reasoning_tokens": 4}
    with serving(suite) as server:
        ids, answers = zip(*server.answers.items(), strict=True)
        replies = [
            completion(answers[0]),
            completion(answers[1].removeprefix('{"output": [')),
            completion(answers[2], usage=counted),
            completion(answers[3], reasoning_content="Let me add."),
        ]
        server.script = lambda task_id, tries: replies[ids.index(task_id)]
        log = inspect_eval(suite, server, tmp_path, "-T", f"prefill={str(prefill).lower()}")
    outcomes = {sample.id: sample.scores["strict_exact"].metadata["outcome"] for sample in log.samples}
    assert [outcomes[task_id] for task_id in ids] == ["correct", "correct", "reasoned", "reasoned"]
    sent = {task_id: body["messages"] for task_id, body in zip(server.asked, server.bodies, strict=True)}
    assert sent == {task.task_id: task.messages[: None if prefill else -1] for task in suite.tasks()}


def test_lm_eval_gives_the_same_scores(suite, server, ours, cli, tmp_path):
    pytest.importorskip("lm_eval")
    assert cli("export", "lm-eval", suite.folder, "-o", tmp_path / "tasks").returncode == 0
    tool(
        *("lm_eval", "--include_path", "tasks", "--tasks", "benchfck", "--model", "local-chat-completions"),
        *("--model_args", f"model=m,base_url={server.url}/chat/completions,max_length=32768"),
        *("--apply_chat_template", "--log_samples", "--output_path", "out"),
        cwd=tmp_path,
    )
    samples = [sample for path in tmp_path.glob("out/*/samples_*.jsonl") for sample in lines(path)]
    theirs = {(sample["doc"]["task_id"], parser): sample[parser] for sample in samples for parser in PARSERS}
    assert theirs == {slot: line["correct"] for slot, line in ours.items()}
    assert {(len(body["messages"]), body["max_tokens"], *body["stop"]) for body in server.bodies} == {
        (1, 4096)
    }
    results = json.loads(next(tmp_path.glob("out/*/results_*.json")).read_text())
    right = sum(
        r["strict_exact,none"] * results["n-samples"][name]["effective"]
        for name, r in results["results"].items()
    )
    assert round(right) == sum(
        line["correct"] for (_, parser), line in ours.items() if parser == "strict_exact"
    )


def test_tasks_load_as_they_are_in_datasets_and_pandas(suite, tmp_path):
    datasets, pandas = pytest.importorskip("datasets"), pytest.importorskip("pandas")
    path = suite.folder / "public/tasks.jsonl"
    expected = lines(path)
    # Chunks of one item stand for a large file, whose later chunks must fit the types of the first.
    second_item = next(task.offset for task in suite.index() if task.item_id != expected[0]["item_id"])
    for chunk in (10 << 20, second_item):
        loaded = datasets.Dataset.from_json(str(path), cache_dir=tmp_path / str(chunk), chunksize=chunk)
        assert list(loaded["prompt"]) == [task["prompt"] for task in expected]
        for row, task in zip(loaded, expected, strict=True):
            assert {k: v for k, v in row["variables"].items() if v is not None}.keys() == task[
                "variables"
            ].keys()
    frame = pandas.read_json(path, lines=True)
    for column in ("task_id", "item_id", "prompt", "variables"):
        assert frame[column].tolist() == [task[column] for task in expected]
