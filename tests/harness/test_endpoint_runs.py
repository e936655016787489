"""`benchfck run` against a loopback server that misbehaves in each known way."""

import json
import socket
import threading
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from harness import vendors
from harness.loopback import DROP, completion, error
from harness.small import TASKS, lines, outcomes, summary

from benchfck import run_suite
from benchfck.measuring.run.providers.endpoint import retry_after
from benchfck.measuring.run.scoring.verify_run import verify_run

ONE = "item-add:T3.0:E0"
RIGHT = '{"output": [251]}'


def only(reply, times=99):
    return lambda task_id, tries: reply if task_id == ONE and tries <= times else None


def stored(run, task_id=ONE):
    return next(line for line in lines(run / "responses.jsonl") if line["task_id"] == task_id)


def test_a_run_sends_only_the_prompt_and_is_scored_at_once(ask, server, run, small):
    result = ask()
    assert result.returncode == 0
    assert "20 of 20 responses" in result.stdout
    assert list(outcomes(run, "strict_exact").values()) == ["correct"] * TASKS
    expected = [{"model": "m", "messages": [{"role": "user", "content": t.prompt}]} for t in small.tasks()]
    assert sorted(server.bodies, key=lambda body: expected.index(body)) == expected
    assert "all agree" in verify_run(run)


def test_a_reply_is_stored_with_its_request_and_all_that_the_server_reported(ask, server, run):
    usage = {
        "prompt_tokens": 400,
        "completion_tokens": 9,
        "completion_tokens_details": {"reasoning_tokens": 4},
    }
    server.script = only(completion(RIGHT, usage=usage, reasoning_content='maybe {"output": [1]}'))
    ask(
        *("--temperature", 0, "--max-completion-tokens", 50, "--reasoning-effort", "low"),
        *("--param", "top_k=5", "--param", 'chat_template_kwargs={"enable_thinking": false}'),
    )
    line = stored(run)
    assert line["request"] == {name: value for name, value in server.bodies[0].items() if name != "messages"}
    assert line["request"] == {
        "model": "m",
        "temperature": 0,
        "max_completion_tokens": 50,
        "reasoning_effort": "low",
        "top_k": 5,
        "chat_template_kwargs": {"enable_thinking": False},
    }
    assert (line["usage"], line["model"], line["finish_reason"]) == (usage, "served-model", "stop")
    assert line["reasoning"] == 'maybe {"output": [1]}'
    assert line["latency_seconds"] > 0
    assert outcomes(run)[ONE] == "correct"


@pytest.mark.parametrize(
    ("text", "warns"),
    [("{% if x %}{{ x }}{% endif %}", False), ("]}", False), ("{'a': False}", True), ("False", True)],
)
def test_a_param_that_is_not_json_is_text(ask, server, text, warns):
    result = ask("--limit", 1, "--param", f"x={text}")
    assert (result.returncode, server.bodies[0]["x"], "sent as text" in result.stderr) == (0, text, warns)


@pytest.mark.parametrize(
    ("reply", "thought", "warns"),
    [
        (completion, 0, True),
        (lambda answer: completion(f"Here is the answer:\n{answer}"), 0, True),
        (lambda answer: completion(f"It adds 1 three times, so:\n{answer}"), 0, False),
        (lambda answer: completion(f"<think>Hm.</think>{answer}"), TASKS, False),
        (lambda answer: vendors.chat(answer, thought=30), TASKS, False),
    ],
    ids=["bare", "lead-in", "working", "marks", "count"],
)
def test_a_run_counts_thinking_and_warns_early_of_none(ask, server, run, reply, thought, warns):
    server.script = lambda task_id, _: reply(server.answers[task_id])
    early, rest = ask("--limit", 8), ask()
    assert (early.returncode, early.stderr.count("none of the first 8 replies")) == (0, warns)
    assert f"{thought} of {TASKS} replies showed thinking\n" in rest.stdout
    assert summary(run)["showed_thinking"] == thought


def test_a_run_in_short_turns_is_warned_at_its_eighth_reply(ask):
    assert ["none of the first 8" in ask("--limit", 3).stderr for _ in range(4)] == [
        False,
        False,
        True,
        False,
    ]


def test_a_control_or_a_function_is_not_told_to_think(call, small, run, tmp_path, recwarn):
    result = call("run", small.folder, "-o", run, "--control", "perfect")
    assert "thinking" not in result.stdout + result.stderr
    assert "0 of 20 replies showed" in run_suite(small.folder, tmp_path / "b", respond=lambda _: RIGHT).text
    assert not [warning for warning in recwarn if "thinking" in str(warning.message)]


def test_run_json_is_written_before_the_first_request(ask, server, run):
    seen = []
    server.script = lambda *_: seen.append(json.loads((run / "run.json").read_text())["settings"])
    ask("--max-tokens", 7)
    assert seen[0] == {"max_tokens": 7}


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "slow down", {"Retry-After": "0"}),
        error(500, RIGHT),
        (502, b"<html>Bad gateway</html>", {}),
        DROP,
        (200, b'{"choices": [', {"Content-Length": 500}),
        (200, {"error": {"message": "upstream failed", "code": 502}}, {}),
        (200, {"choices": []}, {}),
        (200, b"[" * 100_000, {}),
        completion('{"output": [1]}', "error"),
    ],
    ids=["429", "500", "html", "dropped", "cut", "error-in-200", "no-choice", "deep", "broken-off"],
)
def test_a_passing_fault_is_retried_and_never_stored(ask, server, run, fault):
    server.script = only(fault, times=2)
    assert ask().returncode == 0
    assert server.tries[ONE] == 3
    assert len(lines(run / "responses.jsonl")) == TASKS
    assert outcomes(run)[ONE] == "correct"


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "wait", {"Retry-After": "800"}),
        (429, [{"error": {"code": 429, "message": "wait", "details": [{"retryDelay": "799s"}]}}], {}),
        error(429, json.dumps({"details": [{"retryDelay": "799.2s"}]})),
    ],
    ids=["header", "Gemini", "Gemini through a gateway"],
)
def test_retry_after_sets_the_wait_of_every_request(ask, server, monkeypatch, fault):
    clock, moments = SimpleNamespace(now=0), []
    clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    for module in ("loop", "retries"):
        monkeypatch.setattr(f"benchfck.measuring.run.{module}.time", clock)

    def script(*_):
        moments.append(clock.now)
        return fault if len(moments) == 1 else None

    server.script = script
    ask("--concurrency", 1, "--retries", 0)
    assert moments == [0] + [800] * (TASKS - 1)


def test_a_request_is_not_tried_again_against_the_servers_word(ask, server, run):
    server.script = only(error(504, "Timed out.", {"x-should-retry": "false"}))
    assert (ask().returncode, server.tries[ONE]) == (1, 1)
    assert "unbilled" not in lines(run / "errors.jsonl")[0]


def test_no_retry_comes_before_retry_after_has_passed(ask, server):
    moments = []

    def script(task_id, tries):
        if task_id == ONE:
            moments.append(time.monotonic())
        return only(error(503, "busy", {"Retry-After": "0.2"}), times=1)(task_id, tries)

    server.script = script
    ask()
    assert moments[1] - moments[0] >= 0.2  # a slow machine only makes this larger


def test_retry_after_may_be_seconds_milliseconds_or_a_date():
    assert retry_after({"retry-after": "7"}) == 7
    assert retry_after({"retry-after-ms": "1500", "retry-after": "2"}) == 1.5
    assert 3000 < retry_after({"retry-after": formatdate(time.time() + 6000, usegmt=True)}) <= 6000
    assert [retry_after({"retry-after": text}) for text in ("soon", "nan", "-3")] == [None, None, 0]


def test_a_request_that_keeps_failing_is_missing_and_asked_again_on_resume(ask, server, run):
    server.script = only(error(500, RIGHT), times=3)
    result = ask("--retries", 2)
    assert (result.returncode, server.tries[ONE]) == (1, 3)
    assert ONE not in outcomes(run)
    assert "19 of 20 responses" in result.stdout
    server.asked.clear()
    assert ask().returncode == 0
    assert server.asked == [ONE]


def test_a_request_that_hangs_times_out(ask, server, run):
    release = threading.Event()
    server.script = lambda task_id, tries: release.wait() and None
    result = ask("--timeout", 1, "--retries", 0, "--family", "T2")
    release.set()
    assert result.returncode == 1
    assert {line["message"] for line in lines(run / "errors.jsonl")} == {"no reply within 1 seconds"}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(429, "You exceeded your quota", type="insufficient_quota"), "quota is exhausted"),
        (error(402, "Pay up"), "quota is exhausted"),
        (error(429, "Tomorrow", {"Retry-After": "86400"}), "86,400 seconds"),
        (error(401, "Bad key"), "refused the key"),
        (error(404, "No such model"), "No such model"),
    ],
)
def test_quota_and_auth_errors_stop_the_run_resumably(ask, server, run, fault, cause):
    server.script = lambda *_: fault if len(server.asked) > 5 else None
    result = ask("--concurrency", 1)
    assert (result.returncode, len(server.asked)) == (1, 6)
    assert cause in result.stderr
    server.script = lambda *_: None
    assert ask().returncode == 0
    assert (len(server.asked), summary(run)["responses"]) == (TASKS + 1, TASKS)


@pytest.mark.parametrize(
    "fault",
    [
        error(400, "the request exceeds the available context size", type="exceed_context_size_error"),
        error(400, "Too many tokens", code="context_length_exceeded"),
    ],
)
def test_too_long_prompts_are_missing_and_neither_retried_nor_fatal(ask, server, run, fault):
    server.script = lambda task_id, tries: None if task_id == ONE else fault
    assert ask().returncode == 1
    assert len(server.asked) == TASKS
    assert outcomes(run) == {ONE: "correct"}
    assert [line["kind"] for line in lines(run / "errors.jsonl")] == ["too_long"] * (TASKS - 1)


def test_a_setting_that_the_server_rejects_stops_the_run_and_can_be_corrected(ask, server, run):
    server.script = lambda *_: (
        error(400, "use max_completion_tokens") if "max_tokens" in server.bodies[-1] else None
    )
    result = ask("--max-tokens", 9, "--concurrency", 1)
    assert (result.returncode, len(server.asked)) == (1, 10)
    assert "use max_completion_tokens" in result.stderr
    assert ask("--max-completion-tokens", 9).returncode == 0


def test_tasks_that_always_fail_do_not_block_the_rest_on_resume(ask, server, run):
    server.script = lambda task_id, tries: error(400, "no") if task_id in server.asked[:10] else None
    ask("--concurrency", 1)
    ask("--concurrency", 1)
    assert summary(run)["responses"] == 10


def test_a_server_that_is_down_is_named(call, small, run, server):
    with socket.socket() as bound:  # ours, and not listening
        bound.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{bound.getsockname()[1]}/v1"
        result = call("run", small.folder, "-o", run, "--model", "m", "--base-url", url, "--concurrency", 1)
    assert result.returncode == 1
    assert "cannot be reached" in result.stderr
    assert len(lines(run / "errors.jsonl")) == 1


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (completion(None, "length", reasoning=RIGHT), "truncated"),
        (completion(f"So far {RIGHT} but", "length"), "truncated"),
        (completion(None, refusal="I cannot"), "refused"),
        (completion(None), "refused"),
        (completion("", "content_filter"), "refused"),
        (completion(""), "unparsed"),
        (completion(f"a\x85b\u2028c\ud800\x00{RIGHT}"), "correct"),
        (completion([{"type": "thinking", "thinking": RIGHT}, {"type": "text", "text": "no"}]), "unparsed"),
        (completion([{"type": "text", "text": RIGHT}]), "correct"),
    ],
)
def test_a_delivered_reply_is_never_asked_for_again(ask, server, run, reply, outcome):
    server.script = only(reply)
    assert [ask().returncode, ask().returncode] == [0, 0]
    assert server.tries[ONE] == 1
    assert outcomes(run)[ONE] == outcome
    assert len((run / "responses.jsonl").read_text(encoding="utf-8").splitlines()) == TASKS


def test_concurrency_is_reached_and_never_passed(ask, server):
    barrier, flying, most = threading.Barrier(5, timeout=30), set(), []

    def script(task_id, tries):
        flying.add(task_id)
        most.append(len(flying))
        barrier.wait()
        flying.remove(task_id)

    server.script = script
    assert ask("--concurrency", 5).returncode == 0
    assert max(most) == 5


def test_the_order_mixes_items_and_is_the_same_each_time(ask, server, run, tmp_path):
    ask("--concurrency", 1)
    ask("--concurrency", 1, "-o", tmp_path / "again")
    assert server.asked[:TASKS] == server.asked[TASKS:]
    assert {task_id.split(":")[0] for task_id in server.asked[:8]} == {"item-add", "item-sub"}


def test_filters_and_repeats(ask, server, run):
    assert ask("--family", "t2,T3", "--encoding", "e1", "--tier", 1, "--repeats", 3).returncode == 0
    assert server.tries == {"item-sub:T2.0:E1": 3, "item-sub:T3.0:E1": 3}
    assert [line["repeat"] for line in lines(run / "scores.jsonl")] == [0, 0, 1, 1, 2, 2] * 2
    assert summary(run)["expected"] == 6


def test_the_budget_counts_the_whole_run_and_is_not_passed(ask, server, run):
    usage = {"prompt_tokens": 250, "completion_tokens": 750}
    server.script = lambda *_: completion("", usage=usage)
    for budget, replies in ((5500, 5), (5500, 5), (8500, 8)):
        result = ask("--token-budget", budget, "--max-tokens", 1000, "--concurrency", 8)
        assert (result.returncode, len(server.asked)) == (0, replies)
        assert "stopped at the budget" in result.stderr
    assert summary(run)["completion_tokens"] == 8 * 750


def test_the_budget_holds_when_the_server_reports_no_usage(ask, server):
    server.script = lambda *_: completion("word " * 2000)
    ask("--token-budget", 4000, "--concurrency", 1)
    assert len(server.asked) == 2


def test_a_dry_run_counts_and_touches_nothing(ask, server, run, small):
    result = ask("--dry-run", "--repeats", 2, "--max-tokens", 10)
    assert "requests: 40 " in result.stdout
    assert f"prompt tokens: {2 * sum(task.prompt_tokens for task in small.index()):,} " in result.stdout
    assert "at most 400" in result.stdout
    assert not server.asked
    assert not run.exists()


def test_the_key_is_sent_and_never_stored_or_shown(ask, server, run, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up-for-this-test\n")
    server.script = only(error(400, "x" * 490 + " made-up-for-this-test is odd"))
    result = ask("--api-key-env", "MY_KEY")
    assert server.headers[0]["Authorization"] == "Bearer made-up-for-this-test"
    written = "".join(path.read_text() for path in run.iterdir())
    assert "made-up" not in written + result.stdout + result.stderr


def test_implausible_usage_and_a_changing_model_are_warned_of(ask, server, run):
    server.script = only(
        completion(RIGHT, usage={"prompt_tokens": 20, "completion_tokens": 900}, model="other")
    )
    result = ask("--max-completion-tokens", 100)
    for warning in ("may be cutting prompts", "past the output limit", "more than one model"):
        assert warning in result.stderr
    assert (summary(run)["cut_prompts"], summary(run)["overlong_replies"]) == (1, 1)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--family", "T4"], "no such tasks"),
        (["--param", "top_p"], "KEY=VALUE"),
        (["--param", "n=3"], "--repeats"),
        (["--param", "temperature=1", "--temperature", "0"], "set twice"),
        (["--param", "top_p=NaN"], "cannot be sent"),
        (["--base-url", "localhost/v1"], "expected an address"),
        (["--api-key-env", "NOT_SET_ANYWHERE"], "no environment variable"),
        (["--control", "perfect"], "a control is no model"),
        (["--batch"], "either --base-url"),
        (["--model", "b"], "a run has one model"),
        (["--api", "gemini"], "'responses', 'anthropic'"),
        (["--api", "anthropic"], "needs --max-tokens"),
        (["--api", "transformers"], "no --base-url"),
        (["--api", "responses", "--batch"], "Chat Completions requests"),
        (["--api", "responses", "--max-tokens", "5", "--max-completion-tokens", "6"], "set twice"),
        (["--template", "t9"], "no such tasks"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_sent(ask, server, run, more, cause):
    result = ask(*more)
    assert result.returncode == 2
    assert cause in result.stderr
    assert not server.asked
    assert not run.exists()


def test_an_address_with_a_password_is_refused(ask, server):
    result = ask("--base-url", server.url.replace("//", "//me:hunter2@"))
    assert result.returncode == 2
    assert "hunter2" not in result.stderr
